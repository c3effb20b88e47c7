"""Chains of NUTS for one real experiment, which are warmed up together."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import jax
import numpy as np

from recovery.counts import Counts
from recovery.curves import Curve, Task
from recovery.fitting.hierarchical import sampler, warmup
from recovery.fitting.hierarchical.nuts import ALONE_LOG_SD, SEGMENT, Metric, Steps, Target, advance
from recovery.fitting.hierarchical.posterior import Position
from recovery.fitting.hierarchical.stand_in import Guide
from recovery.fitting.hierarchical.summary import Sums
from recovery.fitting.hierarchical.transition import Chain, Trace, joined
from recovery.priors import Prior

_START_SCATTER = 0.3


class Draws(NamedTuple):
    """Arrays start with (chains, draws)."""

    population: np.ndarray
    """`mu`, then the covariance's coordinates."""
    linked: np.ndarray
    """People's link-scale parameters: (chains, draws, parameters, people)."""
    deviance: np.ndarray
    """Above the saturated model's."""
    energy: np.ndarray
    diverging: np.ndarray
    """How many iterations diverged since the last kept draw."""
    leapfrogs: np.ndarray


@dataclass
class Chains:
    """The chains' places, and the tuning that they share."""

    target: Target
    tuning: Chain
    """Held for its `spread`, which is adapted as the batched sampler's is."""
    guide: Guide
    scales: np.ndarray
    points: list[Any]
    rng: np.random.Generator
    step: float = 0.2
    refits: int = 0

    def recentre(self, index: int, weight: float) -> None:
        """Move the stand-in towards a chain's place, and express that place in its coordinates."""
        stand_in, self.points[index] = warmup.refit(
            self.target, self.points[index], self.guide, weight
        )
        self.target = replace(self.target, stand_in=stand_in)

    def segment(self, index: int, gain: float = 0.0, acceptance: float = 0.0) -> tuple[Any, Steps]:
        """The population's draws, (iterations, coordinates), and all else about them."""
        point = self.points[index]
        metric = Metric(jax.device_get(point.position), self.tuning.spread[..., 0], self.scales)
        key = self.rng.integers(2**32, size=2, dtype=np.uint32)
        steps = jax.device_get(advance(self.target, metric, key, self.step, gain, acceptance))
        population, residuals = metric.position(steps.white.T)
        self.step = min(float(steps.step[-1]), 1.2)
        self.points[index] = point._replace(
            position=Position(population[:, -1:], [x[:, -1:] for x in residuals]),
            linked=list(steps.linked[-1, ..., None]),
        )
        return population.T, steps

    def warm_up(self, windows: tuple[int, ...], acceptance: float, new: bool) -> None:
        for window, segments in enumerate(windows):
            arriving, last = new and window == 0, window == len(windows) - 1
            seen: list[tuple[Any, Steps]] = []
            for index in range(len(self.points)):
                for segment in range(segments):
                    if arriving:
                        self.guide = self.guide._replace(offset=self.points[index].linked)
                    self.refits += not arriving
                    self.recentre(index, 1.0 if arriving else 1 / (self.refits + 1))
                    gain = 0.3 / (1 + len(seen)) if last else 0.8 / (1 + len(seen)) ** 0.5
                    seen.append(self.segment(index, gain, acceptance))
                    if arriving and segment == 0:
                        seen.pop()
            if not last:
                population, steps = joined(seen)
                self._adapt(population, steps, arriving)
        for index in range(len(self.points)):
            self.recentre(index, 0.0)

    def _adapt(self, population: np.ndarray, steps: Steps, arriving: bool) -> None:
        split = population.shape[1]
        gradient = np.linalg.solve(self.tuning.spread[..., 0], steps.gradient[:, :split].T).T
        trace = Trace(population[..., None], None, gradient[..., None])
        sums = Sums(None, list(steps.linked.sum(axis=0)[..., None]), None, None, None)
        self.tuning, self.guide = warmup.adapt(self.tuning, trace, [sums], 1)
        if not arriving:
            # A residual whose gradient is large is narrower than the stand-in thinks.
            squares = (steps.gradient[:, split:] ** 2).sum(axis=0)
            change = ((squares + 20) / (len(population) + 20)).reshape(self.scales.shape) ** -0.5
            self.scales = np.minimum(self.scales * change, 1).astype(np.float32)

    def draw(self, count: int, thinning: int) -> Draws:
        """`count` draws from each chain, `thinning` iterations apart."""
        chains = []
        for index in range(len(self.points)):
            kept = []
            for _ in range(count // SEGMENT):
                population, steps = joined([self.segment(index) for _ in range(thinning)])
                every = slice(thinning - 1, None, thinning)
                diverging = steps.diverging.reshape(SEGMENT, thinning).sum(axis=1)
                arrays = population, steps.linked, steps.energy, steps.leapfrogs
                population, linked, energy, leapfrogs = (x[every].copy() for x in arrays)
                deviance = np.asarray(_deviance(self.target, linked))
                kept.append(Draws(population, linked, deviance, energy, diverging, leapfrogs))
            chains.append(joined(kept))
        return jax.tree.map(lambda *each: np.stack(each), *chains)


@jax.jit
def _deviance(target: Target, linked: jax.Array) -> jax.Array:
    return target.deviance(list(linked.transpose(1, 2, 0))).sum(axis=(0, 1))


def begin(
    curve: Curve, counts: Counts, task: Task, prior: Prior, count: int, rng: np.random.Generator
) -> Chains:
    problem, lanes = sampler.prepare(curve, counts, task, prior, np.zeros((1, 2), np.uint32))
    parts = vars(problem.posterior(lanes))
    parts["prior"] = replace(parts["prior"], wishart=False)
    target = jax.device_put(Target(**parts, wishart=prior.wishart))
    points, start = [], lanes.chain.point
    # A user's curve may leave [0, 1] close to the start, so its chains part by themselves.
    for shift in rng.normal(0, 0 if curve.path else _START_SCATTER, (count, len(curve), 1)):
        population = start.position.population.copy()
        population[: len(curve)] += shift
        if counts.people == 1:
            population[len(curve) : 2 * len(curve)] = ALONE_LOG_SD
        linked = [np.zeros_like(x) + mu for x, mu in zip(start.linked, population, strict=False)]
        points.append(
            start._replace(position=start.position._replace(population=population), linked=linked)
        )
    scales = np.ones((len(curve), len(start.log_density)), np.float32)
    return Chains(target, lanes.chain, lanes.guide, scales, points, rng)
