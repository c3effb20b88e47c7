"""Rules for averaging over the desirability and the decay of memories.

After n uses, the posterior of the log of either is a smooth bump, at least about 1 / sqrt(n) wide,
which may lie anywhere in a wide range. The trapezoidal rule needs the fewest nodes for that.
"""

import math

import numpy as np
from scipy import special

from recovery.rational.environment import Environment

SPAN = 4.0
"""A rule serves the histories whose ages lie between `oldest / SPAN` and `oldest`."""
_STEP = 1.9
"""Between nodes, in widths of the narrowest posterior."""
_NEGLIGIBLE = 7
"""In log likelihood, below the best node."""


def decay_rule(
    environment: Environment, uses: int, oldest: float, fineness: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Decays, and log weights that follow their exponential prior up to a constant."""
    mean, shape = environment.decay, environment.shape + uses
    unrevived = min(oldest, 3 * environment.revival_interval)
    low = min(mean / 4, 1 / unrevived / math.sqrt(1 + shape)) / fineness**2
    # A burst favours fast decay, until it would need a desirability that the prior rules out.
    pull = shape / (1 + (10 + shape / 2) * mean / environment.scale)
    top = mean * special.gammainccinv(1 + pull, 1e-4)
    decays, log_weights = _ladder(1, low, top, _STEP / math.sqrt(shape + 3) / fineness)
    return decays, log_weights - decays / mean


def joint_rule(environment: Environment, uses: int, oldest: float) -> np.ndarray:
    """Desirabilities, decays and log weights, for their prior times desirability^uses."""
    shape, prior_time = environment.shape + uses, 1 / environment.scale
    low, high = special.gammaincinv(shape + 1, [0.03, 1 - 1e-4])
    youngest, step = oldest / SPAN if oldest > 1 else 0, _STEP / math.sqrt(shape + 2)
    decays, log_weights = decay_rule(environment, uses, oldest)
    columns = []
    for index, (decay, log_weight) in enumerate(zip(decays, log_weights, strict=True)):
        # The time that a memory has spent desirable lies between about these two.
        least = -math.expm1(-decay * youngest) / decay
        most = min(oldest, (1 + uses / 4 + oldest / environment.revival_interval) / decay)
        # Staggered, so that the errors at neighbouring decays cancel.
        lowest = low / (prior_time + most) * math.exp(step * (index * 0.382 % 1 - 0.5))
        rates, own = _ladder(shape, lowest, high / (prior_time + least), step)
        own -= rates * prior_time
        # A history favours high rates no more than a silence of the same length does.
        score = own + np.log(rates) - _silence_loss(rates, decay, environment, youngest)
        kept = np.flatnonzero(score > score.max() - _NEGLIGIBLE)[-1] + 1
        columns.append([rates[:kept], np.full(kept, decay), own[:kept] + log_weight])
    return np.concatenate(columns, axis=1)


def _silence_loss(
    rates: np.ndarray, decay: float, environment: Environment, age: float
) -> np.ndarray:
    """About -ln chance of no use, neither before the first revival nor after any later one."""
    ending = decay + 1 / environment.revival_interval
    expected = -rates / ending * math.expm1(-ending * age)
    return expected - age / environment.revival_interval * np.expm1(-expected / 2)


def _ladder(shape: float, low: float, top: float, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and log weights for x^(shape - 1) dx, `step` apart in ln x, from `low` to `top`.

    One more node stands for the endless rungs below `low`, with their total weight and their mean.
    """
    nodes = low * np.exp(step * np.arange(-1, max(1, math.log(top / low) / step)))
    log_weights = shape * np.log(nodes)
    log_weights[0] -= math.log(-math.expm1(-shape * step))
    nodes[0] *= math.expm1(-shape * step) / math.expm1(-(shape + 1) * step)
    return nodes, log_weights
