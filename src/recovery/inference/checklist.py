"""Rubin, Hinton and Wenzel's (1999) demands on data that are to tell curves apart.

They name nine lags; the other thresholds put numbers to their words.
"""

from typing import NamedTuple

import numpy as np
import xarray as xr

from recovery.inference.verdicts import own_cells

_LEAST_LAGS = 9
_LEAST_LAG_RATIO = 50
_EDGE = 0.05
_WIDEST_INTERVAL = 0.15
_LEAST_RETENTION_RATIO = 3


class Check(NamedTuple):
    demand: str
    found: str
    met: bool


def checklist(one: xr.Dataset) -> list[Check]:
    """For one condition: by the curve-free model or, without it, by the pooled counts."""
    lags = one.cell_lag.values[own_cells(one)]
    ratio = lags.max() / lags[lags > 0].min() if lags.any() else 1.0
    bins = one.sel(bin=one.bin_trials.notnull().values)
    free, low, high = bins.free_accuracy.transpose("statistic", "bin").values
    accuracy = np.where(np.isnan(free), bins.bin_correct / bins.bin_trials, free)
    retention = (accuracy - one.guess.item()) / (1 - one.guess.item())
    extreme = int(((retention < _EDGE) | (retention > 1 - _EDGE)).sum())
    most, least = retention.max(), retention.min()
    checks = [
        Check(
            f"{_LEAST_LAGS} or more lags", f"{one.lags.item():.0f}", one.lags.item() >= _LEAST_LAGS
        ),
        Check(
            f"longest lag {_LEAST_LAG_RATIO} times the shortest, or more",
            f"{ratio:,.0f} times" if ratio >= 10 else f"{ratio:.2g} times",
            ratio >= _LEAST_LAG_RATIO,
        ),
        Check(
            f"retention more than {_EDGE:.0%} from floor and ceiling",
            f"at {len(retention) - extreme} of {len(retention)} points",
            not extreme,
        ),
        Check(
            f"most remembered {_LEAST_RETENTION_RATIO} times the least, or more",
            f"{most:.0%} against {least:.0%}",
            most > 0 and most >= _LEAST_RETENTION_RATIO * least,
        ),
    ]
    if np.isnan(free).any():
        return checks
    widest = (high - low).max()
    checks.append(
        Check(
            f"95% intervals under {_WIDEST_INTERVAL} wide",
            f"up to {widest:.2f}",
            widest < _WIDEST_INTERVAL,
        )
    )
    for curve, line in bins.bin_median_accuracy.dropna("curve").to_pandas().iterrows():
        outside = int(((line < low) | (line > high)).sum())
        checks.append(
            Check(
                f"{curve} stays within the intervals",
                f"at {len(line) - outside} of {len(line)} points",
                not outside,
            )
        )
    return checks
