"""A decaying, reviving memory as a Markov chain with few states.

Take a memory of desirability `rate` and decay `d`. Uses at the rate `rate * exp(-d u)` are the
same process as a stock of Poisson(rate / d) pending uses, each of which comes at the rate `d`. A
revival draws the stock afresh. The stock is a Markov chain, so a history's likelihood is a product
of matrices, one for each silence and one for each use. In the basis of the Poisson's orthogonal
(Charlier) polynomials, a few terms are enough however large the stock, and a silence is the
exponential of a symmetric tridiagonal matrix.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recovery.rational.environment import Environment

_TERMS = np.array([4, 8, 12, 16, 20, 24, 32, 48, 64, 96, 128])
"""The sizes of chains. Each needs a kernel of its own."""


class Chain(NamedTuple):
    """The chain at a quadrature node, in the coordinates that make silence diagonal."""

    log_weight: np.ndarray
    slowest: np.ndarray
    """The least rate at which a silence loses likelihood."""
    faster: np.ndarray
    """(terms,): each coordinate's rate, less the slowest."""
    fresh: np.ndarray
    """(terms,): a stock just drawn."""
    use: np.ndarray
    """(terms, terms)."""
    outcomes: np.ndarray
    """(2, terms): sums over stocks, with and without a use in the next step."""


def chains(rule: np.ndarray, environment: Environment, uses: int, oldest: float) -> Iterator[Chain]:
    """The chains at a rule's nodes, with those of each size stacked along a first axis.

    Most nodes need few terms. The constants were fitted to keep the log odds within about 0.005 of
    those from far longer chains, for bursts, clusters and scattered uses in 70 environments.
    """
    rate, decay, _ = rule
    interval, mean = environment.revival_interval, rate / decay
    drained = -np.expm1(-1.1 * decay * min(oldest, interval))
    # How much of the stock a silence drains, and the longest burst that a node has to explain.
    stock = drained * np.minimum(drained * mean, 0.75 * (environment.shape + uses) + 2)
    burst = np.minimum(uses, 2 * (rate / environment.scale + mean * (1 + oldest / interval)))
    # Where revivals are rare, smaller errors would pass for them.
    rarity = np.log10(np.clip(decay * interval, 1, 1e6))
    needed = 3 + stock / 6 + np.sqrt(stock) * (3.2 + 1.5 * rarity) + 0.7 * np.cbrt(drained) * burst
    sizes = _TERMS[np.searchsorted(_TERMS[:-1], needed)]
    for terms in np.unique(sizes):
        yield _stacked(rule[:, sizes == terms], drained[sizes == terms], interval, uses, terms)


def _stacked(
    rule: np.ndarray, drained: np.ndarray, interval: float, uses: int, terms: int
) -> Chain:
    (rate, decay, log_weight), order = rule, np.arange(terms)
    # A use lowers the stock.
    lower = np.zeros((len(rate), terms, terms))
    lower[:, order[:-1], order[:-1]] = 1
    lower[:, order[:-1], order[1:]] = np.sqrt(np.outer(decay / rate, order[1:]))
    # Leaving out the last row keeps the empty stock exactly silent. Where the stock cannot run
    # out, that would only give the chain a way to explain silences that the memory does not have.
    lower[:, -1, -1] = drained < 0.4
    revive = np.diag(order > 0) / interval
    rates, basis = _tridiagonal_eigen(rate[:, None, None] * lower.mT @ lower + revive)
    # Rescaled so that a rare, large stock does not underflow.
    scales = np.maximum(decay / rate, 1)[:, None] ** (order / 2)
    # A use in a burst keeps the state's size, and one that needs a revival divides it by `gain`^2.
    gain = np.sqrt(1 + np.minimum(decay * interval, 1e6))
    use = (gain[:, None] * scales)[..., None] * (basis.mT @ lower @ basis) / scales[:, None]
    chances = np.stack([-np.expm1(-rates), np.exp(-rates)], axis=1)
    return Chain(
        log_weight - uses * np.log(gain),
        rates[:, 0],
        rates - rates[:, :1],
        basis[:, 0] * scales,
        use,
        chances * (basis[:, 0] / scales)[:, None],
    )


def _tridiagonal_eigen(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like `eigh`, but even tiny components are accurate: a burst of uses rests on them.

    Each vector is rebuilt outwards from its largest component, by ratios of neighbours that are
    found by elimination from the ends, the direction in which it is stable.
    """
    values, vectors = np.linalg.eigh(matrices)
    size, peak = values.shape[1], np.abs(vectors).argmax(axis=1)
    for inward, rows in [(1, range(size - 1)), (-1, range(size - 1, 0, -1))]:
        ratios, carried = {}, 0.0
        for row in rows:
            coupling = matrices[:, row, row + inward, None]
            pivot = values - matrices[:, row, row, None] - carried
            ratios[row] = coupling / np.where(pivot == 0, 1e-100, pivot)
            carried = coupling * ratios[row]
        for row in reversed(rows):
            outside = inward * (peak - row) > 0
            vectors[:, row] = np.where(
                outside, ratios[row] * vectors[:, row + inward], vectors[:, row]
            )
    return values, vectors
