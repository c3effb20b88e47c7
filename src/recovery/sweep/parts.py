"""The pieces of which a cell's results are made, and the keys under which they are stored."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from typing import ClassVar

import numpy as np

from recovery.counts import Counts, concatenate
from recovery.criteria import CRITERIA
from recovery.curves import Curve
from recovery.measures import MEASURES, Batch, Measured, amount_of_data, measure
from recovery.measures.estimates import Truth
from recovery.measures.ideal import ideal_deviance
from recovery.priors import Priors
from recovery.simulate import Cell, Design, Drawn, Generator, simulate
from recovery.streams import digest, sampler_keys
from recovery.study import Study

Chunks = tuple[tuple[Cell, range], ...]
"""Replications of cells that have the same people and lags."""

_SIMULATION_SECONDS = 4e-5


@lru_cache(maxsize=1)
def simulate_chunks(chunks: Chunks) -> tuple[Counts, list[Drawn]]:
    """Kept for the worker's next job, which is often another part of the same replications."""
    simulated = [simulate(cell, span) for cell, span in chunks]
    return concatenate([each.counts for each in simulated]), [each.truth for each in simulated]


@dataclass(frozen=True)
class CurvePart:
    """One measure of one candidate, under one analysis."""

    analysis: str
    measure: str
    curve: Curve
    priors: Priors

    def key(self, cell: Cell) -> str:
        """A hash of all that the stored numbers depend on."""
        priors = MEASURES[self.measure].uses_priors and self.priors.identity(self.curve)
        return digest([cell.identity, self.analysis, self.measure, self.curve.identity, priors])

    def keys(self, cell: Cell) -> list[str]:
        """Every key whose chunks hold this part."""
        wider = MEASURES[self.measure].also_in
        return [self.key(cell), *([replace(self, measure=wider).key(cell)] if wider else [])]

    def seconds(self, design: Design) -> float:
        """Roughly what one replication costs."""
        counts = len(design.lags) if self.analysis == "group" else design.slots.size
        return _SIMULATION_SECONDS + MEASURES[self.measure].seconds * max(counts, 10) / 10

    @property
    def label(self) -> str:
        return f"{self.analysis} {self.measure} of {self.curve.name}"

    def compute(self, chunks: Chunks) -> Measured:
        """A row for each replication."""

        def keys() -> np.ndarray:
            purposes = [([cell.stream, self.curve.name], span) for cell, span in chunks]
            return np.concatenate([sampler_keys(*purpose) for purpose in purposes])

        counts, drawn = simulate_chunks(chunks)
        truths = map(self._truth, (cell for cell, _ in chunks), drawn)
        truth = Truth(*map(np.concatenate, zip(*truths, strict=True)))
        batch = Batch(first_copy(self.curve), counts, chunks[0][0].task, self.priors, keys, truth)
        return measure(self.measure, self.analysis, batch)

    def _truth(self, cell: Cell, drawn: Drawn) -> Truth:
        generator, (_, medians, people) = cell.generator, drawn
        unknown = np.full((*people.shape[:2], len(self.curve)), np.nan)
        if generator.curve != self.curve:
            return Truth(unknown[:, 0], unknown, unknown[:, 0])
        return Truth(
            medians, people, np.broadcast_to(getattr(generator, "sd", np.nan), medians.shape)
        )


@dataclass(frozen=True)
class IdealPart:
    """The ideal observer's evidence for all generators, whose precision depends on each other."""

    generators: tuple[Generator, ...]
    analysis: ClassVar[str] = "ideal"
    measure: ClassVar[str] = "ideal"
    label: ClassVar[str] = "ideal observer"

    @cached_property
    def _identity(self) -> str:
        return digest([each.describe(attrgetter("identity")) for each in self.generators])

    def key(self, cell: Cell) -> str:
        return digest([cell.identity, self.analysis, self._identity])

    def keys(self, cell: Cell) -> list[str]:
        return [self.key(cell)]

    def seconds(self, design: Design) -> float:
        return _SIMULATION_SECONDS + 4e-6 * design.slots.size * len(self.generators)

    def compute(self, chunks: Chunks) -> Measured:
        (counts, _), cell = simulate_chunks(chunks), chunks[0][0]
        evidence = ideal_deviance(self.generators, counts, cell.task, cell.overdispersion)
        return {"evidence": evidence.T} | amount_of_data(counts.pooled())


Part = CurvePart | IdealPart


@cache
def first_copy(curve: Curve) -> Curve:
    """A user curve's priors are compared by identity, so a fresh copy would compile anew."""
    return curve


def parts_of(study: Study, analysis: str) -> list[list[Part]]:
    """For each measure that the analysis's criteria need, a part for each candidate."""
    if analysis == "ideal":
        return [[IdealPart(tuple(study.generators[label] for label in study.right_candidates))]]
    needed = dict.fromkeys(CRITERIA[analysis][name].measure for name in study.criteria[analysis])
    return [
        [CurvePart(analysis, measure, curve, study.priors) for curve in study.candidates]
        for measure in needed
        if MEASURES[measure].also_in not in needed
    ]
