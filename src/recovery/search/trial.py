"""One worker's task in a search: some designs, tried on the same people and the same luck."""

from collections import defaultdict
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from recovery.counts import Counts, concatenate
from recovery.criteria import Fits
from recovery.curves import Curve, Task
from recovery.measures import MEASURES, Batch, Measured, measure
from recovery.priors import Priors
from recovery.search import laplace
from recovery.search.draw import draw_counts
from recovery.search.method import Method
from recovery.simulate import Cell, Design, Generator
from recovery.streams import digest
from recovery.sweep.parts import first_copy


@dataclass(frozen=True)
class Trial:
    method: Method
    priors: Priors
    task: Task
    overdispersion: float
    generators: tuple[Generator, ...]
    designs: tuple[Design, ...]
    luck: str
    """Seeds the random numbers."""
    count: int
    """Experiments for each generator and design."""

    @property
    def key(self) -> str:
        """A hash of all that the scores depend on."""
        method = self.method
        return digest(
            [
                [method.analysis, method.criterion, method.stands_in],
                [[curve.identity, self.priors.identity(curve)] for curve in method.candidates],
                [generator.describe(attrgetter("identity")) for generator in self.generators],
                [vars(design) for design in self.designs],
                [self.task, self.overdispersion, self.luck, self.count],
            ]
        )

    @property
    def seconds(self) -> float:
        each, count = self.method.seconds, self.count * len(self.generators)
        return sum(each(x) * count + self.method.seconds_to_start(x) for x in self.designs)

    def compute(self) -> np.ndarray:
        """(replications, designs, candidates, generators)."""
        scores = self.scores([self._counts(design) for design in self.designs])
        shaped = scores.reshape(*scores.shape[:2], len(self.generators), self.count)
        return np.moveaxis(shaped, -1, 0)

    def _counts(self, design: Design) -> Counts:
        # Otherwise each experiment's own dropout would need an integral of its own.
        even_dropout = (self.method.analysis, self.method.criterion) == ("group", "fia")
        return concatenate(
            [
                draw_counts(
                    Cell(0, design, generator, self.task, self.overdispersion),
                    self.count,
                    np.random.default_rng([int(self.luck, 16), index]),
                    even_dropout,
                )
                for index, generator in enumerate(self.generators)
            ]
        )

    def scores(self, batches: list[Counts]) -> np.ndarray:
        """(batches, candidates, experiments), as differences from the lowest."""
        rule, candidates = self.method.rule, self.method.candidates
        if self.method.analysis == "group":
            batches = [counts.pooled() for counts in batches]
        measured = [self._measure(first_copy(curve), batches) for curve in candidates]
        fits = (Fits.of(each, candidates) for each in zip(*measured, strict=True))
        values = np.array([rule.score(each).value for each in fits])
        with np.errstate(invalid="ignore"):
            return (values - values.min(axis=1, keepdims=True)).astype(np.float32)

    def _measure(self, curve: Curve, batches: list[Counts]) -> list[Measured]:
        def batch(counts: Counts) -> Batch:
            return Batch(curve, counts, self.task, self.priors, lambda: np.empty(0))

        if self.method.analysis == "hierarchical":
            return [laplace.approximate_posterior(batch(counts)) for counts in batches]
        if self.method.stands_in:
            return [laplace.approximate_marginal(batch(counts)) for counts in batches]
        # Designs go side by side as one set of people, which shares the cost of getting started.
        name, alike = self.method.rule.measure, defaultdict(list)
        for index, counts in enumerate(batches):
            # Priors follow the range of the lags.
            reach = MEASURES[name].uses_priors and counts.lag_range
            alike[counts.lags.shape, reach].append(index)
        found: dict[int, Measured] = {}
        for indices in alike.values():
            parts = [batches[index] for index in indices]
            joined = Counts(
                np.concatenate([part.lags for part in parts]),
                np.concatenate([part.correct for part in parts], axis=1),
                np.concatenate([part.trials for part in parts], axis=1),
            )
            arrays = measure(name, "individual", batch(joined))
            for place, index in enumerate(indices):
                found[index] = {k: np.split(x, len(parts), 1)[place] for k, x in arrays.items()}
        return [found[index] for index in range(len(batches))]
