import shutil

import pandas as pd
import pytest
import xarray as xr
from searching import PEOPLE

import recovery
from recovery.cli.main import main
from recovery.report.plan_answer import plan_answer
from recovery.search import guide, sizing
from recovery.study.files import to_yaml

GOAL = {"target": 0.9, "max_trials": 60, "effort": 0.15, "replications": 1500}
STUDY = PEOPLE | {
    "schedules": {"narrow": [4, 6, 8, 10], "wide": [1, 4, 16, 32]},
    "analyses": ["individual"],
    "plan": GOAL,
}


def plan(folder, **changes):
    return recovery.plan(STUDY | changes, output=folder, progress=False)


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plan")
    return folder, plan(folder)


def recommended(folder):
    (row,) = pd.read_csv(folder / "plan.csv").query("recommended").itertuples()
    return row


def test_the_recommended_row_is_the_confirmed_study(done):
    folder, results = done
    row, study = recommended(folder), recovery.load_study(folder / "study.yaml")
    assert (results.verdict, row.schedule, row.source) == ("reached", "wide", "confirmation")
    assert list(study.places()) == [(row.schedule, row.participants, row.trials)]
    assert row.cost == pytest.approx(row.participants * (12 + 0.02 * 4 * row.trials))
    table = pd.read_csv(folder / "accuracy.csv").set_index("criterion").loc["aic"]
    assert (row.accuracy, row.worst) == pytest.approx((table.accuracy, table.worst))
    assert row.low < row.worst < row.high
    needed = results.doubted_participants
    assert needed.sel(scenario="as assumed") == pytest.approx(row.participants, rel=0.25)
    assert needed.max() > row.participants > needed.min()
    frontier = pd.read_csv(folder / "frontier.csv")
    assert frontier.cost.is_monotonic_increasing
    assert frontier.worst.iloc[0] < 0.7 < row.worst < frontier.worst.iloc[-1]


def test_another_seed_reaches_the_target_but_not_for_a_fifth_less(done, tmp_path):
    folder, _ = done
    row = recommended(folder)
    # With as many trials as are allowed, and with half as many, for more people.
    cheaper = {trials: int(0.8 * row.cost / (12 + 0.08 * trials)) for trials in (15, 8)}
    people, trials = [row.participants, *cheaper.values()], [row.trials, *cheaper]
    study = recovery.load_study(
        folder / "study.yaml", seed=7, participants=people, trials=trials, workers=1
    )
    worst = recovery.run(study, output=tmp_path, progress=False).worst.sel(criterion="aic")
    error = (0.9 * 0.1 / study.replications) ** 0.5
    assert worst.sel(participants=row.participants, trials=row.trials) > 0.9 - error
    for trials, people in cheaper.items():
        assert worst.sel(participants=people, trials=trials) < 0.9 + 2 * error


def test_a_finished_plan_is_kept_though_the_search_has_changed(done, tmp_path, monkeypatch):
    shutil.copytree(done[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(sizing, "SECONDS", 1.0)
    xr.testing.assert_equal(plan(tmp_path), done[1])
    (tmp_path / "plan.nc").unlink()
    found = plan(tmp_path).sel(design="found")
    assert found.design_participants == found.participants == recommended(tmp_path).participants


def test_an_interrupted_plan_resumes_to_the_same_answer(done, tmp_path, monkeypatch):
    real, calls = guide.in_workers, []

    def interrupted(work, items, workers):
        calls.append([item.key for item in items])
        if len(calls) == 7:
            raise KeyboardInterrupt
        return real(work, items, workers)

    monkeypatch.setattr(guide, "in_workers", interrupted)
    with pytest.raises(KeyboardInterrupt):
        plan(tmp_path)
    plan(tmp_path)
    assert calls[7] == calls[6]
    assert (tmp_path / "plan.csv").read_bytes() == (done[0] / "plan.csv").read_bytes()


def test_a_budget_is_kept_and_only_decisive_answers_count(tmp_path):
    goal = {"budget": 100, "max_trials": 60, "effort": 0.05, "replications": 300}
    results = plan(tmp_path, plan=goal, decisive=10)
    row = recommended(tmp_path)
    assert 80 < row.cost <= 100
    assert row.worst == pytest.approx(float(results.decisive.sel(criterion="aic").min()))
    assert row.worst < results.worst.sel(criterion="aic") - 0.1


def test_where_pooling_misleads_another_analysis_is_named(tmp_path):
    # Pooled, exponential forgetters with very different rates look like a power curve.
    varied = {"curve": "exponential2", "median": {"scale": 0.9, "rate": 0.15}, "sd": {"rate": 1.6}}
    results = plan(
        tmp_path,
        generators=PEOPLE["generators"] | {"exponential": varied},
        schedules={"wide": [1, 4, 16, 32]},
        analyses=["group"],
        plan={"target": 0.9, "max_participants": 30, "max_trials": 200, "effort": 0.05},
    )
    assert not pd.read_csv(tmp_path / "plan.csv").recommended.any()
    words = " ".join(plan_answer(results))
    assert "No size within the limits (30 participants, 200 trials each) is enough" in words
    assert "Another analysis would be enough" in words
    assert results.other_worst_low.sel(other="individual aic") > 0.9


def test_a_plan_for_rational_people_whose_curve_is_no_candidate(tmp_path):
    rational = {"anderson": {"time_step": 0.1}, "truth": "power2"}
    rational |= {"median": {"threshold": -7, "noise": 3}, "sd": 0.1}
    results = plan(
        tmp_path,
        generators={"rational": rational, "exponential": PEOPLE["generators"]["exponential"]},
        candidates=["power2", "exponential2"],
        schedules={"wide": [1, 4, 16, 32]},
        analyses=["group"],
        plan={"max_participants": 30, "max_trials": 200, "effort": 0.03, "replications": 300},
    )
    assert results.verdict == "reached"
    assert recommended(tmp_path).worst == pytest.approx(results.worst.sel(criterion="aic").item())
    doubted = results.doubted.sel(design="found")
    assert doubted.sel(scenario="lower threshold") != doubted.sel(scenario="higher threshold")


def test_the_command_line_and_report(done, tmp_path, capsys):
    folder, _ = done
    (source := tmp_path / "study.yaml").write_text(to_yaml(STUDY))
    assert main(["plan", str(source), f"output={folder}"]) == 0
    assert f"Run {recommended(folder).participants} participants" in capsys.readouterr().out
    before = (folder / "plan.csv").read_bytes()
    (folder / "plan.csv").unlink()
    assert main(["report", str(folder)]) == 0
    assert (folder / "plan.csv").read_bytes() == before
    assert main(["plan", str(source), f"output={folder}", "plan.target=0.8"]) == 2
    assert "plan.target is 0.9 there, and 0.8 here" in capsys.readouterr().err
