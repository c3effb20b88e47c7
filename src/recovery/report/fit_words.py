"""Odds, probabilities and criteria as a fit's sentences give them."""

import math

import xarray as xr

from recovery.criteria import BY_NAME

_MILLION = math.log(1e6)


def odds(log_ratio: float) -> str:
    if log_ratio > _MILLION:
        return "over a million to 1"
    ratio = float(f"{math.exp(log_ratio):.2g}")
    return f"{ratio:,.0f} to 1" if ratio >= 10 else f"{ratio:.1f} to 1"


def probability(value: float) -> str:
    return "over 99%" if value > 0.99 else "under 1%" if value < 0.01 else f"{value:.0%}"


def counting_criteria(one: xr.Dataset) -> list[str]:
    """Those of a fit's criteria that count people, so that the highest score wins."""
    return [name for name in one.criterion.values.tolist() if BY_NAME[name].counts_people]
