"""From a lab's table to tidy counts."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recovery.datafile.furniture import drop_repeated_headers, drop_summaries
from recovery.datafile.labels import parse_labels
from recovery.datafile.layout import NO_COLUMN, Layout
from recovery.datafile.scores import Scores, long_scores, wide_lags, wide_scores
from recovery.datafile.sources import open_table
from recovery.datafile.spelling import quoted
from recovery.datafile.table import Table
from recovery.datafile.where import select_rows
from recovery.errors import InputError

_UNLABELLED = {"participant": "pooled", "condition": "all"}


def read_counts(
    source: str | Path | pd.DataFrame,
    *,
    columns: Mapping[str, str] | None = None,
    wide: Mapping[str, Any] | None = None,
    where: str | None = None,
    sheet: str | int | None = None,
    lag_unit: str | None = None,
) -> pd.DataFrame:
    """Read counts, trials or a wide table as `participant, condition, lag, correct, trials`.

    There is one row for each participant, condition and lag that has trials. Labels come in order
    of first appearance and lags ascend. `attrs["notes"]` lists what was left out or merged.
    Every fault raises InputError. The options are described in docs/data-files.md.
    """
    lag_unit = str(lag_unit) if lag_unit else None
    layout = Layout.from_options(columns, wide)
    table = open_table(source, sheet, layout)
    positions = layout.locate(table)
    lags = wide_lags(table, layout.wide, lag_unit) if layout.wide else {}
    used = [*positions.values(), *lags]

    table = drop_summaries(drop_repeated_headers(table, used), positions)
    if not len(table):
        raise table.fault("there are no data below the header")
    if where:
        table = select_rows(table, str(where), lag_unit)
    if layout.wide:
        scores = wide_scores(table, lags, layout.wide.trials)
    else:
        scores = long_scores(table, positions, lag_unit)
    table = scores.table
    if not len(table):
        raise table.fault(" ".join(["no row has both a lag and a score.", *table.notes]))

    labels = pd.DataFrame({role: _labels(table, positions, role) for role in _UNLABELLED})
    if "participant" not in positions and "participant" not in layout.mapped:
        _confirm_pooled(table, layout, used)
    if layout.wide:
        _refuse_duplicates(table, layout, labels)
    elif "trials" in positions:
        _refuse_duplicates(table, layout, labels.assign(lag=scores.lag[:, 0]))
    counts = _add_up(labels, scores)
    counts.attrs["notes"] = table.notes
    return counts


def _labels(table: Table, positions: Mapping[str, int], role: str) -> pd.Categorical:
    column = table.column(positions[role]) if role in positions else None
    if column is None or (role == "condition" and not any(column.texts)):
        return pd.Categorical.from_codes(np.zeros(len(table), int), [_UNLABELLED[role]])
    return pd.Categorical.from_codes(*pd.factorize(parse_labels(column, role == "participant")))


def _confirm_pooled(table: Table, layout: Layout, used: Collection[int]) -> None:
    """Any other column that varies might be the participants under another name."""
    others = (position for position in range(len(table.headers)) if position not in used)
    if any(len(set(table.column(position).texts)) > 1 for position in others):
        raise layout.missing(table, "participant")
    table.notes.append("There is no participant column, so all rows count as one participant.")


def _refuse_duplicates(table: Table, layout: Layout, keys: pd.DataFrame) -> None:
    """Adding up a cell that was pasted twice, or two people with one id, would go unnoticed."""
    repeats = keys.duplicated().to_numpy()
    if not repeats.any() or layout.mapped.get("participant", "").lower() == NO_COLUMN:
        return
    key = keys.iloc[repeats.argmax()]
    first, second = table.cells.index[(keys == key).all(axis=1).to_numpy()][:2]
    cell = ", ".join(
        f"{role} {f'{value:g}' if role == 'lag' else quoted(value)}" for role, value in key.items()
    )
    raise InputError(
        f"{table.name}, row {second}: {cell} is already in row {first}; "
        "remove one, or name the column that tells them apart with columns.condition=HEADER"
        + ("" if layout.wide else f". If each row is one trial, give columns.trials={NO_COLUMN}")
    )


def _add_up(labels: pd.DataFrame, scores: Scores) -> pd.DataFrame:
    present = ~np.isnan(scores.correct)
    entries = labels.iloc[present.nonzero()[0]].assign(
        lag=scores.lag[present],
        correct=scores.correct[present].astype(np.int64),
        trials=scores.trials[present].astype(np.int64),
    )
    counts = entries.groupby([*_UNLABELLED, "lag"], observed=True).sum().reset_index()
    return counts.astype(dict.fromkeys(_UNLABELLED, str))
