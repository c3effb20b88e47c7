"""One condition's data, in the shapes that the fitters and the checks take."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
import pandas as pd

from recovery.counts import Counts
from recovery.curves import Curve, Task
from recovery.curves.curve import retention
from recovery.errors import InputError
from recovery.fitting.likelihood import is_probability
from recovery.priors import Priors
from recovery.schedule import lag_grid
from recovery.study import limits

MOST_CONDITIONS = 50
MOST_BINS = 12
MOST_DISTINCT_LAGS = 100_000
MOST_CELLS = 200_000
"""People x the most lags that one of them has, in one condition."""
GRID_LAGS = 64
_PROBES = 4096


@dataclass(frozen=True)
class Condition:
    label: str
    task: Task
    people: list[str]
    counts: Counts
    cells: pd.DataFrame
    """`lag, correct, trials`, with the positions of each cell's `person` and `bin` of lags."""

    @classmethod
    def of(cls, label: str, rows: pd.DataFrame, task: Task) -> "Condition":
        person, people = pd.factorize(rows.participant)
        cells = rows[["lag", "correct", "trials"]].assign(person=person, bin=_bins(rows.lag))
        cells.attrs = {}
        return cls(label, task, list(people), _as_counts(cells), cells)

    @property
    def place(self) -> dict[str, Any]:
        """Where its findings belong in the results."""
        bins = np.arange(self.cells.bin.max() + 1)
        return {
            "condition": self.label,
            "participant": self.people,
            "cell": self.cells.index,
            "bin": bins,
        }

    @property
    def lags(self) -> np.ndarray:
        return np.unique(self.cells.lag)

    @property
    def grid(self) -> np.ndarray:
        """Lags at which to draw curves."""
        return lag_grid(self.lags, GRID_LAGS)

    def fittable(self, curves: Iterable[Curve]) -> list[Curve]:
        """The curves that have no more parameters than there are lags."""
        lags = self.lags
        return [curve for curve in curves if len(curve) <= len(lags) and lags[-1] > 0]

    def up_to(self, lag: float) -> Counts:
        """The counts without longer lags, in the same shape, which spares a compilation."""
        counts, kept = self.counts, self.counts.lags <= lag
        longest = counts.lags[kept].max()
        return Counts(np.minimum(counts.lags, longest), counts.correct * kept, counts.trials * kept)

    def check_possible(self, curves: Iterable[Curve], priors: Priors) -> None:
        """A user's curve must give probabilities at these lags, for some values."""
        lags = self.lags[np.linspace(0, len(self.lags) - 1, GRID_LAGS).round().astype(int)]
        for curve in self.fittable(curve for curve in curves if curve.path):
            noise = np.random.default_rng(0).normal(0, 2, (len(curve), _PROBES))
            linked = priors.for_curve(curve, self.counts.lag_range).draw_mu(curve, noise)
            inside = is_probability(evaluate(curve, linked, lags[:, None], self.task))
            if not inside.all(axis=0).any():
                raise InputError(
                    f"the curve '{curve.name}' gives no probability, between 0 and 1, at the lag "
                    f"{lags[inside.sum(axis=1).argmin()]:g}; change its bounds, or leave that "
                    "lag out with where="
                )


def evaluate(curve: Curve, linked: np.ndarray, lags: np.ndarray, task: Task) -> np.ndarray:
    """The probability of remembering, for link-scale parameters along the first axis."""
    with np.errstate(over="ignore"):
        return at_values(curve, np.array(curve.to_natural(list(linked.astype(float)))), lags, task)


def at_values(curve: Curve, natural: np.ndarray, lags: np.ndarray, task: Task) -> np.ndarray:
    """The same for natural-scale parameters."""
    with jax.enable_x64(True):
        return np.asarray(retention(curve, lags, list(natural), task))


def check_size(counts: pd.DataFrame) -> None:
    if counts.lag.max() == 0:
        raise InputError("every lag is 0, so there is no forgetting to fit")
    lags = counts.groupby(["condition", "participant"]).size().groupby("condition")
    for what, size, most in [
        ("conditions", counts.condition.nunique(), MOST_CONDITIONS),
        ("participants", counts.participant.nunique(), limits.MOST_PARTICIPANTS),
        ("lags for one person", lags.max().max(), limits.MOST_LAGS),
        ("different lags", counts.lag.nunique(), MOST_DISTINCT_LAGS),
        ("people x lags in one condition", (lags.max() * lags.size()).max(), MOST_CELLS),
        (
            "trials at one lag",
            counts.groupby(["condition", "lag"]).trials.sum().max(),
            limits.MOST_POOLED_TRIALS,
        ),
    ]:
        if size > most:
            raise InputError(f"has {size:,} {what}; the limit is {most:,}")


def _bins(lags: pd.Series) -> np.ndarray:
    """A bin for each lag or, if they are many, for each equal ratio of lags; 0 has its own."""
    distinct, index = np.unique(lags, return_inverse=True)
    if len(distinct) <= MOST_BINS:
        return index
    positive = distinct[distinct > 0]
    edges = np.geomspace(positive[0], positive[-1], MOST_BINS + (distinct[0] > 0))[:-1]
    return np.unique(np.searchsorted(edges * (1 - 1e-6), lags), return_inverse=True)[1]


def _as_counts(cells: pd.DataFrame) -> Counts:
    """A slot for each lag if people mostly share them, and otherwise each person's own lags."""
    distinct, slot = np.unique(cells.lag, return_inverse=True)
    people, most = cells.person.max() + 1, cells.person.value_counts().max()
    if len(distinct) < 1.5 * most:
        lags = np.tile(distinct, (people, 1))
    else:
        slot = cells.groupby("person").cumcount().to_numpy()
        lags = np.tile(cells.groupby("person").lag.max().to_numpy()[:, None], most)
        lags[cells.person, slot] = cells.lag
    correct, trials = np.zeros((2, 1, *lags.shape), np.int64)
    correct[0, cells.person, slot], trials[0, cells.person, slot] = cells.correct, cells.trials
    return Counts(lags.astype(float), correct, trials)
