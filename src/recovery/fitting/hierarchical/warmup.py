"""Starting a block of chains, and tuning them to their posteriors."""

from functools import partial
from typing import NamedTuple

import jax
import numpy as np

from recovery.blocks import kernel
from recovery.counts import Counts
from recovery.curves import Curve, Task
from recovery.fitting.hierarchical import covariance
from recovery.fitting.hierarchical.posterior import Point, Position, Posterior
from recovery.fitting.hierarchical.stand_in import Guide, Quadratic, StandIn, quadratic_at
from recovery.fitting.hierarchical.summary import Sums
from recovery.fitting.hierarchical.transition import Chain, Trace, advance, joined
from recovery.fitting.likelihood import log_answers
from recovery.priors import Prior

SEGMENT = 10
"""Iterations of warm-up between two fits of the stand-in."""
_START_SD = 0.4
_START_POINTS = 2048
_START_TRIALS = 500
_FIRST_STEPS = 7
_TARGET_JUMP = 0.65


class Attempt(NamedTuple):
    windows: tuple[int, ...]
    """Segments of warm-up, after each of which the chain is adapted, but for the last."""
    chains: int
    draws: int
    """In each chain."""
    acceptance: float
    most_steps: int


@partial(jax.jit, static_argnums=0)
def _log_answers(curve: Curve, linked: jax.Array, lags: jax.Array, task: Task) -> jax.Array:
    return log_answers(curve.retention(lags[:, None], curve.to_natural(list(linked)), task), task)


def starting_mu(curve: Curve, counts: Counts, task: Task, prior: Prior) -> np.ndarray:
    """For each experiment, a draw from the prior that roughly fits its pooled counts."""
    pooled = counts.pooled()
    noise = np.random.default_rng(0).standard_normal((len(curve), _START_POINTS))
    points = prior.draw_mu(curve, noise).astype(np.float32)
    table = np.asarray(_log_answers(curve, points, pooled.lags[0], task), float)
    answers = np.concatenate([pooled.correct, pooled.trials - pooled.correct], axis=-1)[:, 0]
    # Tempered, or many trials would outweigh the prior and pick a point far out on a plateau.
    tempered = answers / np.maximum(answers.sum(axis=1, keepdims=True) / _START_TRIALS, 1)
    return points[:, (tempered @ table.T - (noise**2).sum(axis=0) / 2).argmax(axis=1)]


def start(mu: np.ndarray, keys: np.ndarray, shape: tuple[int, int]) -> tuple[StandIn, Chain]:
    """Chains with everyone at `mu`, for cells of `shape`, and an empty stand-in."""
    (size, lanes), people = mu.shape, shape[1]

    def zeros(*leading: int) -> np.ndarray:
        return np.zeros((*leading, lanes), np.float32)

    population = zeros(size + covariance.coordinate_count(size))
    population[:size], population[size : 2 * size] = mu, np.log(_START_SD)
    spread = zeros() + np.eye(len(population), dtype=np.float32)[..., None] / people**0.5
    linked = list(zeros(size, people) + mu[:, None])
    point = Point(
        Position(population, list(zeros(size, people))), linked, zeros(*shape), zeros(people)
    )
    quadratic = Quadratic(
        [list(zeros(i + 1, people)) for i in range(size)], list(zeros(size, people))
    )
    return (
        StandIn(quadratic, Guide(list(zeros(size, people)), list(zeros(size)))),
        Chain(keys, point, zeros() + 0.2, zeros() + _FIRST_STEPS, spread),
    )


@kernel
def refit(posterior: Posterior, point: Point, guide: Guide, weight: float) -> tuple[StandIn, Point]:
    """The stand-in moved towards the likelihood at `point`, and that point in its coordinates."""
    quadratic = jax.tree.map(
        lambda old, new: old + weight * (new - old),
        posterior.stand_in.quadratic,
        quadratic_at(posterior.curve, point.linked, posterior.cells, posterior.task),
    )
    posterior = posterior.with_stand_in(StandIn(quadratic, guide))
    population = point.position.population
    position = Position(population, posterior.residuals(population, point.linked))
    return posterior.stand_in, posterior.evaluate(position)


def _guide(linked: np.ndarray, draws: np.ndarray) -> Guide:
    """People follow `mu` as far as its variance exceeds what their known values would leave."""
    size, people, _ = linked.shape
    mu = draws[:, :size]
    left = (covariance.standard_deviations(draws, size) ** 2).mean(axis=0) / people
    follow = np.clip(1 - left / (mu.var(axis=0) + 1e-9), 0, 1)
    return Guide(list(linked - (follow * mu.mean(axis=0))[:, None]), list(follow))


def _steps(chain: Chain, mu: np.ndarray, most: int) -> np.ndarray:
    """Enough steps for the slowest `mu` to lose most of its autocorrelation."""
    jump = (np.diff(mu, axis=0) ** 2).mean(axis=0) / (2 * mu.var(axis=0) + 1e-12)
    factor = np.clip(_TARGET_JUMP / (jump.min(axis=0) + 1e-6), 0.8, 2)
    return np.clip(np.asarray(chain.steps) * factor, 4, most)


def _spread(chain: Chain, trace: Trace) -> np.ndarray:
    """A root of the geometric mean of the draws' covariance and the gradients' precision.

    Draws see the wide directions and gradients the narrow ones, so that together they need few
    iterations (Seyboldt's nutpie does the same).
    """
    old = np.asarray(chain.spread, float).T
    known = np.isfinite(trace.gradient).all(axis=1).T
    draws, gradients = (x.T.astype(float) for x in (trace.population, trace.gradient))
    # Both are whitened by the present estimate and shrunk towards it.
    white_draws = np.linalg.inv(old) @ (draws - draws.mean(axis=-1, keepdims=True))
    white_gradients = old.mT @ np.where(known[:, None], gradients, 0)
    shrink = 5 * np.eye(old.shape[-1])
    wide = (white_draws @ white_draws.mT + shrink) / (draws.shape[-1] + 5)
    narrow = (white_gradients @ white_gradients.mT + shrink) / (known.sum(1)[:, None, None] + 5)
    root = np.linalg.cholesky(narrow)
    values, vectors = np.linalg.eigh(root.mT @ wide @ root)
    change = np.linalg.solve(root.mT, vectors * values[:, None].clip(1e-8) ** 0.25)
    return np.ascontiguousarray((old @ change).T, np.float32)


def adapt(chain: Chain, trace: Trace, sums: list[Sums], most_steps: int) -> tuple[Chain, Guide]:
    """A chain and a guide that suit the draws in `trace`, which `sums` add up."""
    draws, size = trace.population, len(chain.point.linked)
    linked = np.sum([part.linked for part in sums], axis=0) / len(draws)
    steps = _steps(chain, draws[:, :size], most_steps)
    return chain._replace(spread=_spread(chain, trace), steps=steps), _guide(linked, draws)


def tune(
    posterior: Posterior, chain: Chain, guide: Guide, attempt: Attempt, first: int
) -> tuple[StandIn, Chain]:
    """Warm up after `first` iterations. A new chain spends a window on finding the posterior."""
    done = 0
    for window, segments in enumerate(attempt.windows):
        arriving, last = first == window == 0, window == len(attempt.windows) - 1
        sums, traces = Sums.empty(chain.point), []
        for segment in range(segments):
            if arriving:
                guide = guide._replace(offset=chain.point.linked)
            weight = 1.0 if arriving else 1 / (done - 1 if first == 0 else done + 12)
            stand_in, point = refit(posterior, chain.point, guide, weight)
            posterior, chain = posterior.with_stand_in(stand_in), chain._replace(point=point)
            gain = 0.5 / (1 + 2 * segment) if last else 0.8 / (1 + segment) ** 0.5
            iterations = range(first + done * SEGMENT, first + (done + 1) * SEGMENT)
            chain, sums, trace = advance(
                posterior, chain, sums, iterations, gain, attempt.acceptance
            )
            traces.append(trace)
            done += 1
        if arriving:
            chain = chain._replace(spread=_spread(chain, joined(traces[1:])))
        elif not last:
            chain, guide = adapt(chain, joined(traces), [sums], attempt.most_steps)
    return posterior.stand_in, chain
