"""The data-informed parametric bootstrap cross-fitting method (Wagenmakers et al., 2004).

Each curve, as fitted to these data, generates experiments, and every curve is fitted to each. The
offsets that best recover the generating curve are then added to the real deviances.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from recovery.counts import Counts
from recovery.criteria import CRITERIA, Fits, Scores
from recovery.criteria.pbcm import learn_offsets
from recovery.curves import Curve
from recovery.fitting import ml
from recovery.inference.comparison import as_fits, put_scores
from recovery.inference.condition import at_values
from recovery.inference.layout import Findings
from recovery.inference.maximum_likelihood import Fitted
from recovery.inference.variants import Job
from recovery.measures import measure

REPLICATIONS = {"individual": 500, "group": 500, "hierarchical": 100}
_CELLS_AT_ONCE = 2**20
_RESAMPLES = 30
_LEAST_ANSWERED = 0.8


def simulate_from(job: Job, draws: Any) -> np.ndarray:
    """Every curve's deviance, (curves, replications), on data from the job's curve."""
    condition, rng = job.condition, job.rng("pbcm", job.analysis)
    counts = condition.counts.pooled() if job.analysis == "group" else condition.counts
    curves, criterion = condition.fittable(job.options.candidates), CRITERIA[job.analysis]["pbcm"]
    total, parts = REPLICATIONS[job.analysis], []
    step = max(1, _CELLS_AT_ONCE // counts.lags.size)
    for first in range(0, total, step):
        trials = counts.trials.repeat(min(step, total - first), axis=0)
        if draws:
            people = np.concatenate(draws["participants"])
            values = people[rng.integers(len(people), size=len(trials))].astype(float)
        else:
            # Estimates from resampled answers carry the doubt about the parameters.
            resampled = rng.binomial(trials, counts.correct / np.maximum(counts.trials, 1))
            values = ml.fit_curve(
                job.curve, Counts(counts.lags, resampled, trials), condition.task
            ).estimates
        retention = at_values(
            job.curve, np.moveaxis(values, -1, 0)[..., None], counts.lags, condition.task
        )
        chance = condition.task.probability(np.nan_to_num(retention).clip(0, 1))
        simulated = Counts(counts.lags, rng.binomial(trials, chance), trials)
        batches = (
            replace(job, curve=curve).batch(simulated, condition.task, job.options.priors)
            for curve in curves
        )
        measured = [measure(criterion.measure, job.analysis, batch) for batch in batches]
        parts.append(criterion.score(Fits.of(measured, curves)).value)
    return np.concatenate(parts, axis=1)


def put_calibrated(
    analysis: str, fitted: Mapping[Curve, Fitted], simulated: np.ndarray, found: Findings
) -> None:
    """From (generating curves, curves, replications). The error is that of the offsets."""
    generators, _, count = simulated.shape
    found.at(generator=found.place["curve"], replication=np.arange(count)).put(mimicry=simulated)
    deviances, truth = np.concatenate(simulated, axis=1), np.arange(generators).repeat(count)
    answered = np.flatnonzero(~np.isnan(deviances).any(axis=0))
    if np.bincount(truth[answered], minlength=generators).min() < _LEAST_ANSWERED * count:
        return

    def offsets(chosen: np.ndarray) -> np.ndarray:
        learned = learn_offsets(deviances[:, chosen], truth[chosen])
        return learned - learned.mean()

    resamples = np.random.default_rng(0).choice(answered, (_RESAMPLES, len(answered)))
    error = np.std([offsets(chosen) for chosen in resamples], axis=0, ddof=1)
    fits = as_fits(fitted)
    assert fits is not None
    real = CRITERIA[analysis]["pbcm"].score(fits)
    scores = Scores(real.value + offsets(answered)[:, None], np.hypot(real.error, error[:, None]))
    put_scores(scores, False, found.at(criterion="pbcm"))
