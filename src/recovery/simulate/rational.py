"""People whose memory is rational in Anderson's sense."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from recovery.curves import Curve, Parameter, Task
from recovery.rational import Environment, history_log_odds, recall_probability
from recovery.simulate.generators import Drawn, Population

RECALL = Curve(recall_probability, {"threshold": Parameter(), "noise": Parameter(0)}, "anderson")
"""The stopping rule, as a curve over log odds where other curves have lags."""


@dataclass(frozen=True)
class StudyHistory:
    """How each item is studied, and in what environment. Times are in the study's lag unit."""

    time_step: float
    """How long one step of the environment's clock lasts."""
    gaps: tuple[float, ...]
    """Between presentations, of which the first forms the memory and the others are uses."""
    environment: Environment

    def describe(self) -> dict[str, Any]:
        environment = asdict(self.environment)
        if math.isinf(self.environment.revival_interval):
            environment["revival_interval"] = "never"
        return {
            "time_step": self.time_step,
            "presentations": len(self.gaps) + 1,
            "gaps": list(self.gaps),
            "environment": environment,
        }


@dataclass(frozen=True)
class RationalPopulation:
    """People who share an environment, and so the odds of need, but differ in when they stop."""

    history: StudyHistory
    stopping: Population
    """Of `RECALL`'s parameters."""
    revision: ClassVar[int] = 1

    @property
    def curves(self) -> tuple[Curve, ...]:
        return ()

    @property
    def curve(self) -> None:
        return None

    @property
    def common_curve(self) -> None:
        return None

    @property
    def noise_sizes(self) -> tuple[int, int]:
        return self.stopping.noise_sizes

    def draw(self, shared: np.ndarray, own: np.ndarray, lags: np.ndarray, task: Task) -> Drawn:
        distinct, index = np.unique(lags, return_inverse=True)
        log_odds = _log_odds(self.history, tuple(distinct.tolist()))[index].reshape(lags.shape)
        retention = self.stopping.draw(shared, own, log_odds, task).retention
        return Drawn(retention, shared[:, :0], own[..., :0])

    def describe(self, name_of: Callable[[Curve], str]) -> dict[str, Any]:
        people = self.stopping.describe(lambda curve: curve.name)
        del people["curve"]
        return {"anderson": self.history.describe(), **people}


@lru_cache(maxsize=1024)
def _log_odds(history: StudyHistory, lags: tuple[float, ...]) -> np.ndarray:
    """At each lag after the last presentation."""
    times = np.cumsum([0, *history.gaps]) / history.time_step
    ages = times[-1] + np.array(lags) / history.time_step
    return history_log_odds(times[1:], ages, history.environment)
