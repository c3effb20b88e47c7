"""When people are tested, and how often."""

from dataclasses import dataclass

import numpy as np

_EARLY_LAGS = 8


@dataclass(frozen=True)
class Schedule:
    """Distinct lags in rising order, each with a weight on its number of trials."""

    lags: tuple[float, ...]
    weights: tuple[float, ...]

    def trials_at_lags(self, trials: int) -> np.ndarray:
        """round(trials x weight), with halves rounded up."""
        return np.floor(trials * np.array(self.weights) + 0.5 + 1e-9).astype(int)


@dataclass(frozen=True)
class Session:
    """A window of lags in which testing is possible."""

    window: tuple[float, float]
    max_trials: int | None = None
    cost: float = 0.0
    dropout: float = 0.0
    """The chance that a person is lost before this session, for it and for all later ones."""

    def holds(self, lags: np.ndarray) -> np.ndarray:
        return (lags >= self.window[0] * (1 - 1e-9)) & (lags <= self.window[1] * (1 + 1e-9))


def attendance(sessions: tuple[Session, ...], lags: np.ndarray) -> np.ndarray:
    """The chance that a person is still there at each lag. Sessions without a lag are not held."""
    present, remaining = np.ones(len(lags)), 1.0
    for session in sessions:
        if (held := session.holds(lags)).any():
            remaining *= 1 - session.dropout
            present[held] = remaining
    return present


def lag_grid(lags: np.ndarray, count: int) -> np.ndarray:
    """For a smooth line over the range of `lags`: equal ratios, and equal steps up from 0."""
    shortest = lags[lags > 0].min()
    early = np.linspace(0, shortest, _EARLY_LAGS if lags.min() == 0 else 0, endpoint=False)
    return np.concatenate([early, np.geomspace(shortest, lags.max(), count - len(early))])
