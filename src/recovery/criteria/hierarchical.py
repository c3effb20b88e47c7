"""Criteria for the hierarchical analysis, with Dbar the mean deviance and pV half its variance."""

import numpy as np

from recovery.criteria.scores import Fits, Scores


def by_batch_means(values: np.ndarray) -> Scores:
    """From a value for all draws and then one for each batch of them, along the last axis."""
    batches = values[..., 1:]
    return Scores(values[..., 0], batches.std(axis=-1, ddof=1) / np.sqrt(batches.shape[-1]))


def evidence(fits: Fits) -> Scores:
    """-2 ln marginal likelihood."""
    return Scores(fits["evidence"][..., 0], fits["evidence"][..., 1])


def mean_deviance(fits: Fits) -> Scores:
    """Dbar."""
    return by_batch_means(fits["mean"])


def dic(fits: Fits) -> Scores:
    """Dbar + pD, with pD = Dbar - D(posterior mean) (Spiegelhalter et al., 2002)."""
    return by_batch_means(2 * fits["mean"] - fits["at_mean"])


def aicm(fits: Fits) -> Scores:
    """Dbar + pV (Raftery et al., 2007)."""
    return by_batch_means(fits["mean"] + fits["variance"] / 2)


def bicm(fits: Fits) -> Scores:
    """Dbar + pV (ln N - 1), for N trials in all (Raftery et al., 2007)."""
    penalty = np.log(np.maximum(fits["trials"], 1)) - 1
    return by_batch_means(fits["mean"] + fits["variance"] / 2 * penalty)


def waic(fits: Fits) -> Scores:
    """-2 (lppd - summed variance of the log likelihood), over cells (Watanabe, 2010)."""
    return by_batch_means(fits["pointwise"] + fits["pointwise_variance"] / 2)


def loo(fits: Fits) -> Scores:
    """-2 ln of each cell's density given all the others, summed (Vehtari et al., 2017)."""
    return by_batch_means(fits["loo"])
