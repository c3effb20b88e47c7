"""The history factor: how likely a memory is to be needed next, given when it was used."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from recovery.blocks import map_blocks
from recovery.errors import InputError
from recovery.rational.environment import BURRELL, LANGUAGE, Environment
from recovery.rational.quadrature import SPAN, decay_rule
from recovery.rational.revivals import MOST_USES, with_revivals

OLDEST = 1e12


def burrell_need(uses: Any, age: Any, environment: Environment = BURRELL) -> jax.Array:
    """The chance of a use in the next step, after a number of `uses` in `age` steps.

    1 - ((t + b) / (t + b + 1))^(nu + n): Anderson's (1989) equation 3. JAX can trace it.
    """
    return -jnp.expm1(_log_silence(environment.shape + uses, 1 / environment.scale + age, 1))


def history_log_odds(
    uses: ArrayLike, age: ArrayLike, environment: Environment = LANGUAGE
) -> np.ndarray:
    """ln odds that each memory is needed in the next step.

    A memory is formed at time 0, which does not count as a use, and is now `age` steps old.
    The last axis of `uses` holds the times of its uses, in any order, filled up with NaN where
    histories differ in length. The other axes broadcast with `age`.
    """
    times, ages = np.atleast_1d(np.asarray(uses, float)), np.asarray(age, float)
    shape = np.broadcast_shapes(times.shape[:-1], ages.shape)
    ages = np.broadcast_to(ages, shape).ravel()
    times = np.broadcast_to(np.sort(times), (*shape, times.shape[-1]))
    times = times.reshape(len(ages), times.shape[-1])
    counts = np.count_nonzero(~np.isnan(times), axis=1)
    _check(times, ages, counts, environment)
    with jax.enable_x64(True):
        if not environment.decay:
            silence = _log_silence(environment.shape + counts, 1 / environment.scale + ages, 1)
            return np.array(jnp.log(-jnp.expm1(silence)) - silence).reshape(shape)
        method = with_revivals if environment.revives else _without_revivals
        spans = np.ceil(np.log1p(ages) / math.log(SPAN))
        log_odds = np.empty(len(ages))
        for count in np.unique(counts).tolist():
            for span in np.unique(spans[counts == count]).tolist():
                alike = (counts == count) & (spans == span)
                gaps = np.diff(times[alike, :count].T, axis=0, prepend=0, append=ages[None, alike])
                log_odds[alike] = method(gaps, environment, SPAN**span)
    return log_odds.reshape(shape)


def _check(
    times: np.ndarray, ages: np.ndarray, counts: np.ndarray, environment: Environment
) -> None:
    if (wrong := ~((ages >= 0) & (ages <= OLDEST))).any():
        raise InputError(f"an age must lie between 0 and {OLDEST:g} steps, not {ages[wrong][0]:g}")
    if (wrong := (times < 0) | (times > ages[:, None])).any():
        raise InputError(
            f"a use at time {times[wrong][0]:g} lies outside its memory's life, "
            f"from 0 to {ages[wrong.any(axis=1)][0]:g}"
        )
    if environment.revives and counts.max(initial=0) > MOST_USES:
        raise InputError(
            f"a history has {counts.max()} uses; with revivals, the limit is {MOST_USES}"
        )


@jax.jit
def _log_silence(shape: Any, exposure: Any, more: Any) -> jax.Array:
    """ln chance of no use in `more` exposure, where desirability is gamma(shape, exposure)."""
    return -shape * jnp.log1p(more / exposure)


def _without_revivals(gaps: np.ndarray, environment: Environment, oldest: float) -> np.ndarray:
    """Given its decay, a memory follows Burrell's model on a clock that slows down."""
    uses, times = len(gaps) - 1, np.cumsum(gaps, axis=0)
    decays, log_weights = (x[:, None] for x in decay_rule(environment, uses, oldest, fineness=3))
    prior = environment.shape + uses, 1 / environment.scale
    lanes = times[:-1].sum(axis=0), times[-1]
    return map_blocks(lambda x: _average_decays(decays, log_weights, *prior, *x), lanes, 256)


@jax.jit
def _average_decays(
    decay: Any, log_weight: Any, shape: float, prior_time: float, total: Any, age: Any
) -> jax.Array:
    exposure = prior_time - jnp.expm1(-decay * age) / decay
    silence = _log_silence(shape, exposure, -jnp.exp(-decay * age) * jnp.expm1(-decay) / decay)
    posterior = log_weight - decay * total - shape * jnp.log(exposure)
    needed = jax.nn.logsumexp(posterior + jnp.log(-jnp.expm1(silence)), axis=0)
    return needed - jax.nn.logsumexp(posterior + silence, axis=0)
