"""Lags and counts, from numbers as people and spreadsheets write them. NaN stands for missing."""

import math
import re
from collections.abc import Mapping

import numpy as np

from recovery.datafile.limits import MAX_TRIALS
from recovery.datafile.spelling import quoted
from recovery.datafile.table import Column
from recovery.errors import InputError
from recovery.units import to_lag

TRUTH_VALUES = {
    **dict.fromkeys(("true", "t", "yes", "correct", "wahr", "vrai"), 1.0),
    **dict.fromkeys(("false", "f", "no", "incorrect", "falsch", "faux"), 0.0),
}
# Full-width forms, and the true minus sign. NFKC would also turn a squared 10 into 102.
_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x2212: ord("-")}
_MISSING = re.compile(r"|na|n/a|<na>|nan|null|\.|-|#n/a|#nv|#[\w/]+[!?]")
_NUMBER = re.compile(r"(?P<number>[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?) ?(?P<unit>[^\W\d_]*)")
_ORDINARY = re.compile(r"\d{1,20}(?:\.(?!\d{3}$)\d+)?")
_SPACED_THOUSANDS = re.compile(r"\d{1,3}(?:[ '\u2019]\d{3})+(?!\d)")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?![\de])")


def is_missing(text: str) -> bool:
    return _MISSING.fullmatch(text.lower()) is not None


def parse_numbers(
    column: Column,
    *,
    words: Mapping[str, float] | None = None,
    lag_unit: str | None = None,
    advice: str | None = "",
) -> np.ndarray:
    """The column's numbers. Other text is an error ending in `advice`, or NaN if that is None."""
    marks = _decimal_marks(column)

    def parse(text: str) -> float:
        if words and text.lower() in words:
            return words[text.lower()]
        number = parse_number(text, marks, lag_unit)
        if number is not None:
            return number
        if advice is None or is_missing(text):
            return math.nan
        if text.endswith("%"):
            raise InputError(f"{quoted(text)} is a percentage, which hides the number of trials")
        raise InputError(f"{quoted(text)} is not a number{advice}")

    return column.map(parse, float)


def parse_number(text: str, decimal_marks: str, lag_unit: str | None) -> float | None:
    """None if `text` is no number. Before three digits, only `decimal_marks` are trusted."""
    if _ORDINARY.fullmatch(text):  # measured lags differ on every row, so this case must be quick
        return float(text)
    plain = text.translate(_TO_ASCII).lower()
    if grouped := _SPACED_THOUSANDS.match(plain):
        plain = re.sub(r"\D", "", grouped[0]) + plain[grouped.end() :]
    match = _NUMBER.fullmatch(plain)
    if not match or (match["unit"] and not lag_unit):
        return None
    if (doubt := _MAYBE_THOUSANDS.match(plain)) and doubt[1] not in decimal_marks:
        whole, decimal = doubt[0].replace(doubt[1], ""), float(doubt[0].replace(",", "."))
        raise InputError(
            f"{quoted(text)} could be {whole} or {decimal:g}; "
            "save it with no thousands separator, or with a fourth decimal"
        )
    digits = match["number"].replace(",", ".")
    number = to_lag(digits + match["unit"], lag_unit or "") if match["unit"] else float(digits)
    return number if math.isfinite(number) else None


def _decimal_marks(column: Column) -> str:
    """The marks that this column shows to be decimal, as 2,5 does for the comma."""
    comma, point = (any(_shows_decimal(mark, text) for text in column.texts) for mark in ",.")
    if comma:
        return "" if point else ","
    return "." if point or not column.table.semicolons else ""


def _shows_decimal(mark: str, text: str) -> bool:
    return mark in text and bool(_NUMBER.fullmatch(text)) and not _MAYBE_THOUSANDS.match(text)


def parse_lags(column: Column, lag_unit: str | None) -> np.ndarray:
    advice = "" if lag_unit else "; lags with units, such as 30s, need lag_unit=seconds or the like"
    lags = parse_numbers(column, lag_unit=lag_unit, advice=advice)
    column.refuse(lags < 0, "a lag cannot be negative, but this one is {}; where= leaves rows out")
    return lags + 0.0  # -0 becomes 0


def parse_counts(
    column: Column, *, words: Mapping[str, float] | None = None, advice: str = ""
) -> np.ndarray:
    numbers = parse_numbers(column, words=words, advice=advice)
    counts = numbers.round()  # a formula such as 0.55 * 100 misses the whole number by a hair
    column.refuse(counts < 0, "a count cannot be negative, but this one is {}; leave it blank")
    column.refuse(
        abs(numbers - counts) > 1e-9,
        "{} is not a whole number; counts are needed, as proportions and means "
        "hide the number of trials",
    )
    column.refuse(counts > MAX_TRIALS, f"{{}} is above the limit of {MAX_TRIALS:,} trials")
    return counts
