"""How a fit's curves compare, how well they were sampled, and how its conditions differ."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from recovery.inference.verdicts import criteria_of, function_verdict, parameters_of
from recovery.report.figures import axes as axis
from recovery.report.figures.fitted import fitted_curves
from recovery.report.figures.matrices import Matrix, commonest, share_matrices
from recovery.report.figures.sheet import Chart, Sheet
from recovery.report.figures.style import BLUE, FAINT, INK, ORANGE, marked
from recovery.report.figures.truths import left_out
from recovery.report.fit_answer import curve_for_contrasts
from recovery.report.fit_words import counting_criteria
from recovery.report.words import criterion_name, listing, method_name


def weights(one: xr.Dataset) -> Iterator[Chart]:
    kept = commonest(one.weight.values)
    if np.count_nonzero(one.weight.notnull().any(["analysis", "criterion"])) < 2:
        return
    methods = [(analysis, x) for analysis, names in criteria_of(one).items() for x in names]
    values, selected = (
        np.array(
            [x.sel(analysis=analysis, criterion=name).values[kept] for analysis, name in methods]
        )
        for x in (one.weight, one.selected)
    )
    matrices: dict[str, Matrix] = {
        "Weights": (values, selected > 0, [method_name(*x) for x in methods])
    }
    counting = listing(map(criterion_name, counting_criteria(one)))
    yield Chart(
        "weights",
        "How each criterion weighs the curves",
        "Each row shares out 100%, in proportion to exp(-score / 2)"
        + f", or to the score for {counting}" * bool(counting)
        + ". The winner is bold, and a dash marks a comparison without an answer. The weights "
        "take no account of overdispersion or Monte Carlo error."
        + left_out(len(kept), one.sizes["curve"], "curves"),
        lambda: share_matrices(matrices, one.curve.values[kept].tolist(), "curve"),
    )


def likelihood_ratios(one: xr.Dataset) -> Iterator[Chart]:
    verdict = function_verdict(one)
    if verdict is None or verdict.analysis != "hierarchical" or verdict.runner_up is None:
        return
    winner = verdict.winners[0]
    rivals = [name for name in fitted_curves(one, "hierarchical") if name != winner]
    leads = one.likelihood_ratio.sel(curve=rivals, rival=winner)

    def draw() -> Sheet:
        sheet = Sheet(1, 0.35 * len(rivals) + 0.15, left=axis.label_margin(rivals))
        axes, rows = sheet.panel(f"Against {winner}", "how much worse it fits"), range(len(rivals))
        low, lower, median, upper, high = leads.sel(percentile=[2.5, 25, 50, 75, 97.5]).values.T
        axes.hlines(rows, lower, upper, color=BLUE, linewidth=4)
        axis.intervals(axes, rows, median, low, high, markerfacecolor="white", ms=6, **marked(0))
        axes.axvline(0, color=INK, linewidth=0.8, zorder=1)
        axis.number_axis(axes.xaxis, min(low.min(), 0), max(high.max(), 0))
        axis.row_axis(axes, rivals)
        return sheet

    yield Chart(
        "likelihood-ratios",
        "Posterior likelihood ratios",
        f"Each curve's deviance minus that of {winner}, over independent posterior draws; bars "
        f"hold 50% and 95%. Right of the line, {winner} fits better. This compares fit alone, "
        "with no penalty for flexibility.",
        draw,
    )


def diagnostics(one: xr.Dataset) -> Iterator[Chart]:
    sampled = one[["r_hat", "effective_samples"]].sel(curve=one.iterations.notnull().values)
    if not (names := sampled.curve.values.tolist()):
        return
    # Imported here, so that other fits' pages do not wait for NumPyro to load.
    from recovery.fitting.hierarchical.nuts_run import FULL

    def draw() -> Sheet:
        sheet = Sheet(2, 0.24 * len(names) + 0.1, left=axis.label_margin(names))
        for title, name, start, limit in (
            ("Worst R-hat", "r_hat", 1, FULL.most_r_hat),
            ("Fewest effective samples", "effective_samples", 0, FULL.least_effective_samples),
        ):
            axes, values, rows = sheet.panel(title), sampled[name].values, np.arange(len(names))
            low_is_good = name == "r_hat"
            good = values < limit if low_is_good else values > limit
            ends = [start, limit + (limit - start) / 2, *values[np.isfinite(values)]]
            axis.number_axis(axes.xaxis, min(ends), max(ends))
            axes.axvspan(limit, axes.get_xlim()[low_is_good], color=FAINT, linewidth=0)
            axes.plot(values[good], rows[good], "o", color=BLUE)
            axes.plot(values[~good], rows[~good], "X", color=ORANGE, markersize=7)
            axis.row_axis(axes, names)
        return sheet

    yield Chart(
        "diagnostics",
        "Did the sampler converge?",
        "Over the deviance and the population's means. A fit in the grey zone has failed: R-hat "
        f"must be under {FULL.most_r_hat}, with over {FULL.least_effective_samples} effective "
        "samples.",
        draw,
    )


def conditions(results: xr.Dataset) -> Iterator[Chart]:
    """The population's medians in each condition, under the curve that is best over all."""
    if results.contrast_positive.isnull().all():
        return
    fits = results.sel(analysis="hierarchical")
    curve, labels = curve_for_contrasts(results), results.condition.values.tolist()
    names = parameters_of(results)[curve]

    def draw() -> Sheet:
        sheet = Sheet(
            len(names), 0.22 * len(labels) + 0.15, columns=2, left=axis.label_margin(labels)
        )
        for name in names:
            axes = sheet.panel(f"{curve}: {name}", "population median")
            values = fits.estimate.sel(curve=curve, parameter=name).values.T
            axis.intervals(axes, range(len(labels)), *values, **marked(0))
            log = bool(np.nanmax(values) > 1)
            axis.number_axis(axes.xaxis, np.nanmin(values), np.nanmax(values), log)
            axis.row_axis(axes, labels)
        return sheet

    caption = "With 95% credible intervals. contrasts.csv has the differences, under every curve."
    yield Chart("conditions", "The conditions side by side", caption, draw)
