"""Numbers and names as they stand in a sentence."""

import math
from collections.abc import Iterable

from rich.cells import cell_len, set_cell_size

from recovery.criteria import BY_NAME
from recovery.units import SECONDS

_UNITS = ("y", "d", "h", "min", "s", "ms")


def listing(words: Iterable[object], most: int | None = None) -> str:
    """`a, b and c`. Those beyond the `most` are counted."""
    names = list(map(str, words))
    if most and len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def span(low: float, high: float) -> str:
    return f"{low:,.0f}" if low == high else f"{low:,.0f} to {high:,.0f}"


def points(share: float) -> str:
    """Percentage points, which read 0 and 100 only for never and always."""
    whole = f"{100 * abs(share):.0f}"
    return {"0": "<1", "100": ">99"}.get(whole, whole) if 1e-12 < share < 1 - 1e-12 else whole


def percent(value: float, low: float, high: float) -> str:
    """A share with its interval, for a table or after the interval has been explained."""
    return "-" if math.isnan(value) else f"{points(value)}% ({100 * low:.0f}-{100 * high:.0f})"


def number(value: float, digits: int = 3) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}"


def shortened(label: object, most: int) -> str:
    """Without its middle, since labels often differ only at their ends."""
    text = str(label)
    if cell_len(text) <= most:
        return text
    # By width, since many East Asian characters are twice as wide as others.
    start = set_cell_size(text, most // 2).rstrip()
    return f"{start}…{set_cell_size(text[::-1], (most - 1) // 2).rstrip()[::-1]}"


def criterion_name(criterion: str) -> str:
    return BY_NAME[criterion].label


def method_name(analysis: str, criterion: str) -> str:
    return "ideal observer" if analysis == "ideal" else f"{analysis} {criterion_name(criterion)}"


def duration(lag: float, lag_unit: str) -> str:
    """A lag in the largest unit of time that it fills."""
    if lag == 0 or lag_unit.lower() not in SECONDS:
        return number(lag)
    seconds = lag * SECONDS[lag_unit.lower()]
    filled = [name for name in _UNITS if seconds >= SECONDS[name] * 0.9995] or ["ms"]
    # 88 s is easier to read than 1.47 min.
    odd = (
        1.0005 < seconds / SECONDS[filled[0]] < 2 and SECONDS[filled[0]] > SECONDS[lag_unit.lower()]
    )
    unit = filled[bool(odd)]
    return f"{number(seconds / SECONDS[unit])} {unit}"
