"""Accuracies and their differences, with 95% intervals, as labelled arrays."""

from typing import Any

import numpy as np
import xarray as xr

from recovery.aggregate.intervals import mean_of_shares, wilson
from recovery.search.question import Outcomes, Question

Estimate = tuple[np.ndarray, ...]
"""A value, and the limits of its interval."""
SIDES = ("", "_low", "_high")
"""What ends the names of those three, where they are stored."""
COMPARED = ("own", "found")


def objective_of(shares: np.ndarray, count: Any, objective: str) -> Estimate:
    """From the share of right answers for each generator, along the last axis."""
    if objective != "worst":
        return mean_of_shares(shares, count, axis=-1)
    return tuple(each.min(axis=-1) for each in (shares, *wilson(shares, count)))


def difference(first: Estimate, second: Estimate) -> Estimate:
    """Of independent estimates, by Newcombe's (1998) method."""
    value = first[0] - second[0]
    below = np.hypot(first[0] - first[1], second[2] - second[0])
    return value, value - below, value + np.hypot(first[2] - first[0], second[0] - second[1])


def labelled(name: str, dimensions: tuple[str, ...], estimate: Estimate) -> dict[str, Any]:
    return {name + side: (dimensions, x) for side, x in zip(SIDES, estimate, strict=True)}


def comparison(question: Question, own: Outcomes, found: Outcomes) -> xr.Dataset:
    """The confirmation of a search: the real analysis of both designs, on fresh simulations."""
    shares = np.array([each.wins.mean(axis=1) for each in (own, found)])
    counts = np.array([[each.wins.shape[1]] for each in (own, found)])
    objective = objective_of(shares, counts, question.objective)
    before, after = zip(*objective, strict=True)
    # The very same experiment is simulated once, so it cannot differ from itself.
    same = np.array_equal(own.margin, found.margin, equal_nan=True)
    gain = tuple(x * (not same) for x in difference(after, before))
    failed = [np.isnan(each.margin).sum(axis=1) for each in (own, found)]
    return xr.Dataset(
        labelled("confirmed", ("design",), objective)
        | labelled("recovered", ("design", "judged"), (shares, *wilson(shares, counts)))
        | labelled("gain", (), gain)
        | {"confirmations": ("design", counts[:, 0]), "unanswered": (("design", "judged"), failed)},
        {"design": list(COMPARED), "judged": list(question.labels)},
        {
            "asked_analysis": question.analysis,
            "asked_criterion": question.criterion,
            "objective": question.objective,
            "asked_decisive": question.decisive or 0.0,
        },
    )


def robustness(question: Question, wins: dict[str, np.ndarray]) -> xr.Dataset:
    """From each scenario's wins, (own and found, generators, replications)."""
    stacked = np.array(list(wins.values()))
    estimate = objective_of(stacked.mean(axis=-1), stacked.shape[-1], question.objective)
    return xr.Dataset(
        labelled("doubted", ("scenario", "design"), estimate),
        {"scenario": list(wins), "design": list(COMPARED)},
    )
