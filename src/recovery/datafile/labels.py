"""The names of participants and conditions."""

import re
from collections import Counter, defaultdict

import numpy as np

from recovery.datafile.spelling import label_key, label_text, quoted
from recovery.datafile.table import Column
from recovery.plurals import counted

_SPREADSHEET_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]")
# What programs write for a missing value. NA may be initials, and Nan a name.
_NO_ID = re.compile(r"NaN|nan|NAN|<NA>|\.|(?i:n/a|null|none)")


def parse_labels(column: Column, people: bool) -> np.ndarray:
    """The column's labels, each in its most frequent spelling. NA is a label like any other."""
    column.refuse(
        column.map(lambda text: not text or bool(_SPREADSHEET_ERROR.fullmatch(text)), bool),
        "no label; fill it in on every row (merged cells fill only their first), or delete the row",
    )
    if people:
        # All rows that lack an id would be added up as one more participant.
        column.refuse(
            column.map(lambda text: bool(_NO_ID.fullmatch(text)), bool),
            "{} is no id; fill it in, or delete the row",
        )
        if "NA" in column.texts:
            column.table.notes.append(
                f"Read 'NA' in column '{column.header}' as a participant's id."
            )
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, rows in zip(column.texts, np.bincount(column.codes), strict=True):
        spellings[label_key(text)][label_text(text)] += rows
    usual = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}
    slips = [(text, usual[key]) for key in usual for text in spellings[key] if text != usual[key]]
    if slips:
        column.table.notes.append(
            f"Merged {counted(len(slips), 'other spelling')} in column '{column.header}', "
            f"such as {quoted(slips[0][0])} into {quoted(slips[0][1])}."
        )
    return column.map(lambda text: usual[label_key(text)], object)
