"""The chance of need under decay and revivals, without simulation.

Given a memory's desirability and decay, a history's likelihood is a product of small matrices.
Quadrature then averages over the two.
"""

import math
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from recovery.blocks import map_blocks, pad
from recovery.rational.chains import Chain, chains
from recovery.rational.environment import Environment
from recovery.rational.quadrature import joint_rule

MOST_USES = 50
"""In one history: the work grows as about the third power of their number."""


def with_revivals(gaps: np.ndarray, environment: Environment, oldest: float) -> np.ndarray:
    """ln odds of a use in the next step, from the (uses + 1, histories) silences around uses."""
    uses = len(gaps) - 1
    nodes = _nodes(environment, uses, oldest)
    size = 2048 if gaps.shape[1] > 256 else 16

    def average(block: np.ndarray) -> Any:
        silences = pad(block.astype(nodes[0].use.dtype), (MOST_USES + 1,))
        history = jax.device_put((silences, block.sum(axis=0), uses))
        sums = jax.device_put(np.repeat([[-np.inf], [0], [0]], size, axis=1))
        for node in nodes:
            sums = _add_node(sums, node, *history)
        return sums

    _, needed, unneeded = map_blocks(average, gaps, size)
    return np.log(needed / unneeded)


@partial(jax.jit, compiler_options={"xla_cpu_prefer_vector_width": 512})
def _add_node(sums: jax.Array, node: Chain, gaps: jax.Array, age: Any, uses: int) -> jax.Array:
    """`sums` holds a log scale, and on it the likelihoods with and without a use next step."""

    def silence(index: int) -> jax.Array:
        return jnp.exp(-node.faster[:, None] * gaps[index])

    def use(index: int, state: jax.Array) -> jax.Array:
        return jnp.matmul(node.use, state, precision="highest") * silence(index)

    state = jax.lax.fori_loop(1, uses + 1, use, node.fresh[:, None] * silence(0))
    likelihoods = jnp.matmul(node.outcomes, state, precision="highest")
    log_weight = node.log_weight - node.slowest * age
    scale = jnp.maximum(sums[0], log_weight)
    added = likelihoods * jnp.exp(log_weight - scale)
    return jnp.vstack([scale, sums[1:] * jnp.exp(sums[0] - scale) + added])


@lru_cache(maxsize=32)
def _nodes(environment: Environment, uses: int, oldest: float) -> list[Chain]:
    rule = joint_rule(environment, uses, oldest)
    # Single precision has the digits, but not always the range.
    rarest = math.log1p(rule[1].max() * environment.revival_interval)
    dtype = np.float32 if (uses + 1) * rarest / 2 + environment.shape + uses < 55 else np.float64
    nodes: list[Chain] = []
    for log_weight, slowest, *rest in chains(rule, environment, uses, oldest):
        nodes += map(Chain, log_weight, slowest, *(array.astype(dtype) for array in rest))
    return jax.device_put(nodes)
