"""`fit` from end to end, on the example pilot and on a condition made to forget faster."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from arviz_stats.base import array_stats
from scipy import special, stats

import recovery
from recovery.commands.fit import rebuild
from recovery.counts import Counts
from recovery.curves import BUILT_IN, Task
from recovery.fitting.hierarchical.sampler import fit_population
from recovery.inference.variants import without_asymptote
from recovery.inference.verdicts import dispersion_of, fate_verdict, function_verdict
from recovery.priors import Priors
from recovery.report.fit_answer import answer, contrasts
from recovery.streams import sampler_keys

PILOT = Path(__file__).parents[2] / "examples" / "pilot.csv"
SETTINGS = {"candidates": ["exponential", "power"], "guess": 0.1, "workers": 1, "progress": False}
COLUMNS = {
    "counts": "participant,condition,lag,correct,trials",
    "fits": "condition,analysis,curve,participant,deviance,status",
    "estimates": "condition,analysis,curve,participant,parameter,estimate,low,high,at_bound",
    "criteria": "condition,analysis,criterion,curve,value,se,weight,selected",
    "contrasts": "curve,parameter,first,second,difference,low,high",
}
CORRELATION = 0.08


def two_conditions():
    """The second has no asymptote, an exponent of 1.2, and overdispersed counts."""
    pilot, rng = pd.read_csv(PILOT), np.random.default_rng(2)
    person = pd.factorize(pilot.participant)[0]
    scale, rate = special.ndtr(rng.normal(0.8, 0.3, 12)), rng.lognormal(np.log(1.2), 0.2, 12)
    chance = 0.1 + 0.9 * scale[person] * (1 + pilot.lag.to_numpy()) ** -rate[person]
    size = 1 / CORRELATION - 1
    correct = rng.binomial(pilot.trials, rng.beta(chance * size, (1 - chance) * size))
    fast = pilot.assign(condition="=fast/er", correct=correct)
    return pd.concat([pilot.assign(condition="pilot"), fast], ignore_index=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fit")


@pytest.fixture(scope="module")
def results(folder):
    return recovery.fit(
        two_conditions(), output=folder, lag_unit="minutes", first_session="1h", **SETTINGS
    )


def test_the_tables_have_their_columns_and_labels_stay_text(results, folder):
    for name, columns in COLUMNS.items():
        text = (folder / f"{name}.csv").read_text()
        assert text.startswith(columns)
        assert ",'=fast/er," in text or "\n'=fast/er," in text
    fits = pd.read_csv(folder / "fits.csv")
    assert (fits.status == "ok").all()
    assert fits.participant.notna().groupby(fits.analysis).sum().to_dict() == {
        "individual": 48,
        "group": 0,
        "hierarchical": 0,
    }
    criteria = pd.read_csv(folder / "criteria.csv")
    totals = criteria.groupby(["condition", "analysis", "criterion"])[["weight", "selected"]].sum()
    np.testing.assert_allclose(totals.weight, 1)
    assert (totals.selected >= 1).all()
    assert {"evidence", "dic", "aicm", "bicm", "waic", "loo"} <= set(criteria.criterion)


def test_the_truth_is_found(results):
    pilot, fast = (results.sel(condition=label) for label in ("pilot", "=fast/er"))
    assert function_verdict(pilot)[:3] == ("hierarchical", "evidence", ["power"])
    assert fate_verdict(pilot).answer == "above chance"
    assert fate_verdict(fast).answer != "above chance"
    _, low, high = pilot.estimate.sel(analysis="hierarchical", curve="power").values.T
    assert (low < [0.12, 0.8, 0.6]).all() and (high > [0.12, 0.8, 0.6]).all()
    said = answer(pilot)
    assert said.function.startswith("The data favour power over exponential")
    assert "first session" in " ".join(said.trust)
    assert "'pilot' has a higher asymptote" in contrasts(results)[0]
    assert (results.r_hat < 1.01).all() and (results.effective_samples > 400).all()


def test_people_in_both_conditions_are_compared_with_themselves(tmp_path):
    """They differ far more from each other than between the conditions."""
    rng, data = np.random.default_rng(0), pd.read_csv(PILOT).assign(trials=200)
    person, rates = pd.factorize(data.participant)[0], rng.lognormal(np.log(0.4), 0.5, 12)

    def condition(label, factor):
        chance = 0.1 + 0.9 * (0.1 + 0.8 * (1 + data.lag) ** (-factor * rates[person]))
        return data.assign(condition=label, correct=rng.binomial(data.trials, chance))

    settings = SETTINGS | {"candidates": "power", "analyses": "hierarchical", "sensitivity": False}
    both = pd.concat([condition("fast", 1.3), condition("slow", 1)[::-1]])
    results = recovery.fit(both, output=tmp_path, **settings)
    rate = results.sel(curve="power", parameter="rate", analysis="hierarchical")
    _, low, high = rate.contrast.sel(first="fast", second="slow").values
    apart = np.hypot(*rate.estimate.sel(statistic=["low", "high"]).diff("statistic").values)
    assert 0 < low < 0.3 * stats.gmean(rates) < high < low + apart / 2
    assert contrasts(results)[0].endswith("The 12 ids in both are taken to be the same people.")
    assert contrasts(results.drop_vars("contrast_paired"))[0] in contrasts(results)[0]


def test_overdispersion_is_found_where_it_is_and_passed_on(results, folder):
    assert not dispersion_of(results.sel(condition="pilot")).found
    assert recovery.load_study(folder / "study-pilot.yaml").overdispersion == 0
    found = recovery.load_study(folder / "study-=fast%2Fer.yaml").overdispersion
    # Its standard error is about 0.017.
    assert found == pytest.approx(CORRELATION, abs=0.05)


def test_the_criteria_follow_from_the_stored_draws(results, folder):
    with xr.open_datatree(folder / "posterior.nc", engine="h5netcdf") as tree:
        posterior = tree["posterior"].to_dataset().load()
    people = posterior.power_participants.values[:, :, posterior.person_condition == "pilot"]
    asymptote, scale, rate = np.moveaxis(people.astype(float), -1, 0)[..., None]
    data = pd.read_csv(PILOT)
    lags, correct = (data[name].to_numpy().reshape(12, 8) for name in ("lag", "correct"))
    chance = 0.1 + 0.9 * (asymptote + (1 - asymptote) * scale * (1 + lags) ** -rate)
    cells = stats.binom.logpmf(correct, 40, chance)
    deviance = -2 * cells.sum(axis=(2, 3))
    lppd = np.log(np.exp(cells).mean(axis=(0, 1))).sum()
    expected = {
        "aicm": deviance.mean() + deviance.var() / 2,
        "bicm": deviance.mean() + deviance.var() / 2 * (np.log(96 * 40) - 1),
        "waic": -2 * (lppd - cells.var(axis=(0, 1)).sum()),
        "loo": -2 * array_stats.loo(cells, chain_axis=0, draw_axis=1)[0].sum(),
    }
    one = results.sel(condition="pilot", curve="power")
    for name, value in expected.items():
        assert one.score.sel(analysis="hierarchical", criterion=name).item() == pytest.approx(
            value, abs=0.02
        )
    best = one.participant_deviance.sel(analysis="individual").values
    assert (best <= -2 * cells.sum(axis=3).max(axis=(0, 1)) + 1e-6).all()


def test_the_rate_of_forgetting_is_that_of_the_closed_form(results):
    one = results.sel(condition="pilot", statistic="estimate")
    for curve, fall in (("power", 1 + one.grid_lag[:30]), ("exponential", 1)):
        own = one.sel(curve=curve, parameter="rate")
        expected = own.estimate.sel(analysis="hierarchical") / fall
        # The grid has a quarter of the draws: four errors of a median of 500 independent ones.
        error = 1.25 * own.mu_sd.item() / 500**0.5
        np.testing.assert_allclose(own.grid_forgetting_rate[:30], expected, rtol=4 * error)


def test_the_study_file_runs(results, folder, tmp_path):
    study = recovery.load_study(folder / "study-pilot.yaml")
    assert (study.participants, study.trials, study.task) == ((12,), (40,), (0.1, 1))
    assert all(all(generator.median_sd) for generator in study.generators.values())
    ran = recovery.run(
        study, analyses=["group"], replications=20, output=tmp_path, workers=1, progress=False
    )
    assert ran.accuracy.sel(analysis="group", criterion="aic") > 0.6


def test_tables_are_rebuilt_from_what_is_stored(results, folder):
    before = {path: path.read_bytes() for path in folder.glob("*.csv")}
    for path in before:
        path.unlink()
    rebuild(folder)
    assert {path: path.read_bytes() for path in folder.glob("*.csv")} == before
    with recovery.open_results(folder) as stored:
        assert (stored.command, stored.format_version) == ("fit", 1)
        assert "jax" in json.loads(stored.versions)
        assert answer(stored.sel(condition="pilot")) == answer(results.sel(condition="pilot"))


def test_the_unit_of_the_lags_changes_nothing(results, tmp_path):
    data = pd.read_csv(PILOT).assign(condition="pilot", lag=lambda x: x.lag * 60_000)
    other = recovery.fit(data, output=tmp_path, lag_unit="ms", first_session="1h", **SETTINGS)
    first, second = (x.sel(condition="pilot") for x in (results, other))
    for name in ("score", "variant_score", "free_accuracy", "asymptote_above_margin"):
        np.testing.assert_allclose(first[name], second[name], atol=0.01)
    rates = [x.estimate.sel(curve="exponential", parameter="rate") for x in (first, second)]
    np.testing.assert_allclose(rates[0], rates[1] * 60_000, rtol=1e-3)


def test_the_refit_without_an_asymptote_is_the_two_parameter_curve(results):
    one = results.sel(condition="=fast/er", analysis="hierarchical", curve="power")
    counts = two_conditions().query("condition == '=fast/er'")
    table = counts.pivot_table(["correct", "trials"], "participant", "lag")
    correct, trials = (table[name].to_numpy(int)[None] for name in ("correct", "trials"))
    data = Counts(np.tile(table.correct.columns, (len(table), 1)), correct, trials)
    curve, keys = BUILT_IN["power2"], sampler_keys("no asymptote", range(1))
    prior = Priors().for_curve(curve, data.lag_range)
    value, error = fit_population(curve, data, Task(0.1), prior, keys, True).evidence[:, 0]
    # The refit's own error is smaller than the batched sampler's.
    assert abs(one.variant_score.sel(variant="no asymptote") - value) < 4 * 2**0.5 * error


def test_no_population_sd_brings_an_asymptote_back():
    held = without_asymptote(BUILT_IN["exponential"])
    assert list(held.parameters) == ["scale", "rate"]
    assert held.retention(1e6, held.to_natural([30.0, 0.0]), Task()) == 0
    own = replace(BUILT_IN["exponential"], source=b"a user's file")
    assert without_asymptote(own) != own
