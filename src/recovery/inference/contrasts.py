"""Differences between conditions' population medians.

Each condition is fitted alone. But where people took part in both, a sample that happens to be good
in one tends to be good in the other, and that luck cancels in the difference. So the two posteriors
keep their own shapes, and are joined by a t copula with the correlation of people's influences on
them. For normal scores and flat priors, this is the paired t interval.
"""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from recovery.curves import Curve
from recovery.inference.layout import Findings, interval

LEAST_PAIRED = 5
"""With fewer people in both conditions, their correlation is too unsure to rely on."""
_DRAWS = 40_000


class Medians(NamedTuple):
    """One condition's posterior of the population's medians."""

    draws: np.ndarray
    """(draws, parameters)."""
    influence: pd.DataFrame
    """As `influence` gives it, with a row for each participant's label."""


def influence(
    mu: np.ndarray, people: np.ndarray, covariance: np.ndarray, prior_precision: np.ndarray
) -> np.ndarray:
    """How each person moves each `mu`, (people, parameters), from its draws, (parameters, draws).

    `people` and `covariance` are link-scale posterior means. A column's squares add up to the share
    of the posterior variance that is due to the sample; the prior's share cannot cancel.
    """
    doubt = np.atleast_2d(np.cov(mu))
    # A person's score for mu is their expected deviation, over the covariance between people.
    moves = (people - people.mean(axis=0)) @ np.linalg.solve(covariance, doubt)
    of_sample = (1 - doubt**2 @ prior_precision / doubt.diagonal()).clip(0)
    return moves * np.sqrt(of_sample / np.maximum((moves**2).sum(axis=0), 1e-300))


def paired_people(first: Medians, second: Medians) -> pd.Index:
    both = first.influence.index.intersection(second.influence.index)
    return both if len(both) >= LEAST_PAIRED else both[:0]


def differences(first: Medians, second: Medians, rng: np.random.Generator) -> np.ndarray:
    """Draws of `first` minus `second`, (draws, parameters)."""
    shares = rng.random((2, _DRAWS, 1))
    if len(both := paired_people(first, second)):
        product = first.influence.loc[both] * second.influence.loc[both]
        correlation = product.sum().to_numpy().clip(-1, 1)
        one, other = special.ndtri(shares)
        normals = np.broadcast_arrays(one, correlation * one + np.sqrt(1 - correlation**2) * other)
        df = min(len(first.influence), len(second.influence)) - 1
        shares = special.stdtr(df, normals / np.sqrt(rng.chisquare(df, one.shape) / df))
    return _quantiles(first.draws, shares[0]) - _quantiles(second.draws, shares[1])


def _quantiles(draws: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each column of `draws` at its own column of `shares`."""
    ranks = np.minimum(shares * len(draws), len(draws) - 1).astype(int)
    return np.take_along_axis(np.sort(draws, axis=0), ranks, axis=0)


def compare_conditions(curve: Curve, medians: Mapping[str, Medians], found: Findings) -> None:
    for first, second in itertools.combinations(medians, 2):
        pair = medians[first], medians[second]
        difference = differences(*pair, np.random.default_rng(0))
        found.at(
            curve=curve.name, parameter=list(curve.parameters), first=first, second=second
        ).put(
            contrast=interval(difference),
            contrast_positive=(difference > 0).mean(axis=0),
            contrast_paired=len(paired_people(*pair)),
        )
