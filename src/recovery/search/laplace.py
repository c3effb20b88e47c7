"""Stand-ins for the analyses that sample, cheap enough to steer a search.

People and `mu` are found by Fisher scoring and the covariance by EM, and all three are integrated
out by Laplace's method, as in a nonlinear mixed model (Lindstrom & Bates, 1990). No confirmation
rests on them.
"""

import jax
import numpy as np

from recovery.counts import Counts
from recovery.fitting.hierarchical.covariance import HALF_T_DF
from recovery.fitting.hierarchical.warmup import starting_mu
from recovery.measures import Batch, Measured, amount_of_data
from recovery.priors import Prior
from recovery.search.linearised import People

_STEPS = 14
_FIRST_SD = 0.4
_LONGEST_STEP = 0.8


def _shortened(step: np.ndarray, longest: float) -> np.ndarray:
    return step / np.maximum(np.abs(step).max(axis=0) / longest, 1)


def _next_precision(
    prior: Prior, precision: np.ndarray, scatter: np.ndarray, people: int
) -> np.ndarray:
    """The mean of the precision given people's `scatter`, for (experiments, size, size)."""
    size = scatter.shape[-1]
    if prior.wishart:
        return (people + size) * np.linalg.inv(scatter + np.eye(size))
    own = HALF_T_DF * np.einsum("eii->ei", precision) + prior.sd_scale**-2
    scale = HALF_T_DF * (HALF_T_DF + size) / own
    return (people + HALF_T_DF + size - 1) * np.linalg.inv(scatter + scale[:, None] * np.eye(size))


def _price_of_covariance(prior: Prior, covariance: np.ndarray, known: np.ndarray) -> np.ndarray:
    """-2 ln of the share of their prior that the SDs and correlations keep.

    `known` is each parameter's reliability times the root of the number of people.
    """
    variance, scale = np.einsum("eii->ei", covariance), prior.sd_scale
    density = (1 + variance / scale**2 / 2) ** -3 / scale**2 / 2
    of_sds = np.log1p(known**2 / (np.pi * variance * density))
    of_correlations = np.log1p(2 / np.pi * known[:, None] * known[..., None])
    return of_sds.sum(axis=1) + np.tril(of_correlations, -1).sum(axis=(1, 2))


def _longest(step: int) -> float:
    return _LONGEST_STEP * min(1, 2 * (1 - step / _STEPS))


def approximate_marginal(batch: Batch) -> Measured:
    """Each person's own evidence, without the saturated model's deviance."""
    counts, people = batch.counts, People(batch)
    centre, certainty = batch.prior.as_normal(batch.curve)
    mean, precision = centre[:, None, None], np.diag(certainty)[..., None, None]
    alone = (x.reshape(-1, 1, x.shape[-1]) for x in (counts.correct, counts.trials))
    with jax.enable_x64(False):
        point = starting_mu(batch.curve, Counts(counts.lags[:1], *alone), batch.task, batch.prior)
        point = point.reshape(len(centre), len(counts), -1).mT
        for step in range(_STEPS - 1):
            offset = people.at(point, mean, precision)[1]
            point = point + _shortened(mean + offset - point, _longest(step))
        deviance, _, _, log_det = people.at(point, mean, precision)
    value = (deviance + log_det).T + (point - mean).T ** 2 @ certainty - np.log(certainty).sum()
    return {"marginal": value, "marginal_error": 0 * value} | amount_of_data(counts)


def approximate_posterior(batch: Batch) -> Measured:
    """What the hierarchical criteria read, without the saturated model's deviance."""
    curve, counts, prior = batch.curve, batch.counts, batch.prior
    size, people, everyone = len(curve), counts.people, People(batch)
    centre, certainty = prior.as_normal(curve)
    with jax.enable_x64(False):
        mu = starting_mu(curve, counts, batch.task, prior)
        point = mu[:, None].repeat(people, axis=1)
        precision = np.tile(np.eye(size) / _FIRST_SD**2, (len(counts), 1, 1))
        for step in range(_STEPS):
            normal = mu[:, None], precision.T[:, :, None]
            deviance, offset, spread, log_det = everyone.at(point, *normal)
            spreads = spread.sum(axis=2, dtype=float).T
            informed = people * precision - precision @ spreads @ precision
            of_mu = informed + np.diag(certainty)
            if step == _STEPS - 1:
                break
            doubt = np.linalg.inv(of_mu)
            gradient = np.einsum("eij,je->ei", precision, offset.sum(axis=1))
            gradient -= certainty * (mu.T - centre)
            longest = _longest(step)
            move = _shortened(np.einsum("eij,ej->ie", doubt, gradient), longest)
            pull = np.einsum("eij,je->ie", precision, move).astype(np.float32)
            wanted = mu[:, None] + offset + (spread * pull[:, None]).sum(axis=1)
            point, mu = point + _shortened(wanted - point, longest), (mu + move).astype(np.float32)
            apart = point - mu[:, None]
            # Doubt about mu adds to the scatter only as far as a person's own data pin them down.
            pinned = np.linalg.solve(precision, informed) / people
            scatter = np.einsum("ipe,jpe->eij", apart, apart, dtype=float) + spreads
            scatter += people * pinned @ doubt @ pinned.mT
            precision = _next_precision(prior, precision, scatter, people)

    apart, covariance = point - mu[:, None], np.linalg.inv(precision)
    reliability = np.einsum("eij,eji->ei", covariance, informed).clip(0, people) / people
    fitted = deviance.sum(axis=0, dtype=float)
    evidence = (
        fitted
        + np.einsum("ipe,eij,jpe->e", apart, precision, apart)
        + log_det.sum(axis=0)
        - people * np.linalg.slogdet(precision)[1]
        + (mu.T - centre) ** 2 @ certainty
        + np.linalg.slogdet(of_mu / certainty)[1]
        + _price_of_covariance(prior, covariance, reliability * np.sqrt(people))
    )
    shrunk = np.eye(size) - covariance @ informed / people
    effective = np.einsum("eij,eji->e", covariance, informed) + np.einsum(
        "eij,eji->e", np.linalg.solve(of_mu, informed), shrunk
    )
    values = {
        "evidence": evidence,
        "at_mean": fitted,
        "mean": fitted + effective,
        "variance": 2 * effective,
        "pointwise": fitted,
        "pointwise_variance": 4 * effective,
    }
    # Criteria expect batches of draws beside each value.
    measured = {name: value[:, None].repeat(3, axis=1) for name, value in values.items()}
    return measured | amount_of_data(counts.pooled())
