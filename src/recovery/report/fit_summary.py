"""What `fit` prints: first what it read, then the tables and the answers."""

import itertools
from collections.abc import Iterator

import numpy as np
import xarray as xr
from rich.console import RenderableType

from recovery.inference.checklist import checklist
from recovery.inference.settings import Request
from recovery.inference.variants import NO_ASYMPTOTE, refit_criterion
from recovery.inference.verdicts import criteria_of, function_verdict, parameters_of, study_files
from recovery.report.fit_answer import MOST_CONTRASTS, answer, contrasts
from recovery.report.fit_words import counting_criteria
from recovery.report.terminal import printable, table
from recovery.report.words import listing

Blocks = Iterator[RenderableType]


def _span(first: float, last: float) -> str:
    return f"{first:g}" if first == last else f"{first:g}-{last:g}"


def data_summary(request: Request) -> Blocks:
    counts, unit = request.counts, request.options.lag_unit
    yield printable(
        f"Read {request.source}: participants {counts.participant.nunique():,}, trials "
        f"{counts.trials.sum():,}, time_scale {request.conditions[0].task.time_scale:g}."
    )
    for note in counts.attrs["notes"]:
        yield printable(f"note: {note}")
    rows = [
        [
            condition.label,
            f"{condition.task.guess:g}",
            _span(cells.lag.min(), cells.lag.max()),
            f"{cells.person.nunique():,}",
            f"{cells.trials.sum():,}",
            f"{cells.correct.sum() / cells.trials.sum():.1%}",
        ]
        for condition in request.conditions
        for _, cells in condition.cells.groupby("bin")
    ]
    yield ""
    yield table(["condition", "guess", f"lag ({unit})", "people", "trials", "accuracy"], rows, 1)
    yield ""


def fit_summary(results: xr.Dataset) -> Blocks:
    several = results.sizes["condition"] > 1
    conditions = [results.sel(condition=label) for label in results.condition.values]
    for one in conditions:
        if several:
            yield printable(f"=== {one.condition.item()} ===")
        for section in (
            score_blocks,
            estimate_blocks,
            _predictions,
            _pairs,
            sensitivity_blocks,
            checklist_blocks,
        ):
            for block in section(one):
                yield block
                yield ""
    for one in conditions:
        yield printable(f"Answer for '{one.condition.item()}'" if several else "Answer")
        said = answer(one)
        for sentence in (said.function, said.fate, *said.trust, *said.limitations):
            yield printable(f"- {sentence}")
        yield ""
    if differences := contrasts(results):
        yield "Between conditions (contrasts.csv has every curve and pair)"
        yield from (printable(f"- {sentence}") for sentence in differences[:MOST_CONTRASTS])
        yield ""
    if files := study_files(results):
        yield printable(
            f"`recovery run` on {files[0]} says how often this design would find the true curve."
        )


def score_blocks(one: xr.Dataset) -> Blocks:
    def cell(score: float, error: float, weight: float, selected: float) -> str:
        if np.isnan(score):
            return "-"
        noise = f" +/-{error:.1f}" if error >= 0.05 else ""
        return (
            f"{'*' * bool(selected)}{score:.{1 if abs(score) >= 1 else 2}f}{noise} ({weight:.2f})"
        )

    if one.score.isnull().all():
        return
    values = one[["score", "score_se", "weight", "selected"]].to_array()
    rows = [
        [
            analysis,
            name,
            *(cell(*x) for x in values.sel(analysis=analysis, criterion=name).values.T),
        ]
        for analysis, names in criteria_of(one).items()
        for name in names
    ]
    but = f", but for {listing(counting)}" if (counting := counting_criteria(one)) else ""
    yield f"Scores +/- Monte Carlo errors (weights); * is best. Lower wins{but}."
    yield table(["analysis", "criterion", *one.curve.values], rows, labels=2)


def _interval(values: xr.DataArray, at_bound: bool = False) -> str:
    estimate, low, high = values.values
    mark = " at bound" * at_bound
    return "-" if np.isnan(estimate) else f"{estimate:.3g}{mark} ({low:.3g} to {high:.3g})"


def estimate_blocks(one: xr.Dataset) -> Blocks:
    titles = {"group": "group fit", "hierarchical": "population median"}
    analyses = [name for name in titles if name in one.analysis]
    if one.estimate.isnull().all():
        return
    with_sd, rows = bool(one.population_sd.notnull().any()), []
    for curve, names in parameters_of(one).items():
        for name in names:
            fit = one[["estimate", "at_bound", "population_sd"]].sel(curve=curve, parameter=name)
            each = (fit.sel(analysis=analysis) for analysis in analyses)
            row = [curve, name, *(_interval(x.estimate, x.at_bound.item()) for x in each)]
            rows.append(row + [_interval(fit.population_sd)] * with_sd)
    yield "Estimates, with 95% intervals:"
    yield table(
        ["curve", "parameter", *map(titles.get, analyses), *["SD, link scale"] * with_sd], rows, 2
    )
    sampled = one[["r_hat", "effective_samples", "divergences", "iterations", "p_d", "p_v"]]
    if rows := [
        [curve, f"{r_hat:.3f}", *(f"{x:,.0f}" for x in counts), f"{p_d:.1f}", f"{p_v:.1f}"]
        for curve, (r_hat, *counts, p_d, p_v) in sampled.reset_coords(drop=True)
        .to_pandas()
        .dropna(how="all")
        .iterrows()
    ]:
        yield table(
            ["NUTS", "R-hat", "effective samples", "divergences", "iterations", "pD", "pV"], rows, 1
        )


def _predictions(one: xr.Dataset) -> Blocks:
    if one.free_accuracy.isnull().all() and one.bin_predicted.isnull().all():
        return
    rows = []
    for index in one.bin.values[one.bin_trials.notnull()]:
        at = one.sel(bin=index)
        marks = np.where(abs(at.bin_predictive_p - 0.5) > 0.475, "!", "")
        predicted = zip(marks, at.bin_predicted.sel(statistic="estimate").values, strict=True)
        rows.append(
            [
                _span(*at.bin_lag.values[1:]),
                _interval(at.free_accuracy),
                _number(at.free_at_chance.item()),
                _number((at.bin_correct / at.bin_trials).item()),
                *(f"{mark}{_number(value)}" for mark, value in predicted),
            ]
        )
    yield "Accuracy by lag, and each curve's prediction; ! where the data are outside its 95%:"
    yield table(
        ["lag", "median person, no curve", "P(at chance)", "pooled", *one.curve.values], rows, 1
    )


def _number(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.3f}"


def _pairs(one: xr.Dataset) -> Blocks:
    rows = []
    for first, second in itertools.combinations(one.curve.values, 2):
        pair, ahead = one.sel(curve=first, rival=second), one.wins.sel(curve=second, rival=first)
        wins = "-" if ahead.isnull() else f"{pair.wins.item():g} : {ahead.item():g}"
        rows.append([f"{first} : {second}", wins, _number(pair.fits_better.item())])
    if any(row[1:] != ["-", "-"] for row in rows):
        yield table(["pair", "people, by AIC", "P(first has the higher likelihood)"], rows, 1)


def sensitivity_blocks(one: xr.Dataset) -> Blocks:
    if (verdict := function_verdict(one)) is None:
        return
    refits = one.sel(analysis=verdict.analysis)
    scores = refits.variant_score.sel(variant=refits.variant_tried.any("curve")).to_pandas()
    scores = scores.drop(NO_ASYMPTOTE, errors="ignore")
    if len(scores) > 1 and len(scores.columns) > 1:
        used = refit_criterion(verdict.analysis)
        rows = [
            [name, *("-" if np.isnan(x) else f"{x:.1f}" for x in row - row.min())]
            for name, row in scores.iterrows()
        ]
        yield f"How far each curve is behind the best, by {verdict.analysis} {used}:"
        yield table(["refit", *scores.columns], rows, labels=1)


def checklist_blocks(one: xr.Dataset) -> Blocks:
    rows = [[check.demand, check.found, "yes" if check.met else "no"] for check in checklist(one)]
    yield table(["Rubin's checklist", "found", "met"], rows, labels=3)
