"""The individual and the group fit of one curve."""

from typing import Any, NamedTuple

import numpy as np

from recovery.criteria import CRITERIA
from recovery.fitting.ml.intervals import profile_curve
from recovery.inference.condition import at_values
from recovery.inference.contrasts import Medians
from recovery.inference.dispersion import dispersion
from recovery.inference.layout import Findings
from recovery.inference.variants import AS_GIVEN, Job
from recovery.measures import Measured, measure

OK, FAILED, TOO_FEW_LAGS = "ok", "failed", "too few lags"


class Fitted(NamedTuple):
    findings: Findings
    measured: dict[str, Measured]
    """What the criteria need, for each variant and for each further measure."""
    draws: Any = None
    """The posterior, if there is one."""
    medians: Medians | None = None
    """What contrasts need of it."""


def fit_by_likelihood(job: Job) -> Fitted:
    condition, curve, individual = job.condition, job.curve, job.analysis == "individual"
    counts = condition.counts if individual else condition.counts.pooled()
    fit, limits = profile_curve(curve, counts, condition.task)
    measured = measure("fit", job.analysis, job.as_given)
    # Tracing the profiles now and then finds a better optimum.
    measured |= {"deviance": fit.deviance, "converged": fit.converged}

    enough = measured["lags"][0] >= len(curve)
    status = np.where(enough, np.where(fit.converged[0], OK, FAILED), TOO_FEW_LAGS)
    ok = status == OK
    values = {
        "status": status,
        "deviance": np.where(ok, fit.deviance[0], np.nan),
        "estimate": np.where(
            ok[:, None, None], np.concatenate([fit.estimates[0, ..., None], limits], -1), np.nan
        ),
        "at_bound": fit.at_bound[0] & ok[:, None],
    }
    found = Findings(job.place)
    person, slot = np.nonzero(counts.trials[0] * ok[:, None])
    chance = _accuracy(job, fit.estimates[0, person].T, counts.lags[person, slot])
    leverage = len(curve) / measured["lags"][0, person]
    correct, trials = (x[0, person, slot] for x in (counts.correct, counts.trials))
    found.put(**dispersion(correct, trials, chance, leverage))
    if individual:
        found.put(**{f"participant_{name}": value for name, value in values.items()})
        found.put(status=FAILED if FAILED in status else OK if ok.any() else TOO_FEW_LAGS)
        found.put(deviance=values["deviance"][enough].sum() if enough.any() else np.nan)
        own = values["estimate"][condition.cells.person, :, 0].T
        found.put(cell_individual=_accuracy(job, own, condition.cells.lag.to_numpy()))
    else:
        found.put(**{name: value[0] for name, value in values.items()})
        line = _accuracy(job, values["estimate"][0, :, :1], condition.grid)
        found.at(statistic="estimate").put(grid_accuracy=line)

    variants = {
        name: measure("fit", job.analysis, batch) if batch else measured
        for name, batch in job.variants().items()
    }
    needed = {CRITERIA[job.analysis][name].measure for name in job.options.criteria[job.analysis]}
    others = {name: measure(name, job.analysis, job.as_given) for name in needed - {"fit"}}
    return Fitted(found, {AS_GIVEN: measured} | variants | others)


def _accuracy(job: Job, natural: np.ndarray, lags: np.ndarray) -> np.ndarray:
    task = job.condition.task
    return task.probability(at_values(job.curve, natural, lags, task).clip(0, 1))
