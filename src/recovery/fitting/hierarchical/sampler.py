"""Hierarchical fits of many experiments at once, for sweeps.

Each experiment starts with one chain. One that has not converged is tuned on what it has drawn and
started again as several chains, up to a cap, and is then reported as failed.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from numpyro import diagnostics

from recovery.blocks import block_size, map_blocks, pad, padded, put, take
from recovery.counts import Counts
from recovery.curves import Curve, Task
from recovery.fitting.hierarchical import covariance, warmup
from recovery.fitting.hierarchical.evidence import Proposal, log_evidence
from recovery.fitting.hierarchical.posterior import Posterior
from recovery.fitting.hierarchical.stand_in import Guide, StandIn
from recovery.fitting.hierarchical.summary import BATCHES, Deviances, Sums, pool_chains, summarise
from recovery.fitting.hierarchical.transition import Chain, advance, joined
from recovery.fitting.hierarchical.warmup import SEGMENT, Attempt
from recovery.fitting.likelihood import Cells
from recovery.priors import Prior

MOST_R_HAT = 1.05
LEAST_EFFECTIVE_SAMPLES = 100
ATTEMPTS = (
    Attempt(windows=(3, 4, 6, 2), chains=1, draws=700, acceptance=0.8, most_steps=24),
    Attempt(windows=(6,), chains=2, draws=600, acceptance=0.85, most_steps=32),
    Attempt(windows=(8,), chains=4, draws=700, acceptance=0.9, most_steps=48),
    Attempt(windows=(10,), chains=8, draws=1500, acceptance=0.9, most_steps=48),
)


class Fit(NamedTuple):
    """Hierarchical fits of one curve, with experiments along the last axis."""

    deviances: Deviances
    mu: Any
    """(parameters, 5): the mean, the SD, and the 2.5%, 50% and 97.5% quantiles."""
    sd: Any
    """The same for the population SDs."""
    people: Any
    """Posterior means on the link scale, (parameters, people)."""
    r_hat: Any
    effective_samples: Any
    """The worst among the deviance and each `mu`, like `r_hat`."""
    proposal: Proposal
    evidence: Any
    """-2 ln marginal likelihood and its Monte Carlo error, if asked for and converged; else NaN."""

    @property
    def converged(self) -> Any:
        return (self.r_hat < MOST_R_HAT) & (self.effective_samples > LEAST_EFFECTIVE_SAMPLES)


class Lanes(NamedTuple):
    correct: Any
    trials: Any
    stand_in: StandIn
    chain: Chain
    guide: Guide
    """For the stand-in's next tuning."""


@dataclass(frozen=True)
class Problem:
    """What all experiments share."""

    curve: Curve
    task: Task
    prior: Prior
    lags: np.ndarray

    @property
    def block_size(self) -> int:
        return block_size(self.lags.size, 2**13)

    def posterior(self, lanes: Lanes) -> Posterior:
        cells = Cells(self.lags, lanes.correct, lanes.trials)
        return Posterior(self.curve, self.task, self.prior, cells, lanes.stand_in)

    def tune(self, attempt: Attempt, first: int, lanes: Lanes) -> Lanes:
        stand_in, chain = warmup.tune(
            self.posterior(lanes), lanes.chain, lanes.guide, attempt, first
        )
        return lanes._replace(stand_in=stand_in, chain=chain)

    def sample(self, attempt: Attempt, first: int, lanes: Lanes) -> tuple[Lanes, Fit]:
        """Each experiment's fit, and its first chain, adapted for another attempt."""
        posterior, chain, chains = self.posterior(lanes), lanes.chain, attempt.chains
        origin = chain.point.deviance[..., ::chains].repeat(chains, axis=-1)
        empty = Sums.empty(chain.point._replace(deviance=origin))
        batches, traces = [], []
        for start in range(first, first + attempt.draws, length := attempt.draws // BATCHES):
            chain, sums, trace = advance(posterior, chain, empty, range(start, start + length))
            batches.append(sums)
            traces.append(trace)
        trace, size = joined(traces), len(self.curve)
        chain, guide = warmup.adapt(chain, trace, batches, attempt.most_steps * 3 // 2)
        population = pool_chains(trace.population, chains)
        watched = np.concatenate([trace.population[:, :size], trace.deviance[:, None]], axis=1)
        with np.errstate(all="ignore"):
            fit = Fit(
                summarise(posterior, batches, trace.deviance, chains),
                _describe(population[:, :size]),
                _describe(covariance.standard_deviations(population, size)),
                pool_chains(np.array([b.linked for b in batches]), chains).sum(0) / len(population),
                *_diagnose(watched.astype(float), chains),
                Proposal.fitted_to(population),
                np.full((2, population.shape[-1]), np.nan),
            )
        moved = lanes._replace(chain=chain, guide=guide)
        return jax.tree.map(lambda x: np.asarray(x)[..., ::chains], moved), fit

    def evidence(self, lane: Lanes, proposal: Proposal) -> tuple[float, float]:
        rng = np.random.default_rng(lane.chain.key[:, 0])
        # The error of people's integrals adds up, and outweighs the population's in large samples.
        rounds = 2 if self.lags.shape[1] <= 24 else 4
        value, error = log_evidence(self.posterior(lane), proposal, rng, rounds)
        return -2 * value, 2 * error


def _describe(draws: np.ndarray) -> np.ndarray:
    quantiles = np.quantile(draws, [0.025, 0.5, 0.975], axis=0)
    return np.stack([draws.mean(axis=0), draws.std(axis=0), *quantiles], axis=1)


def _diagnose(draws: np.ndarray, chains: int) -> tuple[np.ndarray, np.ndarray]:
    """The worst split R-hat and effective sample size in (draws, quantities, lanes)."""
    apart = draws.reshape(2, len(draws) // 2, draws.shape[1], -1, chains)
    halves = np.concatenate(np.moveaxis(apart, -1, 0))
    return (
        diagnostics.gelman_rubin(halves).max(axis=0),
        diagnostics.effective_sample_size(halves).min(axis=0),
    )


def prepare(
    curve: Curve, counts: Counts, task: Task, prior: Prior, keys: np.ndarray
) -> tuple[Problem, Lanes]:
    """A new chain for each experiment."""
    # People without trials change nothing: they integrate out of the posterior.
    shape = (padded(counts.lags.shape[1]), padded(counts.people))
    lags = pad(counts.lags.T, shape, "edge")[..., None].astype(np.float32)
    correct, trials = (pad(x.T, shape).astype(np.float32) for x in (counts.correct, counts.trials))
    mu = warmup.starting_mu(curve, counts, task, prior)
    stand_in, chain = warmup.start(mu, keys.T.copy(), shape)
    guide = jax.tree.map(np.copy, stand_in.guide)
    return Problem(curve, task, prior, lags), Lanes(correct, trials, stand_in, chain, guide)


def _attempt(problem: Problem, attempt: Attempt, first: int, lanes: Lanes) -> tuple[Lanes, Fit]:
    chains, count = attempt.chains, len(lanes.chain.step)

    def in_order(function: Any, lanes: Lanes, width: int) -> Any:
        """A block waits for its longest trajectory, so experiments of like lengths go together."""
        order = np.argsort(lanes.chain.steps[::chains])
        index = (order[:, None] * chains + np.arange(chains)).ravel()
        done = map_blocks(function, take(lanes, index), problem.block_size)
        return take(done, np.argsort(index if width == chains else order))

    lanes = take(lanes, np.arange(count).repeat(chains))
    lanes.chain.key[0] += np.tile(np.arange(chains, dtype=np.uint32), count)
    lanes = in_order(partial(problem.tune, attempt, first), lanes, chains)
    first += sum(attempt.windows) * SEGMENT
    return in_order(partial(problem.sample, attempt, first), lanes, 1)


def fit_population(
    curve: Curve,
    counts: Counts,
    task: Task,
    prior: Prior,
    keys: np.ndarray,
    with_evidence: bool = False,
    attempts: tuple[Attempt, ...] = ATTEMPTS,
) -> Fit:
    """Fit the hierarchical model to each experiment. `keys` is (experiments, 2) of uint32."""
    with jax.enable_x64(False):
        problem, lanes = prepare(curve, counts, task, prior, keys)
        lanes, result = _attempt(problem, attempts[0], 0, lanes)
        for earlier, attempt in enumerate(attempts[1:], 1):
            if not len(running := np.flatnonzero(~result.converged)):
                break
            first = sum(sum(a.windows) * SEGMENT + a.draws for a in attempts[:earlier])
            put((lanes, result), running, _attempt(problem, attempt, first, take(lanes, running)))
        for index in np.flatnonzero(result.converged & with_evidence).tolist():
            lane, proposal = take(lanes, np.array([index])), take(result.proposal, index)
            result.evidence[:, index] = problem.evidence(lane, proposal)
    saturated = counts.saturated_deviance().sum(axis=(1, 2))
    result.evidence[0] += saturated
    deviances = result.deviances.shifted(saturated)
    return result._replace(deviances=deviances, people=result.people[:, : counts.people])
