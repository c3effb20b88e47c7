"""Hierarchical searches, which a stand-in steers, on the default study's compiled shapes."""

import pandas as pd
import pytest

import recovery
from recovery.report.design_summary import design_summary
from recovery.report.plan_answer import plan_answer

QUICK = {"effort": 0.02, "replications": 16}
STUDY = {"analyses": ["hierarchical"], "criteria": ["evidence"], "workers": 1, "progress": False}


def test_a_stand_in_betters_a_schedule_for_the_real_analysis(tmp_path):
    goal = QUICK | {"range": [0.5, 1000]}
    results = recovery.design(trials=10, design=goal, output=tmp_path, **STUDY)
    assert results.stand_in
    assert results.lags.sel(layout="found").max() > 60
    guided, confirmed = results.guided.values[:2], results.confirmed.values
    assert guided[1] > guided[0]
    assert confirmed[0] == pytest.approx(results.accuracy.sel(schedule="hour").item())
    # The confirmation's standard error is 0.08 at most.
    assert guided == pytest.approx(confirmed, abs=3 * 0.08)
    assert any("by a quick stand-in" in str(block) for block in design_summary(results))


def test_a_plan_is_recommended_on_the_real_analysis_alone(tmp_path):
    goal = QUICK | {"target": 0.7, "min_participants": 11, "max_participants": 12}
    results = recovery.plan(trials=2, plan=goal, output=tmp_path, **STUDY)
    sizes = pd.read_csv(tmp_path / "plan.csv")
    assert set(sizes.source) == {"stand-in", "confirmation"}
    (row,) = sizes.query("recommended").itertuples()
    assert (results.verdict, row.source) == ("reached", "confirmation")
    assert row.worst == pytest.approx(results.worst.item())
    assert row.worst >= 0.7 and row.trials > 2
    assert "by a quick stand-in" in " ".join(plan_answer(results))
