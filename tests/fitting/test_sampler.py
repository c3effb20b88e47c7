"""The batched sampler, against long JAGS runs and by simulation-based calibration."""

import by_hand
import numpy as np
import pandas as pd
import pytest
from by_hand import HOUR, as_people
from scipy import stats

from recovery.counts import Counts, concatenate
from recovery.criteria import CRITERIA, Fits
from recovery.curves import BUILT_IN, Task
from recovery.fitting.hierarchical import sampler
from recovery.measures import Batch, measure
from recovery.priors import Priors
from recovery.streams import sampler_keys

CURVES = ["exponential", "power", "pareto"]
DATA = {
    "simulated_power": ("reference/simulated_power.csv", 0.116),
    "simulated_pareto": ("reference/simulated_pareto.csv", 0.116),
    "lee_wagenmakers": ("data/tidy/lee_wagenmakers.csv", 0.0),
}


def quantities(curve, counts, task, copies):
    """Each copy's estimate of everything that the reference table holds."""
    keys = sampler_keys("test", range(copies))
    batch = Batch(curve, concatenate([counts] * copies), task, Priors("paper"), lambda: keys)
    measured = measure("posterior", "hierarchical", batch)
    assert measured["converged"].all()
    fits = Fits({name: x[None] for name, x in measured.items()}, np.array([len(curve)]))
    names = ("dic", "aicm", "bicm", "waic")
    found = {name: CRITERIA["hierarchical"][name].score(fits).value[0] for name in names}
    for index, name in enumerate(curve.parameters):
        found[f"mu_{name}_mean"], found[f"mu_{name}_sd"] = measured["mu"][:, index, :2].T
        found[f"sd_{name}_median"] = measured["sd"][:, index, 3]
    return found | {"mean_deviance": measured["mean"][:, 0]}


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("data", DATA)
def test_posteriors_agree_with_jags(shared, data, name):
    table = pd.read_csv(shared / DATA[data][0]).pivot(index="participant", columns="lag")
    correct, trials = (table[x].fillna(0).astype(int) for x in ("correct", "trials"))
    counts = as_people(correct.columns.values.astype(float), correct.values, trials.values)
    found = quantities(BUILT_IN[name], counts, Task(DATA[data][1]), copies=16)
    reference = pd.read_csv(shared / "reference/hierarchical.csv")
    for row in reference.query("data == @data and curve == @name").itertuples():
        # JAGS mixes so slowly on the Pareto that its own errors there are too small.
        theirs = row.se * (2 if name == "pareto" else 1)
        error = np.hypot(stats.sem(found[row.quantity]), theirs)
        assert found[row.quantity].mean() == pytest.approx(row.value, abs=4.5 * error), row.quantity


def from_the_prior(name, prior, experiments, rng):
    """Huang and Wand's (2013) prior, drawn as they define it."""
    mu = rng.normal(prior.mean, prior.sd, (experiments, 3))
    mixing = stats.invgamma.rvs(0.5, scale=prior.sd_scale**-2, size=mu.shape, random_state=rng)
    covariance = [stats.invwishart.rvs(4, np.diag(4 / x), random_state=rng) for x in mixing]
    people = np.array([rng.multivariate_normal(*x, 12) for x in zip(mu, covariance, strict=True)])
    natural = by_hand.from_link(name, np.moveaxis(people, -1, 0).clip(-30, 30))
    correct = rng.binomial(10, by_hand.chances(name, natural, HOUR, 0.1))
    counts = Counts(np.tile(HOUR, (12, 1)), correct, np.full_like(correct, 10))
    return mu, np.sqrt(np.einsum("eii->ei", covariance)), counts


@pytest.mark.parametrize("name", CURVES)
def test_simulation_based_calibration_under_the_default_priors(name):
    curve, experiments = BUILT_IN[name], 512
    prior = Priors().for_curve(curve, (1, 60))
    mu, sd, counts = from_the_prior(name, prior, experiments, np.random.default_rng(0))
    keys = sampler_keys("calibration", range(experiments))
    fit = sampler.fit_population(curve, counts, Task(0.1), prior, keys)
    assert fit.converged.mean() > 0.95
    # The 2.5% point of n draws has, on average, 0.025 + 0.95 / n of the distribution beyond it.
    tail = 0.025 + 0.95 * np.mean(1 / fit.effective_samples[fit.converged])
    expected = experiments * np.array([tail, 0.5 - tail, 0.5 - tail, tail])
    for truth, summary in zip([*mu.T, *sd.T], [*fit.mu, *fit.sd], strict=True):
        ranks = np.bincount((truth > summary[2:]).sum(axis=0), minlength=4)
        assert stats.chisquare(ranks, expected).pvalue > 2e-4
    squared = ((mu.T - fit.mu[:, 0]) / fit.mu[:, 1]) ** 2
    np.testing.assert_array_less(abs(squared.mean(axis=1) - 1), 4 * stats.sem(squared, axis=1))


def test_a_fit_does_not_depend_on_its_batch_and_a_short_chain_is_marked_as_failed():
    curve = BUILT_IN["pareto"]
    prior = Priors().for_curve(curve, (1, 60))
    *_, counts = from_the_prior("pareto", prior, 70, np.random.default_rng(1))
    keys = sampler_keys("batch", range(70))
    short = (sampler.ATTEMPTS[0]._replace(draws=100),)
    whole = sampler.fit_population(curve, counts, Task(0.1), prior, keys, True, short)
    last = Counts(counts.lags, counts.correct[66:], counts.trials[66:])
    part = sampler.fit_population(curve, last, Task(0.1), prior, keys[66:], True, short)
    np.testing.assert_array_equal(whole.deviances.mean[:, 66:], part.deviances.mean)
    assert whole.converged.mean() < 0.5
    assert np.isnan(whole.evidence[0][~whole.converged]).all()
