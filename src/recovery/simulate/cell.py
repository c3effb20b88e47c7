"""One cell of a study's grid, and its simulated experiments."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from recovery.counts import Counts
from recovery.curves import Task
from recovery.errors import InputError
from recovery.simulate.generators import Drawn, Generator
from recovery.streams import digest, streams


@dataclass(frozen=True)
class Design:
    """An experiment as it is planned."""

    lags: tuple[float, ...]
    trials: tuple[int, ...]
    """At each lag."""
    attendance: tuple[float, ...]
    """The chance that a person is still there at each lag."""
    participants: int
    between: bool = False
    """Whether people are dealt out over the lags in turn, one lag each."""

    @property
    def slots(self) -> np.ndarray:
        """Which lags each person is given, as indices: (people, slots)."""
        if self.between:
            return np.arange(self.participants)[:, None] % len(self.lags)
        return np.tile(np.arange(len(self.lags)), (self.participants, 1))


@dataclass(frozen=True)
class Cell:
    seed: int
    design: Design
    generator: Generator
    task: Task
    overdispersion: float = 0.0

    def _digest(self, curve_attribute: str) -> str:
        generator = self.generator.describe(attrgetter(curve_attribute))
        return digest([self.seed, vars(self.design), generator, self.task, self.overdispersion])

    @cached_property
    def stream(self) -> str:
        """Seeds the cell's random numbers. Editing a comment in a curve's file leaves it alone."""
        return self._digest("name")

    @cached_property
    def identity(self) -> str:
        """Differs between any two cells whose data might."""
        described, revision = self._digest("identity"), self.generator.revision
        return digest([described, revision]) if revision else described


class Simulated(NamedTuple):
    counts: Counts
    truth: Drawn


def noise_size(cell: Cell) -> int:
    """How many normals make one experiment's people. Each has one more, for dropping out."""
    shared, own = cell.generator.noise_sizes
    return shared + cell.design.participants * (own + 1)


def draw_people(cell: Cell, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray, Drawn]:
    """People's lags, the trials that they stay for, and their curves: one experiment a row."""
    design = cell.design
    lags, planned, attendance = (
        np.array(values)[design.slots] for values in (design.lags, design.trials, design.attendance)
    )
    shared, own = cell.generator.noise_sizes
    personal = noise[:, shared:].reshape(len(noise), design.participants, own + 1)
    truth = cell.generator.draw(noise[:, :shared], personal[..., 1:], lags, cell.task)
    return lags, planned * (special.ndtr(personal[..., :1]) <= attendance), truth


def simulate(cell: Cell, replications: range) -> Simulated:
    noise = np.empty((len(replications), noise_size(cell)))
    for row, stream in zip(noise, streams([cell.stream, "people"], replications), strict=True):
        stream.standard_normal(out=row)
    lags, trials, truth = draw_people(cell, noise)
    check_probabilities(truth.retention, lags)

    chances = np.clip(cell.task.probability(truth.retention), 0, 1)
    correct = np.empty_like(trials)
    for index, stream in enumerate(streams([cell.stream, "answers"], replications)):
        chance = chances[index]
        if cell.overdispersion:
            chance = stream.beta(*beta_shapes(chance, cell.overdispersion))
        correct[index] = stream.binomial(trials[index], chance)
    return Simulated(Counts(lags, correct, trials), truth)


def beta_shapes(chance: Any, overdispersion: float) -> tuple[Any, Any]:
    """The beta distribution with mean `chance` that gives trials this intraclass correlation."""
    size = 1 / overdispersion - 1
    return np.maximum(chance * size, 1e-12), np.maximum((1 - chance) * size, 1e-12)


def check_probabilities(retention: np.ndarray, lags: np.ndarray) -> None:
    outside = ~((retention >= -1e-9) & (retention <= 1 + 1e-9))
    if outside.any():
        lag = np.broadcast_to(lags, retention.shape)[outside][0]
        raise InputError(
            f"a generator's probabilities leave [0, 1]: some get {retention[outside][0]:.4g} "
            f"at lag {lag:g}; change its medians or SDs, or narrow its curve's bounds"
        )
