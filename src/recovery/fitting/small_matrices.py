"""Linear algebra on many tiny matrices at once.

A vector is a list of arrays, and a symmetric or triangular matrix is the list of its lower rows.
Unrolled like this, the work fuses into vectorised loops; XLA's own routines are slow at this size.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

Vector = Sequence[Any]
Lower = Sequence[Sequence[Any]]
_MOST_UNROLLED = 24


def dot(left: Vector, right: Vector) -> Any:
    """The inner product over the elements that both have."""
    products = [a * b for a, b in zip(left, right, strict=False)]
    return sum(products[1:], products[0]) if products else 0


@jax.custom_vjp
def stored(tree: Any) -> Any:
    """The same arrays, but computed once, as are their gradients.

    XLA's CPU backend recomputes sums and products in each of their uses, and ignores
    `optimization_barrier` when it does so. A quotient it stores. Only LLVM, which comes after it,
    sees that this divisor is 1, and drops the division.
    """
    return jax.tree.map(lambda x: x / (1 + (x > jnp.inf)).astype(x.dtype), tree)


stored.defvjp(lambda tree: (stored(tree), None), lambda _, gradient: (stored(gradient),))


def total(array: jax.Array) -> jax.Array:
    """The sum over the first axis, in the forms that XLA vectorises; its reductions it does not."""
    if array.ndim == 2:
        return jnp.matmul(jnp.ones(len(array), array.dtype), array, precision="highest")
    if len(array) > _MOST_UNROLLED:
        return array.sum(axis=0)
    return sum(list(array)[1:], array[0])


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def repeat(count: int, array: jax.Array) -> jax.Array:
    """`array` broadcast along a new first axis, with `total` for its gradient."""
    return jnp.broadcast_to(array, (count, *array.shape))


repeat.defvjp(lambda count, array: (repeat(count, array), None), lambda _, __, g: (total(g),))


def symmetric_times(matrix: Lower, vector: Vector) -> list[Any]:
    size = range(len(matrix))
    return [dot([matrix[max(i, j)][min(i, j)] for j in size], vector) for i in size]


def cholesky(matrix: Lower) -> list[list[Any]]:
    """The lower Cholesky factor, with its diagonal inverted to spare divisions."""
    factor: list[list[Any]] = []
    for i, entries in enumerate(matrix):
        row: list[Any] = []
        for j in range(i):
            row.append(stored((entries[j] - dot(row, factor[j])) * factor[j][j]))
        factor.append([*row, stored(jax.lax.rsqrt(entries[i] - dot(row, row)))])
    return factor


def solve_lower(factor: Lower, vector: Vector) -> list[Any]:
    """C^-1 v, for a factor C from `cholesky`."""
    solution: list[Any] = []
    for row, value in zip(factor, vector, strict=True):
        solution.append(stored((value - dot(row, solution)) * row[-1]))
    return solution


def solve_upper(factor: Lower, vector: Vector) -> list[Any]:
    """C'^-1 v, for a factor C from `cholesky`."""
    solution: list[Any] = []
    for i in reversed(range(len(factor))):
        below = [row[i] for row in factor[i + 1 :]]
        solution.insert(0, stored((vector[i] - dot(below, solution)) * factor[i][i]))
    return solution


def solve(matrix: Lower, vector: Vector) -> list[Any]:
    factor = cholesky(matrix)
    return solve_upper(factor, solve_lower(factor, vector))
