"""Criteria for the individual and the group analysis."""

import numpy as np

from recovery.criteria.choice import choose
from recovery.criteria.scores import Fits, Scores


def each_aic(fits: Fits) -> np.ndarray:
    """(candidates, experiments, fits)."""
    return fits["deviance"] + 2 * fits.sizes[:, None, None]


def deviance(fits: Fits) -> Scores:
    """-2 log likelihood at the optimum."""
    return Scores(fits.summed(fits["deviance"]))


def aic(fits: Fits) -> Scores:
    """Deviance + 2k."""
    return Scores(fits.summed(each_aic(fits)))


def bic(fits: Fits) -> Scores:
    """Deviance + k ln(trials in that fit)."""
    penalty = fits.sizes[:, None, None] * np.log(np.maximum(fits["trials"], 1))
    return Scores(fits.summed(fits["deviance"] + penalty))


def votes(fits: Fits) -> Scores:
    """The number of people whose AIC is lowest for the curve. Ties share a vote."""
    return Scores(fits.summed(choose(each_aic(fits))))
