"""The variables of a fit's `results.nc`, and how findings are gathered into them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

STATISTICS = ("estimate", "low", "high")
_FLAGS = ("at_bound", "tried")
_FIT, _SCORE = "condition analysis curve", "condition analysis criterion curve"
_CURVE, _BIN = "condition curve", "condition bin"

VARIABLES = {
    "guess": ("condition", "chance of a correct answer with no memory"),
    "participants": ("condition", "number of people"),
    "lags": ("condition", "number of different lags"),
    "left_out": ("condition", "people with too few lags for the individual comparison"),
    "status": (_FIT, "ok, failed or too few lags; empty where there is no such fit"),
    "deviance": (_FIT, "-2 log likelihood: summed, pooled, or the posterior mean"),
    "estimate": (f"{_FIT} parameter statistic", "group estimate, or population median"),
    "at_bound": (f"{_FIT} parameter", "whether the group estimate lies on a bound"),
    "participant_status": (f"{_FIT} participant", "as status"),
    "participant_deviance": (f"{_FIT} participant", "as deviance"),
    "participant_estimate": (f"{_FIT} participant parameter statistic", "a person's parameter"),
    "participant_at_bound": (f"{_FIT} participant parameter", "as at_bound"),
    "score": (_SCORE, "lower wins, but for a criterion that counts people"),
    "score_se": (_SCORE, "Monte Carlo error of the score"),
    "weight": (_SCORE, "in proportion to exp(-score / 2), or to a score whose highest wins"),
    "selected": (_SCORE, "share of the win: ties share"),
    "fia_bound": ("condition analysis", "the N below which fia is invalid, if a fit is below it"),
    "wins": (f"{_CURVE} rival", "people whose AIC is lower for curve than for rival; ties halved"),
    "mu": (f"{_CURVE} parameter", "posterior mean of the population's link-scale mean"),
    "mu_sd": (f"{_CURVE} parameter", "its posterior SD"),
    "mu_correlation": (f"{_CURVE} parameter other_parameter", "its posterior correlations"),
    "population_sd": (f"{_CURVE} parameter statistic", "between people, on the link scale"),
    "population_correlation": (f"{_CURVE} parameter other_parameter statistic", "likewise"),
    "r_hat": (_CURVE, "the worst among the deviance and each mu"),
    "effective_samples": (_CURVE, "the fewest among the deviance and each mu"),
    "divergences": (_CURVE, "divergent iterations of NUTS"),
    "iterations": (_CURVE, "iterations of NUTS after warm-up, in all chains"),
    "p_d": (_CURVE, "DIC's effective number of parameters"),
    "p_v": (_CURVE, "half the variance of the deviance"),
    "likelihood_ratio": (f"{_CURVE} rival percentile", "curve's deviance minus rival's"),
    "fits_better": (f"{_CURVE} rival", "probability that curve's deviance is below rival's"),
    "dispersion": (_FIT, "Pearson's chi-square over what binomial counts would give"),
    "dispersion_p": (_FIT, "chance of so high a ratio from binomial counts"),
    "overdispersion": (_FIT, "intraclass correlation that the ratio implies"),
    "asymptote_above_margin": (_CURVE, "probability that the median asymptote exceeds margin"),
    "no_asymptote_floor": (_CURVE, "the least that its evidence could be with no asymptote"),
    "bin_lag": (f"{_BIN} statistic", "a bin's mean, shortest and longest lag"),
    "bin_participants": (_BIN, "people tested in a bin"),
    "bin_correct": (_BIN, "correct answers in a bin"),
    "bin_trials": (_BIN, "trials in a bin"),
    "free_status": ("condition", "status of the curve-free model"),
    "free_accuracy": (f"{_BIN} statistic", "the median person's accuracy, curve-free"),
    "free_at_chance": (_BIN, "probability that it is at or below chance"),
    "free_within_margin": (_BIN, "probability that it is no more than margin above chance"),
    "bin_median_accuracy": (f"{_CURVE} bin", "accuracy at the population's median parameters"),
    "bin_predicted": (f"{_CURVE} bin statistic", "posterior predictive pooled accuracy"),
    "bin_predictive_p": (f"{_CURVE} bin", "chance that a replicate is below the data; ties halved"),
    "cell_predicted": ("curve cell statistic", "posterior predictive accuracy"),
    "cell_pareto_k": ("curve cell", "PSIS k-hat; above 0.7, loo is unreliable there"),
    "cell_individual": ("curve cell", "accuracy under the person's own best fit"),
    "grid_lag": ("condition grid", "lags at which curves are given"),
    "grid_accuracy": (f"{_FIT} grid statistic", "the group's curve, or that at the medians"),
    "grid_forgetting_rate": (f"{_CURVE} grid statistic", "-P'/P, at the medians, per lag unit"),
    "variant_tried": ("condition variant analysis curve", "a refit without a score failed"),
    "variant_score": ("condition variant analysis curve", "aic; if hierarchical, evidence"),
    "variant_score_se": ("condition variant analysis curve", "its Monte Carlo error"),
    "contrast": ("curve parameter first second statistic", "first's median minus second's"),
    "contrast_positive": ("curve parameter first second", "probability that it is above 0"),
    "contrast_paired": ("first second", "people who are compared with themselves"),
    "mimicry": ("condition analysis generator curve replication", "pbcm's simulated deviances"),
}
"""Each variable's dimensions and meaning. `statistic` is an estimate and its 95% interval."""


@dataclass
class Findings:
    """Values for places in the results."""

    place: Mapping[str, Any] = field(default_factory=dict)
    """Labels that all entries share, for the dimensions that they have."""
    entries: list[tuple[str, Any, dict[str, Any]]] = field(default_factory=list)

    def at(self, **place: Any) -> "Findings":
        """The same findings, with further shared labels."""
        return Findings({**self.place, **place}, self.entries)

    def put(self, **values: Any) -> None:
        """Each value has an axis for each of its dimensions that has no single label here."""
        self.entries += [(name, value, dict(self.place)) for name, value in values.items()]


def interval(draws: np.ndarray, axis: int = 0) -> np.ndarray:
    """The median and the central 95%, along a new last axis."""
    return np.moveaxis(np.quantile(draws, [0.5, 0.025, 0.975], axis=axis), 0, -1)


def gather(findings: Findings, coordinates: Mapping[str, Sequence[Any]]) -> xr.Dataset:
    """What was not found is NaN, false or empty."""
    indexes = {name: pd.Index(labels) for name, labels in coordinates.items()}
    arrays = {}
    for name, (dimensions, _) in VARIABLES.items():
        empty = "" if name.endswith("status") else False if name.endswith(_FLAGS) else np.nan
        shape = [len(indexes[dimension]) for dimension in dimensions.split()]
        arrays[name] = np.full(shape, empty, object if empty == "" else None)
    for name, value, place in findings.entries:
        labels = {d: place.get(d, indexes[d]) for d in VARIABLES[name][0].split()}
        positions = [indexes[d].get_indexer(np.atleast_1d(x)) for d, x in labels.items()]
        assert all((each >= 0).all() for each in positions), (name, place)
        single = tuple(axis for axis, x in enumerate(labels.values()) if np.ndim(x) == 0)
        shape = [len(each) for axis, each in enumerate(positions) if axis not in single]
        arrays[name][np.ix_(*positions)] = np.expand_dims(np.broadcast_to(value, shape), single)
    return xr.Dataset(
        {
            name: (dimensions.split(), arrays[name], {"long_name": meaning})
            for name, (dimensions, meaning) in VARIABLES.items()
        },
        {name: np.array(labels) for name, labels in coordinates.items()},
    )
