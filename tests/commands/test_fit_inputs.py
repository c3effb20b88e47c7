"""Thin data, bad input and the safety of the result folder."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import recovery
from recovery.cli.main import main
from recovery.commands import fit as command
from recovery.inference import maximum_likelihood
from recovery.report.fit_answer import answer

PILOT = Path(__file__).parents[2] / "examples" / "pilot.csv"
QUICK = {"analyses": ["individual", "group"], "candidates": ["exponential", "power"], "guess": 0.1}
CURVES = """
import jax.numpy as jnp
from recovery import Curve, Parameter
box = {"a": Parameter(0, 1.5), "b": Parameter(0, 1.5)}
decay = Curve(lambda t, a, b: a * jnp.exp(-b * t), box)
law = Curve(lambda t, a, b: a * t**-b, box)
"""


def fit(data, folder, **settings):
    return recovery.fit(data, output=folder, workers=1, progress=False, **QUICK | settings)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_murdocks_data_give_the_evidence_of_quadrature(tmp_path):
    (tmp_path / "myung.py").write_text(CURVES)
    data = pd.DataFrame({"lag": [1, 3, 6, 9, 12, 18], "correct": [94, 77, 40, 26, 24, 16]})
    curves = [f"{tmp_path}/myung.py:{name}" for name in ("law", "decay")]
    settings = {"candidates": curves, "guess": 0, "analyses": None, "sensitivity": False}
    one = fit(data.assign(trials=100), tmp_path / "out", **settings).sel(condition="all")
    estimates = one.estimate.sel(analysis="group", statistic="estimate")
    np.testing.assert_allclose(estimates, [[0.953, 0.498], [1.070, 0.131]], atol=6e-4)
    evidence = one.sel(analysis="hierarchical", criterion="evidence")
    assert (abs(evidence.score - [66.300108, 52.084572]) < 4 * evidence.score_se).all()
    assert (evidence.score_se < 0.2).all()
    assert "one participant" in " ".join(answer(one).limitations)
    # The study finds its curves in the result folder.
    (tmp_path / "myung.py").unlink()
    assert recovery.load_study(tmp_path / "out" / "study.yaml").participants == (1,)


def test_people_with_too_few_lags_are_counted(tmp_path):
    data = pd.read_csv(PILOT).query("participant > 'p02' or lag < 5")
    one = fit(data, tmp_path).sel(condition="all")
    fits = pd.read_csv(tmp_path / "fits.csv").query("analysis == 'individual' and curve == 'power'")
    assert fits.status.tolist() == ["too few lags"] * 2 + ["ok"] * 10
    aic = one.score.sel(analysis="individual", criterion="aic", curve="power")
    assert aic.item() == pytest.approx(fits.deviance.sum() + 60)
    assert one.wins.sum() == 10
    assert any("2 people have too few lags" in sentence for sentence in answer(one).limitations)


def test_with_one_lag_each_the_group_is_fitted(tmp_path):
    data = pd.read_csv(PILOT)
    one = fit(data.assign(participant=range(len(data))), tmp_path / "between").sel(condition="all")
    within = fit(data, tmp_path / "within").sel(condition="all")
    np.testing.assert_allclose(*(x.score.sel(analysis="group") for x in (one, within)))
    assert one.score.sel(analysis="individual").isnull().all()
    assert any("Everyone has too few lags" in sentence for sentence in answer(one).limitations)


def test_the_command_says_what_two_lags_cannot_do(tmp_path, capsys):
    assert main(["fit", str(PILOT), "where=lag < 5", "workers=1", f"output={tmp_path}"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith(f"Read {PILOT}: participants 12, trials 960")
    assert "more parameters than the 2 lags: exponential, power, pareto" in printed
    assert set(pd.read_csv(tmp_path / "fits.csv").status) == {"too few lags"}
    assert pd.read_csv(tmp_path / "lags.csv").accuracy.notna().all()


def test_a_failed_fit_is_stored_and_makes_the_command_fail(tmp_path, monkeypatch, capsys):
    real = maximum_likelihood.profile_curve

    def failing(curve, *arguments):
        found, limits = real(curve, *arguments)
        return replace(found, converged=found.converged & (curve.name != "power")), limits

    monkeypatch.setattr(maximum_likelihood, "profile_curve", failing)
    monkeypatch.setattr(command, "in_workers", lambda do, works, _: ((x, do(x)) for x in works))
    keys = ["analyses=group", "candidates=[exponential,power]", "guess=0.1"]
    assert main(["fit", str(PILOT), *keys, f"output={tmp_path}"]) == 1
    printed = capsys.readouterr()
    assert "FAILED: the group fit of power" in printed.out
    assert "incomplete: 1 fit did not converge" in printed.err
    assert pd.read_csv(tmp_path / "fits.csv").status.tolist() == ["ok", "failed"]
    with pytest.warns(UserWarning, match="2 fits did not converge"):
        fit(PILOT, tmp_path)


def test_pbcm_moves_the_criterion_against_the_more_flexible_curve(tmp_path):
    settings = {"candidates": ["exponential2", "exponential"], "criteria": ["deviance", "pbcm"]}
    data = pd.read_csv(PILOT).query("lag < 20000")
    one = fit(data, tmp_path, **settings).sel(condition="all", analysis="individual")
    offsets = one.score.sel(criterion="pbcm") - one.score.sel(criterion="deviance")
    assert offsets.sel(curve="exponential") > offsets.sel(curve="exponential2") + 1
    calibrated = (one.mimicry + offsets).idxmin("curve")
    assert (calibrated == one.generator).mean() > 0.9
    assert (one.score_se.sel(criterion="pbcm") > 0).all()


def test_an_earlier_result_is_never_lost(tmp_path, monkeypatch):
    fit(PILOT, tmp_path)
    (tmp_path / "study.yaml").write_text("edited by hand")
    first = contents(tmp_path)
    with pytest.raises(recovery.InputError, match="row 0"):
        fit(pd.read_csv(PILOT).assign(trials=1), tmp_path)
    with monkeypatch.context() as patched:
        patched.setattr(command, "write_fit_tables", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            fit(PILOT, tmp_path, guess=0.05)
    assert contents(tmp_path) == first

    fit(tmp_path / "counts.csv", tmp_path, guess=0.05)
    assert contents(tmp_path / "earlier" / "1") == first
    assert not (tmp_path / "study.yaml").exists()
    for folder, guess in ((tmp_path, 0.05), (tmp_path / "earlier" / "1", 0.1)):
        with recovery.open_results(folder) as stored:
            assert stored.guess.item() == guess


def test_a_folder_with_other_files_of_these_names_is_refused(tmp_path):
    (tmp_path / "counts.csv").write_bytes(PILOT.read_bytes())
    with pytest.raises(recovery.InputError, match=r"counts\.csv would be overwritten"):
        fit(tmp_path / "counts.csv", tmp_path)
    assert contents(tmp_path) == {Path("counts.csv"): PILOT.read_bytes()}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("gues=0.1", "did you mean 'guess'"),
        ("guess=25", "guess: should be less than 1"),
        ("guess={open:0}", "unknown condition 'open'"),
        ("analyses=[ideal]", "only run has it"),
        ("criteria=[wiac]", "did you mean 'waic'"),
        ("candidates=[pwer]", "did you mean 'power'"),
        ("time_scale=0", "time_scale: must be above 0"),
        ("time_scale=5min", "lag_unit"),
        ("first_session=0.5", "first_session: give its longest lag"),
        ("margin=2", "margin: should be less than 1"),
        ("columns.lag=delay", "delay"),
    ],
)
def test_bad_settings_are_named_before_any_work(setting, message, tmp_path, capsys):
    assert main(["fit", str(PILOT), setting, f"output={tmp_path}/out"]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_curve_that_is_no_probability_at_a_lag_is_refused(tmp_path):
    (tmp_path / "myung.py").write_text(CURVES)
    data = pd.read_csv(PILOT).assign(lag=lambda x: x.lag - 1)
    with pytest.raises(recovery.InputError, match=r"'law' gives no probability.*lag 0"):
        fit(data, tmp_path / "out", candidates=[f"{tmp_path}/myung.py:law"])
