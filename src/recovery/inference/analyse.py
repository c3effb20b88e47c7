"""All the fits of a request, shared out among workers and gathered into labelled results."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from recovery.curves import Curve
from recovery.inference import comparison, contrasts, mimicry
from recovery.inference.condition import GRID_LAGS, Condition
from recovery.inference.layout import STATISTICS, Findings, gather
from recovery.inference.maximum_likelihood import TOO_FEW_LAGS, Fitted, fit_by_likelihood
from recovery.inference.settings import Options, Request
from recovery.inference.variants import VARIANTS, Job, has_asymptote
from recovery.sweep.folder import FORMAT_VERSION, versions

Key = tuple[str, str, Curve | None]
"""A condition, an analysis or other kind of work, and a curve."""


class Work(NamedTuple):
    key: Key
    cost: float
    """Rough, for showing progress."""
    function: Callable[[], Any]


def do(work: Work) -> Any:
    return work.function()


# NumPyro and ArviZ are imported inside these, so that only workers wait for them to load.
def _sample(job: Job) -> Fitted:
    from recovery.inference.hierarchical import fit_by_sampling

    return fit_by_sampling(job)


def _curve_free(condition: Condition, options: Options) -> Findings:
    from recovery.inference.curve_free import fit_without_curve

    return fit_without_curve(condition, options)


def plan(request: Request) -> list[Work]:
    """The longest first, so that the workers finish together."""
    options, works = request.options, []
    for condition in request.conditions:
        if "hierarchical" in options.criteria:
            free = partial(_curve_free, condition, options)
            works.append(Work((condition.label, "curve-free", None), 1.5, free))
        for analysis in options.criteria:
            function, cost = (_sample, 8) if analysis == "hierarchical" else (fit_by_likelihood, 1)
            for curve in condition.fittable(options.candidates):
                job = Job(analysis, condition, curve, options)
                # Curves without an asymptote have long ridges, and take longest.
                extra = 0.01 * (len(curve) - has_asymptote(curve)) + 0.1 * (
                    analysis == "individual"
                )
                works.append(
                    Work((condition.label, analysis, curve), cost + extra, partial(function, job))
                )
    return sorted(works, key=lambda work: -work.cost)


def _fitted(
    request: Request, done: dict[Key, Any]
) -> Iterator[tuple[Condition, str, dict[Curve, Fitted]]]:
    for condition in request.conditions:
        if curves := condition.fittable(request.options.candidates):
            for analysis in request.options.criteria:
                yield condition, analysis, {c: done[condition.label, analysis, c] for c in curves}


def plan_mimicry(request: Request, done: dict[Key, Any]) -> list[Work]:
    """The simulations for `pbcm`, which start from the fits."""
    works = []
    for condition, analysis, fitted in _fitted(request, done):
        fits = comparison.as_fits(fitted)
        if "pbcm" in request.options.criteria[analysis] and fits and fits.answered[0]:
            for curve, each in fitted.items():
                job = Job(analysis, condition, curve, request.options)
                key = condition.label, f"{analysis} pbcm", curve
                cost = 10 if analysis == "hierarchical" else 1
                works.append(Work(key, cost, partial(mimicry.simulate_from, job, each.draws)))
    return works


def conclude(request: Request, done: dict[Key, Any]) -> xr.Dataset:
    options, found = request.options, Findings()
    for condition in request.conditions:
        _describe(condition, options, found.at(**condition.place))
        if free := done.get((condition.label, "curve-free", None)):
            found.entries += free.entries
    for condition, analysis, fitted in _fitted(request, done):
        found.entries += [entry for each in fitted.values() for entry in each.findings.entries]
        names = [curve.name for curve in fitted]
        here = found.at(condition=condition.label, analysis=analysis, curve=names)
        comparison.compare_curves(analysis, options.criteria[analysis], fitted, here)
        simulated = [done.get((condition.label, f"{analysis} pbcm", curve)) for curve in fitted]
        if simulated[0] is not None:
            mimicry.put_calibrated(analysis, fitted, np.array(simulated), here)
    for curve in options.candidates:
        medians = {
            condition.label: fit.medians
            for condition in request.conditions
            if (fit := done.get((condition.label, "hierarchical", curve))) and fit.medians
        }
        contrasts.compare_conditions(curve, medians, found)
    results = gather(found, _coordinates(request))
    cells = {f"cell_{name}": ("cell", column.to_numpy()) for name, column in request.counts.items()}
    return results.assign(cells).assign_attrs(_attributes(request))


def _describe(condition: Condition, options: Options, found: Findings) -> None:
    cells = condition.cells
    bins = cells.assign(exposure=cells.lag * cells.trials).groupby("bin")
    first, last = bins.lag.min(), bins.lag.max()
    found.put(
        guess=condition.task.guess,
        participants=len(condition.people),
        lags=len(condition.lags),
        bin_lag=np.array(
            [(bins.exposure.sum() / bins.trials.sum()).clip(first, last), first, last]
        ).T,
        bin_participants=bins.person.nunique(),
        bin_correct=bins.correct.sum(),
        bin_trials=bins.trials.sum(),
    )
    if fittable := condition.fittable(options.candidates):
        found.put(grid_lag=condition.grid)
    for curve in options.candidates:
        if curve not in fittable:
            found.at(curve=curve.name).put(status=TOO_FEW_LAGS)


def _coordinates(request: Request) -> dict[str, Any]:
    options, labels = request.options, [condition.label for condition in request.conditions]
    curves = [curve.name for curve in options.candidates]
    parameters = list(
        dict.fromkeys(name for curve in options.candidates for name in curve.parameters)
    )
    criteria = list(dict.fromkeys(name for names in options.criteria.values() for name in names))
    return {
        **dict.fromkeys(["condition", "first", "second"], labels),
        **dict.fromkeys(["curve", "rival", "generator"], curves),
        **dict.fromkeys(["parameter", "other_parameter"], parameters),
        "analysis": list(options.criteria),
        "criterion": criteria,
        "participant": list(request.counts.participant.unique()),
        "statistic": STATISTICS,
        "variant": VARIANTS,
        "percentile": comparison.PERCENTILES,
        "cell": request.counts.index,
        "bin": range(max(condition.cells.bin.max() for condition in request.conditions) + 1),
        "grid": range(GRID_LAGS),
        "replication": range(mimicry.REPLICATIONS["group"] if "pbcm" in criteria else 1),
    }


def _attributes(request: Request) -> dict[str, Any]:
    options = request.options
    listed = {
        "versions": versions(),
        "settings": request.settings.model_dump(exclude={"output", "workers"}, exclude_none=True),
        "criteria": options.criteria,
        "priors": options.priors.describe(),
        "parameters": {curve.name: list(curve.parameters) for curve in options.candidates},
        "notes": request.counts.attrs["notes"],
    }
    return {
        "format_version": FORMAT_VERSION,
        "command": "fit",
        "name": request.name,
        "source": request.source.encode(errors="replace").decode(),
        "lag_unit": options.lag_unit,
        "time_scale": request.conditions[0].task.time_scale,
        "margin": options.margin,
        "decisive": options.decisive,
    } | {name: json.dumps(value, default=str) for name, value in listed.items()}
