"""What `plan` prints."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
import xarray as xr
from rich.console import RenderableType

from recovery.report.plan_answer import money, plan_answer, plan_name
from recovery.report.plan_tables import frontier_table
from recovery.report.search_parts import confirmation_table, doubt_rows, guide_of
from recovery.report.terminal import printable, table
from recovery.report.words import percent

_LEVELS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def frontier_rows(frontier: pd.DataFrame) -> list[list[str]]:
    return [
        [schedule, f"{people:,}", f"{trials:,}", money(cost), percent(*worst)]
        for schedule, people, trials, cost, *worst in frontier.itertuples(index=False)
    ]


def plan_summary(answer: xr.Dataset) -> Iterator[RenderableType]:
    frontier = frontier_table(answer)
    reached = np.maximum.accumulate(frontier.worst.to_numpy())
    picked = np.unique(np.searchsorted(reached, _LEVELS).clip(0, len(frontier) - 1))
    rows = frontier_rows(frontier.iloc[picked])
    source = ", by a quick stand-in for the analysis" * answer.stand_in
    yield f"What money buys for the hardest generator, smoothed over the search{source}:\n"
    yield table(["schedule", "participants", "trials", "cost", "right answers"], rows, labels=1)
    yield ""
    header = ["yours", plan_name(answer)]
    yield from confirmation_table(answer, header)
    rows = doubt_rows(answer)
    if answer.verdict == "reached":
        header.append("participants needed")
        for row, needed in zip(rows, answer.doubted_participants.values, strict=True):
            row.append("none found" if math.isnan(needed) else f"about {needed:.0f}")
    yield f"With populations that are somewhat off, by {guide_of(answer)}:\n"
    yield table(["populations", *header], rows, labels=1)
    yield ""
    yield from map(printable, plan_answer(answer))
