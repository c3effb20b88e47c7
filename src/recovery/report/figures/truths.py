"""The generating curves, and the lags at which schedules test them."""

from collections.abc import Mapping

import numpy as np

from recovery.report.figures import axes as axis
from recovery.report.figures.sheet import Chart, Sheet
from recovery.report.figures.style import FAINT, GREY, INK, Style, colour, dashed, marked
from recovery.schedule import lag_grid
from recovery.study import Study

MOST_GENERATORS = 8
_MOST_SCHEDULES = 12
_PEOPLE, _LAGS = 1024, 48

Timetable = tuple[np.ndarray, ...]
"""Lags, and the trials at each."""


def left_out(shown: int, total: int, what: str) -> str:
    """The end of a caption, where a figure has no room for everything."""
    return f" Shown are {shown:,} of the {total:,} {what}." if shown < total else ""


def _quantiles(study: Study, label: str, lags: np.ndarray) -> np.ndarray:
    """Of people's accuracy, each from a population of their own, so that doubt is included."""
    generator, rng = study.generators[label], np.random.default_rng(0)
    shared, own = generator.noise_sizes
    noise = rng.standard_normal((_PEOPLE, shared)), rng.standard_normal((_PEOPLE, 1, own))
    retention = generator.draw(*noise, lags[None], study.task).retention[:, 0]
    return study.task.probability(np.quantile(retention, [0.05, 0.25, 0.5, 0.75, 0.95], axis=0))


def truths(study: Study, schedule: str) -> Chart:
    labels = list(study.generators)[:MOST_GENERATORS]
    every = np.concatenate([each.lags for each in study.schedules.values()])
    tested = np.array(study.schedules[schedule].lags)

    def draw() -> Sheet:
        lags = lag_grid(every, _LAGS)
        bands = [_quantiles(study, label, lags) for label in labels]
        together = len(labels) > 1
        legend = {label: dashed(index) for index, label in enumerate(labels)}
        sheet = Sheet(len(labels) + together, legend=legend if together else None)
        for title in [*["The medians together"] * together, *labels]:
            axes = sheet.panel(title, axis.lag_label(study.lag_unit), "correct")
            own = len(sheet.figure.axes) - 1 - together
            for index, band in enumerate(bands):
                if own in (index, -1):
                    axes.plot(lags, band[2], **dashed(index))
                for edge in (0, 1) if own == index else ():
                    fill: Style = {"color": colour(index), "alpha": 0.16, "linewidth": 0}
                    axes.fill_between(lags, band[edge], band[-1 - edge], **fill)
            if study.task.guess:
                axes.axhline(study.task.guess, color=GREY, linewidth=0.8, linestyle=":")
            axes.plot(tested, 0 * tested, "^", color=INK, markersize=3.5, markeredgewidth=0)
            axis.lag_axis(axes, every, study.lag_unit)
            axis.percent_axis(axes.yaxis)
        return sheet

    return Chart(
        "generators",
        "The possible truths",
        "Each line is the median person's chance of a correct answer, and the bands hold 50% and "
        "90% of people, any doubt about the medians included. Triangles mark the lags of schedule "
        f"'{schedule}'{', and the dotted line is chance' * bool(study.task.guess)}."
        + left_out(len(labels), len(study.generators), "generators"),
        draw,
    )


def timetables(study: Study, trials: int) -> dict[str, Timetable]:
    return {
        label: (np.array(schedule.lags), schedule.trials_at_lags(trials))
        for label, schedule in study.schedules.items()
    }


def schedules(study: Study, timetables: Mapping[str, Timetable], chosen: str) -> Chart:
    kept = {chosen, *list(timetables)[: _MOST_SCHEDULES - 1]}
    labels = [label for label in timetables if label in kept]

    def draw() -> Sheet:
        sheet = Sheet(1, 0.36 * len(labels) + 0.1, left=axis.label_margin(labels))
        axes = sheet.panel("When people are tested", axis.lag_label(study.lag_unit))
        largest = max(timetables[label][1].max() for label in labels)
        for row, label in enumerate(labels):
            lags, trials = timetables[label]
            axes.axhline(row, color=FAINT, linewidth=0.8, zorder=0)
            style = marked(0) if label == chosen else {"color": GREY}
            sizes = 70 * trials / largest
            axes.scatter(lags, [row] * len(lags), sizes, edgecolor="white", lw=0.6, **style)
        every = np.concatenate([timetables[label][0] for label in labels])
        axis.lag_axis(axes, every, study.lag_unit, most=5)
        limits = axes.get_xlim()
        for session in study.sessions:
            axes.axvspan(*np.clip(session.window, *limits), color=FAINT, alpha=0.6, lw=0, zorder=0)
        axis.row_axis(axes, labels)
        return sheet

    return Chart(
        "schedules",
        "The schedules",
        "A dot for each lag, with an area in proportion to its trials."
        + " Testing is possible in the shaded windows." * bool(study.sessions)
        + left_out(len(labels), len(timetables), "schedules"),
        draw,
    )
