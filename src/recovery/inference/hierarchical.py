"""The hierarchical fit of one curve, and what its posterior says about the population."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from recovery.counts import Counts
from recovery.fitting import ml
from recovery.fitting.hierarchical.covariance import covariance_matrix
from recovery.fitting.hierarchical.nuts_run import (
    BRIEF,
    FULL,
    Effort,
    Sampled,
    sample_population,
)
from recovery.fitting.ml.box import search_box
from recovery.inference.condition import at_values
from recovery.inference.contrasts import Medians, influence
from recovery.inference.layout import Findings, interval
from recovery.inference.maximum_likelihood import FAILED, OK, Fitted
from recovery.inference.pointwise import check_cells
from recovery.inference.variants import (
    AS_GIVEN,
    NO_ASYMPTOTE,
    SD_PRIORS,
    Job,
    has_asymptote,
    without_asymptote,
)
from recovery.measures import Batch, amount_of_data

_CURVE_DRAWS = 1000
_LAG_STEP = 1e-4
_OUT_OF_REACH = 60


def fit_by_sampling(job: Job) -> Fitted:
    condition, curve, size = job.condition, job.curve, len(job.curve)
    draws, diagnosis, evidence_under = _sample(job.as_given, job.rng(AS_GIVEN), FULL)
    found = Findings(job.place)
    found.put(status=OK if diagnosis.converged else FAILED)
    found.put(**{name: x for name, x in diagnosis._asdict().items() if name != "converged"})
    if not diagnosis.converged:
        return Fitted(found, {})

    population = np.concatenate(draws.population).astype(float).T
    mu, linked = population[:size], np.concatenate(draws.linked).swapaxes(0, 1)
    medians, people = (np.array(curve.to_natural(list(x))) for x in (mu, linked))
    covariance = covariance_matrix(population[size:], size)
    sd = np.sqrt(np.einsum("iid->id", covariance))
    correlation = covariance / (sd[:, None] * sd)
    found.put(estimate=interval(medians, 1), mu=mu.mean(axis=1), mu_sd=mu.std(axis=1))
    found.put(mu_correlation=np.corrcoef(mu), participant_estimate=interval(people.T, 1))
    if condition.counts.people > 1:
        found.put(population_sd=interval(sd, 1), population_correlation=interval(correlation, 2))
    if has_asymptote(curve):
        asymptote = medians[list(curve.parameters).index("asymptote")]
        found.put(asymptote_above_margin=(asymptote > job.options.margin).mean())
    _describe_curve(job, medians[:, :: medians.shape[1] // _CURVE_DRAWS], found)

    evidence = evidence_under()
    measured, deviance = check_cells(job, linked, found)
    measured |= amount_of_data(condition.counts.pooled())
    measured |= {"evidence": np.array([evidence]), "converged": np.array([[True]])}
    variants = {AS_GIVEN: measured}
    refits = job.variants()
    if has_asymptote(curve):
        found.put(no_asymptote_floor=(floor := _best_without_asymptote(job)))
        if size == 1:
            # With nothing left to integrate over, the evidence is the deviance.
            variants[NO_ASYMPTOTE] = measured | {"evidence": np.array([[floor, 0]])}
        # A curve that misfits so grossly is hard to sample, and cannot matter.
        elif not floor > evidence[0] + _OUT_OF_REACH:
            refits[NO_ASYMPTOTE] = replace(job.as_given, curve=without_asymptote(curve))
    for name, batch in refits.items():
        if batch is None:
            refitted = evidence
        elif name in SD_PRIORS and not job.as_given.prior.wishart:
            refitted = evidence_under(batch.prior.sd_scale)
        else:
            refitted = _sample(batch, job.rng(name), BRIEF).evidence()
        variants[name] = measured | {"evidence": np.array([refitted])}

    kept = {"mu": mu.T, "median": medians.T, "sd": sd.T, "correlation": correlation.T}
    kept |= {"participants": people.transpose(1, 2, 0), "deviance": deviance}
    kept = {name: x.reshape(*draws.deviance.shape, *x.shape[1:]) for name, x in kept.items()}
    kept |= {"energy": draws.energy, "diverging": draws.diverging > 0, "n_steps": draws.leapfrogs}
    _, precision = job.as_given.prior.as_normal(curve)
    moves = influence(mu, linked.mean(axis=1, dtype=float).T, covariance.mean(axis=-1), precision)
    return Fitted(found, variants, kept, Medians(medians.T, pd.DataFrame(moves, condition.people)))


def _sample(batch: Batch, rng: np.random.Generator, effort: Effort) -> Sampled:
    """In units of the shortest lag, so that even the draws are the same in any unit of the file."""
    curve, counts, task = batch.curve, batch.counts, batch.task
    prior = batch.prior
    # A user's curve, or a prior on the natural scale, may have a unit built in.
    unit = 1.0 if curve.path or any(prior.natural) else counts.lag_range[0]
    shift = np.array(curve.time_powers) * math.log(unit)
    sampled = sample_population(
        curve,
        Counts(counts.lags / unit, counts.correct, counts.trials),
        task._replace(time_scale=task.time_scale / unit),
        replace(prior, mean=(prior.mean - shift).round(9) + 0.0),
        rng,
        effort,
    )
    sampled.draws.population[..., : len(curve)] += shift
    sampled.draws.linked[...] += shift[:, None]
    return sampled


def _best_without_asymptote(job: Job) -> float:
    """The sum of people's lowest deviances, which -2 ln marginal likelihood cannot be below."""
    counts = job.condition.counts
    box, index = (
        search_box(job.curve, counts.lag_range),
        list(job.curve.parameters).index("asymptote"),
    )
    box.high[index] = box.low[index]
    return float(ml.fit_curve(job.curve, counts, job.condition.task, box).deviance.sum())


def _describe_curve(job: Job, medians: np.ndarray, found: Findings) -> None:
    """The curve at the population's medians, and how fast it falls."""
    condition, curve, task = job.condition, job.curve, job.condition.task
    grid = condition.grid[:, None]
    accuracy = task.probability(at_values(curve, medians, grid, task).clip(0, 1))
    found.put(grid_accuracy=interval(accuracy, 1))
    cells = condition.cells
    in_cells = np.interp(cells.lag, condition.grid, np.median(accuracy, axis=1)) * cells.trials
    found.put(
        bin_median_accuracy=np.bincount(cells.bin, in_cells) / np.bincount(cells.bin, cells.trials)
    )

    fading = medians.copy()
    if has_asymptote(curve):
        fading[list(curve.parameters).index("asymptote")] = 0
    step = _LAG_STEP * np.maximum(grid, condition.counts.lag_range[0])
    now, later = (at_values(curve, fading, lags, task) for lags in (grid, grid + step))
    # Once nothing is left to forget, there is no rate.
    with np.errstate(divide="ignore", invalid="ignore"):
        rate = np.where(later > 1e-300, np.log(now / later) / step, np.nan)
    found.put(grid_forgetting_rate=interval(rate, 1))
