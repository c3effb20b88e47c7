"""What `design` and `plan` found: the gain, its doubts, the search's path and the frontier."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from recovery.report.figures import axes as axis
from recovery.report.figures.sheet import Chart, Sheet
from recovery.report.figures.style import BLUE, GREY, INK, ORANGE, Style, marked
from recovery.report.figures.truths import left_out
from recovery.report.plan_answer import plan_name
from recovery.report.search_parts import guide_of, method_of
from recovery.search.doubts import SHIFT, SPREAD
from recovery.search.estimates import SIDES

_MOST_GENERATORS = 12
_MOST_SCHEDULES = 6
_STYLES: tuple[Style, Style] = {"color": GREY, "marker": "s", "markerfacecolor": "white"}, marked(0)
"""Of the user's design, and of the one found."""
_RIGHT = "right answers"


def _estimate(answer: xr.Dataset, name: str) -> np.ndarray:
    """The value and its limits, along the first axis."""
    return np.array([answer[name + side].values for side in SIDES])


def _pairs(axes: Axes, labels: Sequence[str], values: np.ndarray, target: float) -> None:
    """`values` is (estimate and limits, own and found, labels)."""
    for index, style in enumerate(_STYLES):
        axis.intervals(
            axes, np.arange(len(labels)) + 0.32 * (index - 0.5), *values[:, index], **style
        )
    if target:
        axes.axvline(target, color=INK, linewidth=0.8, linestyle="--", zorder=1)
    axis.row_axis(axes, labels)
    axis.percent_axis(axes.xaxis, min(values.min(), target or 1), max(values.max(), target))


def _target(answer: xr.Dataset) -> tuple[float, str]:
    target = answer.attrs.get("target", 0)
    return target, " The dashed line is the target." * bool(target)


def gain(answer: xr.Dataset, names: Sequence[str]) -> Chart:
    """`names` are those of the user's design and of the one found."""
    labels = answer.judged.values.tolist()[:_MOST_GENERATORS]
    overall = "(the hardest)" if answer.objective == "worst" else "(the mean)"
    each, whole = _estimate(answer, "recovered")[..., : len(labels)], _estimate(answer, "confirmed")
    target, line = _target(answer)

    def draw() -> Sheet:
        rows = [*labels, overall]
        legend = dict(zip(names, _STYLES, strict=True))
        sheet = Sheet(
            2, 0.34 * len(rows), left=axis.label_margin([*rows, "difference"]), legend=legend
        )
        values = np.concatenate([each, whole[..., None]], axis=-1)
        _pairs(sheet.panel(method_of(answer), _RIGHT), rows, values, target)
        axes = sheet.panel(f"{names[1].capitalize()} minus {names[0]}", "percentage points")
        value, low, high = 100 * _estimate(answer, "gain")
        axis.intervals(axes, 0, value, low, high, **marked(0))
        axes.text(value, -0.1, f"{value:+.1f}", ha="center", va="bottom", weight="bold")
        axes.axvline(0, color=INK, linewidth=0.8)
        axis.row_axis(axes, [overall])
        axis.number_axis(axes.xaxis, min(low, -1), max(high, 1))
        return sheet

    return Chart(
        "gain",
        "The gain, on fresh simulations",
        "For each truth, with 95% intervals. The search never saw these experiments, and they were "
        f"given the real analysis.{line}"
        + left_out(len(labels), answer.sizes["judged"], "generators"),
        draw,
    )


def robustness(answer: xr.Dataset, names: Sequence[str]) -> Chart:
    labels, (target, line) = answer.scenario.values.tolist(), _target(answer)

    def draw() -> Sheet:
        legend = dict(zip(names, _STYLES, strict=True))
        sheet = Sheet(1, 0.28 * len(labels), left=axis.label_margin(labels), legend=legend)
        axes = sheet.panel("With other populations", _RIGHT)
        _pairs(axes, labels, _estimate(answer, "doubted").swapaxes(1, 2), target)
        return sheet

    return Chart(
        "robustness",
        "What if the generating values are off?",
        f"One change at a time: a median moves by {SHIFT:g} on its link scale, or all SDs by a "
        f"factor of {SPREAD:g}. By {guide_of(answer)}, with 95% intervals.{line}",
        draw,
    )


def search_path(answer: xr.Dataset) -> Chart:
    steps, lags, trials = (
        answer.generation.values,
        answer.path_lags.values,
        answer.path_trials.values,
    )

    def draw() -> Sheet:
        sheet = Sheet(2, 1.9)
        axes = sheet.panel("Where the lags went", axis.lag_label(answer.lag_unit), "step")
        sizes = 16 * trials / trials.max()
        axes.scatter(lags, steps.repeat(lags.shape[1]), sizes, color=BLUE, linewidth=0)
        axis.lag_axis(axes, lags.ravel(), answer.lag_unit, most=5)
        axis.number_axis(axes.yaxis, 0, max(steps.max(), 4))
        axes = sheet.panel("How well they did", "step", _RIGHT)
        axes.plot(steps, accuracy := answer.path_accuracy.values, markersize=2.5, **marked(0))
        axis.number_axis(axes.xaxis, 0, max(steps.max(), 4))
        axis.percent_axis(axes.yaxis, accuracy.min() - 0.01, accuracy.max() + 0.01)
        return sheet

    return Chart(
        "search",
        "How the search went",
        "Lags that have stopped moving suggest that it has settled. Its own estimates are noisy, "
        "and serve only to steer it: the gain is measured afresh.",
        draw,
    )


def frontier(answer: xr.Dataset) -> Chart:
    every = list(dict.fromkeys([answer.design_schedule.values[1], *answer.size_schedule.values]))
    schedules, (target, line) = every[:_MOST_SCHEDULES], _target(answer)
    found = plan_name(answer)
    chosen: dict[str, Style] = {"yours": _STYLES[0] | {"color": INK, "markersize": 6}}
    chosen[found] = {"color": ORANGE, "marker": "*", "markersize": 11}
    tried: Style = {"markersize": 3.5, "alpha": 0.6, "markeredgewidth": 0, "linestyle": ""}
    dots: dict[str, Style] = {x: marked(index + 2) | tried for index, x in enumerate(schedules)}

    def draw() -> Sheet:
        legend = {name: style | {"linestyle": ""} for name, style in chosen.items()}
        legend |= {"the frontier": {"color": BLUE}} | {f"tried: {x}": dots[x] for x in dots}
        sheet, costs = Sheet(2, 2.2, legend=legend), answer.frontier_cost.values
        bought = sheet.panel("What money buys", "cost", "right answers for the hardest truth")
        sizes = sheet.panel("The sizes tried", "participants", "trials a lag")
        value, low, high = _estimate(answer, "frontier_worst")
        bought.fill_between(costs, low, high, color=BLUE, alpha=0.16, linewidth=0)
        bought.plot(costs, value, color=BLUE)
        for label, style in dots.items():
            own = answer.isel(size=answer.size_schedule.values == label)
            bought.plot(own.size_cost, own.size_worst, **style)
            sizes.plot(own.size_participants, own.size_trials, **style)
        for index, style in enumerate(chosen.values()):
            one = answer.isel(design=index)
            bought.vlines(one.design_cost, one.confirmed_low, one.confirmed_high, style["color"])
            bought.plot(one.design_cost, one.confirmed, zorder=3, **style)
            sizes.plot(one.design_participants, one.design_trials, zorder=3, **style)
        rule: Style = {"color": INK, "linewidth": 0.8, "zorder": 1}
        if target:
            bought.axhline(target, linestyle="--", **rule)
        if answer.budget:
            bought.axvline(answer.budget, linestyle=":", **rule)
        axis.percent_axis(bought.yaxis)
        for each, name, more in (
            (bought.xaxis, "cost", [*costs, *[answer.budget] * bool(answer.budget)]),
            (sizes.xaxis, "participants", []),
            (sizes.yaxis, "trials", []),
        ):
            values = [*answer[f"size_{name}"].values, *answer[f"design_{name}"].values, *more]
            axis.number_axis(each, min(values), max(values), log=True)
        return sheet

    return Chart(
        "frontier",
        "The frontier of cost against accuracy",
        "The line is the most that each cost buys, smoothed over the search"
        + " and by a quick stand-in for the analysis" * bool(answer.stand_in)
        + f", with its 95% band. Yours and {found} are from fresh simulations, with 95% intervals."
        + line
        + " The dotted line is the budget." * bool(answer.budget)
        + left_out(len(schedules), len(every), "schedules"),
        draw,
    )
