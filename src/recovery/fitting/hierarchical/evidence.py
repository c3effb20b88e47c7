"""The marginal likelihood of the hierarchical model, by nested importance sampling.

Population values are drawn from a Student t fitted to their posterior. Each value gives every
person one point, from their approximate posterior under it, and all values share those points
with the mixture as their density. A wide population so gets hundreds of points for the price of
one likelihood each, and a population with an SD near 0 still has points of its own.
"""

import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import ndtri

from recovery.blocks import kernel
from recovery.fitting import small_matrices as small
from recovery.fitting.hierarchical.posterior import Frame, Position, Posterior
from recovery.fitting.likelihood import finite
from recovery.quasi_random import as_student, log_student_density, uniform_points

VALUES = 256
_TAIL = 2.0**-24
_DEGREES_OF_FREEDOM = 6
# Likelihoods have longer tails than their stand-ins, so most points come from weakened ones.
_TEMPERING = np.linspace(1, 0.3, VALUES, dtype=np.float32) ** 1.5


class Proposal(NamedTuple):
    """The posterior mean and covariance of the population's coordinates."""

    mean: Any
    covariance: Any

    @classmethod
    def fitted_to(cls, draws: np.ndarray) -> "Proposal":
        """From (draws, coordinates, lanes)."""
        mean = draws.mean(axis=0, dtype=float)
        centred = (draws - mean).T
        return cls(mean, (centred @ centred.mT).T / len(draws))


def _density(matrix: small.Lower, centre: small.Vector, points: small.Vector) -> jax.Array:
    """exp(-|M (x - centre)|^2 / 2), with the distributions on the last axis."""
    deviation = [x[:, None] - c for x, c in zip(points, centre, strict=True)]
    white = [small.dot(row, deviation) for row in matrix]
    # A far-out population value can overflow, and its NaN must not spread to the others' sums.
    squared = small.dot(white, white)
    return jnp.where(squared < 170, jnp.exp(-squared / 2), 0)


def _integrate_person(frame: Frame, points: small.Vector, deviance: jax.Array) -> jax.Array:
    """One person's likelihood under each population value, relative to their best point's."""
    size = len(points)
    volumes = [math.prod(row[-1] for row in matrix) for matrix in (frame.whiten, frame.factor)]
    # The person's precision is C C', so C' whitens; reversing the order makes it lower triangular.
    whiten_own = [
        [frame.factor[j][i] if j > i else 1 / frame.factor[i][i] for j in reversed(range(i, size))]
        for i in reversed(range(size))
    ]
    centre = jax.tree.map(jnp.add, frame.mu, small.solve_upper(frame.factor, frame.centre))
    whiten_own, centre = small.stored((whiten_own, centre))
    mixture = _density(whiten_own, centre[::-1], points[::-1]) @ finite(jnp.reciprocal(volumes[1]))
    weight = jnp.nan_to_num(jnp.exp(-deviance / 2) / mixture, posinf=0)
    return weight @ _density(frame.whiten, frame.mu, points) * volumes[0]


@kernel
def _integrate_people(
    posterior: Posterior, population: jax.Array, uniform: jax.Array
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The log prior, and people's integrals (people, values) with the log of each one's unit."""
    stand_in = posterior.stand_in
    tempered = jax.tree.map(lambda x: x * _TEMPERING, stand_in.quadratic)
    posterior = posterior.with_stand_in(stand_in._replace(quadratic=tempered))
    point = posterior.evaluate(Position(population, list(small.stored(ndtri(uniform)))))
    deviance = jnp.nan_to_num(small.total(point.deviance), nan=jnp.inf)
    best = deviance.min(axis=1)
    each = (posterior.frame(population), point.linked, deviance - best[:, None])
    integrals = jax.lax.map(lambda person: _integrate_person(*person), each)
    # Beyond these, single precision cannot tell a person from `mu`. They hold next to no mass.
    size = len(point.linked)
    resolved = (population[size : 2 * size] > -9).all(0) & (abs(population[2 * size :]) < 5).all(0)
    return jnp.where(resolved, posterior.log_prior(population), -jnp.inf), integrals, -best / 2


def log_evidence(
    posterior: Posterior,
    proposal: Proposal,
    rng: np.random.Generator,
    rounds: int,
    repeats: int = 1,
) -> tuple[float, float]:
    """One experiment's log evidence above the saturated model's, and its Monte Carlo error.

    Each of `repeats` sets of population values gives people `rounds` sets of points.
    """
    shape = 0.85 * proposal.covariance + 1e-10 * np.eye(len(proposal.mean))
    root, count = np.linalg.cholesky(shape), len(shape)
    size, people = len(posterior.curve), posterior.cells.trials.shape[1]
    tested = np.asarray(posterior.cells.trials).any(axis=(0, 2))
    log_weights, ratios = [], []
    for _ in range(repeats):
        # Evenly spread points, made random by a shift. People's are in dimensions of their own.
        grid = uniform_points(VALUES, size + 1 + count)
        white = as_student((grid[size:] + rng.random((1 + count, 1))) % 1, _DEGREES_OF_FREEDOM)
        values = (proposal.mean[:, None] + root @ white).astype(np.float32)
        shifted = grid[:size, None] + rng.random((rounds, size, people, 1))
        uniform = (shifted - (shifted >= 1)).astype(np.float32).clip(_TAIL, 1 - _TAIL)
        results = [_integrate_people(posterior, values, x) for x in uniform]
        log_student = log_student_density((white**2).sum(axis=0), count, _DEGREES_OF_FREEDOM)
        log_student -= np.log(root.diagonal()).sum()
        log_prior, integrals, units = (np.array(x, float) for x in zip(*results, strict=True))
        unit = units[:, tested].max(axis=0)
        integrals = np.nan_to_num(integrals[:, tested], posinf=0)
        integrals *= np.exp(units[:, tested] - unit)[..., None]
        if not integrals.any(axis=-1).all():
            return np.nan, np.nan
        mean = integrals.mean(axis=0) + 1e-300
        log_prior = np.nan_to_num(log_prior[0], nan=-np.inf, neginf=-np.inf)
        log_weights.append(log_prior + np.log(mean).sum(0) + unit.sum() - log_student)
        ratios.append(integrals / mean)
    total = np.logaddexp.reduce(np.ravel(log_weights))
    weights = np.exp(np.array(log_weights) - total)
    of_values = (weights**2).sum() - 1 / weights.size
    of_points = np.einsum("srpv,sv->srp", np.array(ratios), weights).var(axis=1, ddof=1).sum()
    return total - math.log(weights.size), math.sqrt(max(of_values + of_points / rounds, 0))
