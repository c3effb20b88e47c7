"""What a criterion takes and what it gives."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True)
class Fits:
    """One analysis of a batch of experiments under every candidate.

    `fits[name]` is a measured quantity, (candidates, experiments, ...). Maximum likelihood has
    one more axis, for each fit within an experiment: one per person, or one for the group.
    """

    measured: Mapping[str, np.ndarray]
    sizes: np.ndarray
    """Each candidate's number of parameters."""

    @classmethod
    def of(cls, measured: Sequence[Mapping[str, np.ndarray]], curves: Sequence[Sized]) -> "Fits":
        """From what was measured of each of `curves`."""
        # What has an axis of parameters differs in shape between curves; no criterion needs it.
        alike = [name for name in measured[0] if len({each[name].shape for each in measured}) == 1]
        arrays = {name: np.stack([each[name] for each in measured]) for name in alike}
        return cls(arrays, np.array([len(curve) for curve in curves]))

    def __getitem__(self, name: str) -> np.ndarray:
        return self.measured[name]

    @property
    def used(self) -> np.ndarray:
        """Which fits count, (experiments, fits): those with enough lags for every candidate."""
        return self["lags"][0] >= self.sizes.max()

    @property
    def answered(self) -> np.ndarray:
        """Whether each experiment has fits that count, and all of them converged."""
        sound = self["converged"].all(axis=0) if "converged" in self.measured else True
        return self.used.any(axis=-1) & (sound | ~self.used).all(axis=-1)

    def summed(self, values: np.ndarray) -> np.ndarray:
        """The sum over the fits that count."""
        return np.where(self.used, values, 0).sum(axis=-1)


class Scores(NamedTuple):
    value: np.ndarray
    """(candidates, experiments)."""
    error: Any = 0.0
    """The Monte Carlo standard error."""
