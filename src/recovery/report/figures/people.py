"""Each participant's data and curves, as small multiples.

A tile of them is one matplotlib panel with a few long lines: a panel each would take too long.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.scale import SymmetricalLogTransform

from recovery.inference.verdicts import own_cells
from recovery.report.figures.fitted import fitted_curves
from recovery.report.figures.sheet import Chart, Sheet
from recovery.report.figures.style import FAINT, GREY, INK, Style, dashed, plain
from recovery.report.words import duration

_FIRST, _LATER = 24, 120
"""People in the figure that is open, and in each folded one."""
_ACROSS = 3
_WIDTH, _HEIGHT = 0.86, 0.76
"""Of a person's plot, as shares of their place."""
_MOST_CURVES = 4


def _by_person(one: xr.Dataset, predicted: dict[str, np.ndarray]) -> pd.DataFrame:
    """A row for each person and bin of lags, with `x` from 0 to 1, `correct` and each curve."""
    own = own_cells(one)
    lag, trials = one.cell_lag.values[own], one.cell_trials.values[own]
    first, last = lag[lag > 0].min(), lag.max()
    x = SymmetricalLogTransform(10, first, 0.2 * np.log10(last / first) + 0.1).transform(lag)
    values = {
        "x": (x - x.min()) / (np.ptp(x) or 1),
        "correct": one.cell_correct.values[own] / trials,
    }
    values |= {f"by {name}": each[own] for name, each in predicted.items()}
    starts = one.bin_lag.values[one.bin_trials.notnull().values, 1]
    keys = [
        pd.factorize(one.cell_participant.values[own])[0],
        np.searchsorted(starts, lag, "right"),
    ]
    weighted = pd.DataFrame(values).mul(trials, axis=0).groupby(keys).sum(min_count=1)
    return weighted.div(pd.Series(trials).groupby(keys).sum(), axis=0)


def _draw(
    table: pd.DataFrame, names: np.ndarray, people: range, curves: dict[str, int], guess: float
) -> Sheet:
    across = 1 if len(people) <= 2 else 2 if len(people) <= 16 else _ACROSS
    rows = math.ceil(len(people) / 2 / across)
    starts = people[:: rows * across]
    legend = {name: dashed(index) for name, index in curves.items()}
    height = rows * {1: 2.0, 2: 1.15, _ACROSS: 0.9}[across]
    sheet = Sheet(len(starts), height, left=0.42, bottom=0.05, top=0.02, legend=legend)
    for start in starts:
        here = np.arange(start, min(start + rows * across, people.stop))
        axes, part = sheet.panel(), table.loc[here[0] : here[-1]]
        person = part.index.get_level_values(0).to_numpy() - start
        x, floor = person % across + _WIDTH * part.x.to_numpy(), rows - 1 - person // across
        breaks = np.flatnonzero(np.diff(person)) + 1
        for name, index in curves.items():
            y = floor + _HEIGHT * part[f"by {name}"].to_numpy()
            axes.plot(*np.insert([x, y], breaks, np.nan, axis=1), linewidth=1, **dashed(index))
        axes.plot(
            x, floor + _HEIGHT * part.correct.to_numpy(), "o", color=INK, markersize=2.6, mew=0
        )
        lefts, floors = (here - start) % across, rows - 1 - (here - start) // across
        for level, style in ((0, FAINT), (1, FAINT), *[(guess, GREY)] * bool(guess)):
            ends = np.add.outer(lefts, [0, _WIDTH, np.nan]).ravel()
            line: Style = {
                "color": style,
                "linewidth": 0.7,
                "linestyle": ":" if style == GREY else "-",
            }
            axes.plot(ends, floors.repeat(3) + _HEIGHT * level, zorder=1, **line)
        for name, left, low in zip(names[here], lefts, floors, strict=True):
            axes.text(
                float(left), low + _HEIGHT + 0.02, plain(name, 42 // across), size=8, va="bottom"
            )
        for level in (0, 1):
            place = -0.06, float(rows - 1 + _HEIGHT * level)
            axes.text(*place, f"{level:.0%}", size=8, color=GREY, ha="right", va="center")
        axes.set(xlim=(-0.04, across - 0.08), ylim=(-0.05, rows))
        axes.set_axis_off()
    return sheet


def people_charts(one: xr.Dataset, most: int) -> Iterator[Chart]:
    """For up to `most` people, in the order of the file."""
    own = own_cells(one)
    names, lags = pd.unique(one.cell_participant.values[own]), one.cell_lag.values[own]
    if len(lags) == len(names) or not lags.any():
        return
    if curves := fitted_curves(one, "hierarchical"):
        predicted, source = one.cell_predicted.isel(statistic=0), "the hierarchical fits' means"
    else:
        curves = fitted_curves(one, "individual")
        predicted, source = one.cell_individual, "each person's own best fits"
    curves = dict(list(curves.items())[:_MOST_CURVES])
    table = _by_person(one, {name: predicted.sel(curve=name).values for name in curves})
    first, last = (duration(x, one.attrs["lag_unit"]) for x in (lags.min(), lags.max()))
    caption = (
        f"Accuracy from 0% to 100%, against lags from {first} to {last} on a log scale."
        + f" Lines join {source} at that person's lags." * bool(curves)
        + " The dotted line is chance." * bool(one.guess.item())
    )
    shown = min(most, len(names))
    edges = [0, *range(_FIRST, shown, _LATER), shown]
    for number, people in enumerate(map(range, edges, edges[1:]), 1):
        whole = len(people) == len(names)
        more = f" estimates.csv has all {len(names):,}." * (people.stop == shown < len(names))
        yield Chart(
            "people" if whole else f"people-{number}",
            "Each participant"
            if whole
            else f"Participants {people[0] + 1} to {people.stop} of {len(names):,}",
            caption + more,
            partial(_draw, table, names, people, curves, one.guess.item()),
            folded=number > 1,
        )
