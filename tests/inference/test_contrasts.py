"""Contrasts of normal scores, whose posteriors and intervals have closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from recovery.inference.contrasts import Medians, differences, influence

QUANTILES = (np.arange(20_000) + 0.5) / 20_000


def posterior(scores, people=None, prior_precision=0.0):
    """Of the mean of `scores`, (people,), under Jeffreys's prior."""
    mu = stats.t.ppf(QUANTILES, len(scores) - 1, scores.mean(), stats.sem(scores))[None]
    moves = influence(mu, scores[:, None], np.eye(1), np.array([prior_precision]))
    return Medians(mu.T, pd.DataFrame(moves, people))


def limits(first, second):
    return np.quantile(differences(first, second, np.random.default_rng(0)), [0.025, 0.975])


def two_scores(people, correlation):
    covariance = [[1, 2 * correlation], [2 * correlation, 4]]
    return np.random.default_rng(people).multivariate_normal([0.3, 0], covariance, people).T


@pytest.mark.parametrize("people", [6, 40])
@pytest.mark.parametrize("correlation", [-0.7, 0, 0.95])
def test_the_same_people_give_the_paired_t_interval(people, correlation):
    first, second = two_scores(people, correlation)
    expected = stats.ttest_rel(first, second).confidence_interval()
    # People are matched by their labels. A limit's Monte Carlo error is 0.6% of the width at most.
    found = limits(posterior(first), posterior(second[::-1], range(people)[::-1]))
    assert found == pytest.approx(expected, abs=3 * 0.006 * np.ptp(expected))


@pytest.mark.parametrize("shared", [0, 4, 200, 400])
def test_only_the_people_in_both_cancel(shared):
    first, second = two_scores(400, 0.9)
    labels = np.arange(400) + 1000 * (np.arange(400) >= shared)
    both = (first - first.mean())[:shared] @ (second - second.mean())[:shared] / (400 * 399)
    error = np.sqrt(stats.sem(first) ** 2 + stats.sem(second) ** 2 - 2 * both * (shared > 4))
    found = limits(posterior(first), posterior(second, labels))
    assert np.ptp(found) == pytest.approx(2 * 1.966 * error, rel=3 * 0.005)


def test_doubt_that_is_the_prior_s_does_not_cancel():
    scores, _ = two_scores(400, 0)
    # The posterior is no narrower than the prior, so the sample has told nothing.
    unmoved = posterior(scores, prior_precision=stats.sem(scores) ** -2)
    width = 2 * 1.966 * np.sqrt(2) * stats.sem(scores)
    assert np.ptp(limits(unmoved, unmoved)) == pytest.approx(width, rel=3 * 0.005)
