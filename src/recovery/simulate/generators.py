"""The possible truths: what turns standard normal noise into people's forgetting curves."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import jax
import numpy as np
from scipy import special

from recovery.blocks import block_size, map_blocks, pad, padded
from recovery.curves import Curve, Task
from recovery.curves.curve import retention
from recovery.distributions import Distribution


class Drawn(NamedTuple):
    """A generator's draw. The parameters are those of its `curve`, if it has one."""

    retention: np.ndarray
    """(replications, people, slots)."""
    medians: np.ndarray
    """(replications, parameters), on the natural scale."""
    people: np.ndarray
    """(replications, people, parameters), on the natural scale."""


class Generator(Hashable, Protocol):
    @property
    def curves(self) -> tuple[Curve, ...]:
        """The curves that people follow."""

    @property
    def curve(self) -> Curve | None:
        """The curve whose parameters `draw` reports."""

    @property
    def common_curve(self) -> Curve | None:
        """The curve that everybody follows, if there is one."""

    @property
    def noise_sizes(self) -> tuple[int, int]:
        """How many normals a replication needs for its population, and for each person."""

    @property
    def revision(self) -> int:
        """Raised when the same noise gives other probabilities, so that stored fits are redone."""

    def draw(self, shared: np.ndarray, own: np.ndarray, lags: np.ndarray, task: Task) -> Drawn:
        """From noise, (replications, size) and (replications, people, size), at `lags`."""

    def describe(self, name_of: Callable[[Curve], str]) -> dict[str, Any]:
        """The generator as a study file gives it."""


@dataclass(frozen=True)
class Population:
    """People whose link-scale parameters are multivariate normal."""

    curve: Curve
    median: tuple[float | Distribution, ...]
    sd: tuple[float, ...]
    correlation: tuple[tuple[float, ...], ...]
    median_sd: tuple[float, ...]
    median_correlation: tuple[tuple[float, ...], ...]
    revision: ClassVar[int] = 0

    @property
    def curves(self) -> tuple[Curve, ...]:
        return (self.curve,)

    @property
    def common_curve(self) -> Curve:
        return self.curve

    @property
    def noise_sizes(self) -> tuple[int, int]:
        return len(self.curve), len(self.curve)

    def draw(self, shared: np.ndarray, own: np.ndarray, lags: np.ndarray, task: Task) -> Drawn:
        doubt = _correlate(shared, self.median_correlation)
        mu = np.stack(
            [
                median.from_normal(parameter, noise)
                if isinstance(median, Distribution)
                else parameter.to_link(median) + sd * noise
                for parameter, median, sd, noise in zip(
                    self.curve.parameters.values(),
                    self.median,
                    self.median_sd,
                    doubt.T,
                    strict=True,
                )
            ],
            axis=-1,
        )
        linked = mu[:, None] + self.sd * _correlate(own, self.correlation)
        medians, people = (np.array(self.curve.to_natural(list(x.T))).T for x in (mu, linked))
        return Drawn(_retention(self.curve, people, lags, task), medians, people)

    def describe(self, name_of: Callable[[Curve], str]) -> dict[str, Any]:
        def by_name(values: Any) -> dict[str, Any]:
            return dict(zip(self.curve.parameters, values, strict=True))

        medians = [x.describe() if isinstance(x, Distribution) else x for x in self.median]
        content: dict[str, Any] = {
            "curve": name_of(self.curve),
            "median": by_name(medians),
            "sd": by_name(self.sd),
        }
        if any(self.median_sd):
            content["median_sd"] = by_name(self.median_sd)
        for key in ("correlation", "median_correlation"):
            if np.tril(matrix := getattr(self, key), -1).any():
                content[key] = [list(row) for row in matrix]
        return content


@dataclass(frozen=True)
class Mixture:
    """Each person belongs to one of several populations."""

    shares: tuple[float, ...]
    populations: tuple[Generator, ...]

    @property
    def curves(self) -> tuple[Curve, ...]:
        return tuple(dict.fromkeys(curve for part in self.populations for curve in part.curves))

    @property
    def common_curve(self) -> Curve | None:
        curves = {population.common_curve for population in self.populations}
        return curves.pop() if len(curves) == 1 else None

    @property
    def curve(self) -> None:
        return None

    @property
    def noise_sizes(self) -> tuple[int, int]:
        shared, own = zip(*(population.noise_sizes for population in self.populations), strict=True)
        return sum(shared), 1 + max(own)

    @property
    def revision(self) -> int:
        return sum(population.revision for population in self.populations)

    def draw(self, shared: np.ndarray, own: np.ndarray, lags: np.ndarray, task: Task) -> Drawn:
        member = np.searchsorted(np.cumsum(self.shares)[:-1], special.ndtr(own[..., :1]))
        mixed = np.zeros((len(own), *lags.shape))
        for index, population in enumerate(self.populations):
            size, each = population.noise_sizes
            drawn = population.draw(shared[:, :size], own[..., 1 : 1 + each], lags, task)
            mixed, shared = np.where(member == index, drawn.retention, mixed), shared[:, size:]
        return Drawn(mixed, shared[:, :0], own[..., :0])

    def describe(self, name_of: Callable[[Curve], str]) -> dict[str, Any]:
        parts = zip(self.shares, self.populations, strict=True)
        return {"mixture": [{"share": share, **p.describe(name_of)} for share, p in parts]}


def _correlate(noise: np.ndarray, correlation: tuple[tuple[float, ...], ...]) -> np.ndarray:
    # Not a BLAS product, whose rounding would depend on the size of the batch.
    rows = np.linalg.cholesky(correlation).T
    return np.sum([noise[..., i, None] * row for i, row in enumerate(rows)], axis=0)


def _retention(curve: Curve, people: np.ndarray, lags: np.ndarray, task: Task) -> np.ndarray:
    """The curve for parameters (replications, people, parameters) at (people, slots) lags."""
    slots = lags.shape[1]
    lanes = (
        np.tile(pad(lags.T, (padded(slots),), "edge"), len(people)),
        list(people.reshape(-1, len(curve)).T),
    )
    with jax.enable_x64(True):
        values = map_blocks(lambda x: retention(curve, *x, task), lanes, block_size(padded(slots)))
    return values[:slots].T.reshape(len(people), *lags.shape)
