"""The sampler's compiled steps, on a block of lanes with one chain each."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.random import threefry2x32_p

from recovery.blocks import kernel
from recovery.fitting import small_matrices as small
from recovery.fitting.hierarchical.posterior import Point, Position, Posterior
from recovery.fitting.hierarchical.summary import Sums

_MOST_AT_ONCE = 80


class Chain(NamedTuple):
    key: Any
    point: Point
    step: Any
    steps: Any
    """The mean number of leapfrog steps in a trajectory."""
    spread: Any
    """A root of the population coordinates' covariance: (columns, coordinates, lanes)."""


class Trace(NamedTuple):
    population: Any
    deviance: Any
    gradient: Any
    """By the population coordinates, or NaN where the trajectory was rejected."""


def _choose(accept: jax.Array, new: Any, old: Any) -> Any:
    return jax.tree.map(lambda a, b: jnp.where(accept, a, b), new, old)


def _normal(uniform: jax.Array) -> jax.Array:
    return small.stored(2**0.5 * jax.lax.erf_inv(2 * uniform - 1))


def _energy(posterior: Posterior, point: Point, momentum: Position) -> tuple[Any, Any]:
    """The Hamiltonian's terms for each person and for the population."""
    return (
        small.dot(momentum.residuals, momentum.residuals) / 2 - point.log_density,
        small.total(momentum.population**2) / 2 - posterior.log_prior(point.position.population),
    )


def _trajectory(
    posterior: Posterior, chain: Chain, step: jax.Array, steps: jax.Array, momentum: Position
) -> tuple[Position, Position, jax.Array]:
    """Leapfrog, with each lane resting once it has taken its own number of `steps`."""
    transposed = chain.spread.swapaxes(0, 1)

    def drift(position: Position, momentum: Position, time: jax.Array) -> Position:
        direction = small.total(chain.spread * momentum.population[:, None])
        velocity = Position(direction, momentum.residuals)
        return jax.tree.map(lambda x, v: x + time * v, position, velocity)

    def leap(index: jax.Array, state: tuple[Position, Position, Any]) -> tuple[Any, ...]:
        position, momentum, last_gradient = state
        gradient = posterior.gradient(position)
        force = Position(small.total(transposed * gradient.population[:, None]), gradient.residuals)
        moving = index < steps
        kicked = jax.tree.map(lambda p, f: p + step * f, momentum, force)
        momentum = _choose(moving, kicked, momentum)
        position = drift(position, momentum, step * jnp.clip((steps - index) / 2, 0, 1))
        return position, momentum, jnp.where(moving, gradient.population, last_gradient)

    start = drift(chain.point.position, momentum, step / 2)
    return jax.lax.fori_loop(0, steps.max(), leap, (start, momentum, start.population))


def _hamiltonian_move(
    posterior: Posterior, chain: Chain, index: jax.Array, momentum: Position, uniform: jax.Array
) -> tuple[Point, jax.Array, jax.Array]:
    """The next point, the move's acceptance probability, and a gradient seen near its end."""
    # Jitter keeps trajectories from resonating, and lets a chain through stiff places.
    step = chain.step * (1.2 - 0.8 * (index * 0.4142136 % 1) ** 2)
    steps = jnp.ceil(chain.steps * (0.45 + index * 0.6180340 % 1)).astype(int)
    end, end_momentum, gradient = _trajectory(posterior, chain, step, steps, momentum)
    proposal = posterior.evaluate(end)
    of_each, of_all = jax.tree.map(
        jnp.subtract,
        _energy(posterior, chain.point, momentum),
        _energy(posterior, proposal, end_momentum),
    )
    acceptance = jnp.nan_to_num(jnp.exp(jnp.minimum(small.total(of_each) + of_all, 0)))
    acceptance = small.stored(acceptance)
    accept = uniform < acceptance
    return _choose(accept, proposal, chain.point), acceptance, jnp.where(accept, gradient, jnp.nan)


def _independent_move(
    posterior: Posterior, point: Point, index: jax.Array, normal: jax.Array, uniform: jax.Array
) -> Point:
    """A fresh proposal for each person, now and then a wide one, to reach other modes."""
    width = 1 + 1.5 * (index * 0.7320508 % 1) ** 4
    population, residuals = point.position
    fresh = list(width * normal)
    proposal = posterior.evaluate(Position(population, fresh))
    reverse = (small.dot(fresh, fresh) - small.dot(residuals, residuals)) / (2 * width**2)
    swap = small.stored(proposal.log_density - point.log_density + reverse - jnp.log(uniform)) > 0
    position = Position(population, _choose(swap, fresh, residuals))
    return Point(position, *_choose(swap, proposal[1:], point[1:]))


def _uniforms(key: jax.Array, iteration: jax.Array, count: int) -> jax.Array:
    """(count, lanes), strictly between 0 and 1, from each lane's own key.

    `jax.random` would put the lanes first, and use only one of the two words that a hash gives.
    """
    counter = jnp.arange(-(-count // 2), dtype=jnp.uint32)[:, None]
    words = threefry2x32_p.bind(*jnp.broadcast_arrays(*key, iteration.astype(jnp.uint32), counter))
    top_bits = (jnp.concatenate(words)[:count] >> 9).astype(jnp.int32)
    return small.stored((top_bits.astype(jnp.float32) + 0.5) * 2.0**-23)


def _iterate(
    posterior: Posterior, chain: Chain, index: jax.Array
) -> tuple[Point, jax.Array, jax.Array]:
    """Both moves, with the first one's acceptance probability and gradient."""
    size, people, shared = len(posterior.curve), len(chain.point.log_density), len(chain.spread)
    normals = 2 * size * people + shared
    uniform = _uniforms(chain.key, index, normals + people + 1)
    normal = _normal(uniform[:normals])
    own, fresh = normal[shared:].reshape(2, size, people, -1)
    momentum = Position(normal[:shared], list(own))
    point, acceptance, gradient = _hamiltonian_move(posterior, chain, index, momentum, uniform[-1])
    point = _independent_move(posterior, point, index, fresh, uniform[normals:-1])
    return point, acceptance, gradient


@kernel
def _advance(
    posterior: Posterior,
    chain: Chain,
    sums: Sums,
    span: tuple[int, int],
    gain: float,
    target: float,
) -> tuple[Chain, Sums, Trace]:
    def iterate(index: jax.Array, state: tuple[Chain, Sums, Trace]) -> tuple[Chain, Sums, Trace]:
        chain, sums, trace = state
        point, acceptance, gradient = _iterate(posterior, chain, index)
        step = jnp.clip(chain.step * jnp.exp(gain * (acceptance - target)), 1e-4, 1.5)
        seen = Trace(point.position.population, small.total(small.total(point.deviance)), gradient)
        write = partial(jax.lax.dynamic_update_index_in_dim, index=index - span[0], axis=0)
        trace = jax.tree.map(write, trace, seen)
        return chain._replace(point=point, step=step), sums.plus(point), trace

    rows = jnp.zeros((_MOST_AT_ONCE, *chain.point.position.population.shape))
    return jax.lax.fori_loop(*span, iterate, (chain, sums, Trace(rows, rows[:, 0], rows)))


def advance(
    posterior: Posterior,
    chain: Chain,
    sums: Sums,
    iterations: range,
    gain: float = 0.0,
    target: float = 0.0,
) -> tuple[Chain, Sums, Trace]:
    """`iterations`, added to `sums`.

    The step size adapts, at a rate of `gain`, towards an acceptance of `target`.
    """
    traces = []
    for first in iterations[::_MOST_AT_ONCE]:
        stop = min(first + _MOST_AT_ONCE, iterations.stop)
        chain, sums, trace = _advance(posterior, chain, sums, (first, stop), gain, target)
        traces.append(Trace(*(np.asarray(rows)[: stop - first] for rows in trace)))
    return chain, sums, joined(traces)


def joined(parts: list[Any]) -> Any:
    """Trees of arrays with iterations on the first axis, one after another."""
    return jax.tree.map(lambda *each: np.concatenate(each), *parts)
