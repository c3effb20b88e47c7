"""Refits with one thing changed, which show what a verdict rests on."""

import math
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from recovery.counts import Counts
from recovery.criteria import DEFAULT_CRITERIA
from recovery.curves import Curve, Task
from recovery.distributions import Distribution
from recovery.inference.condition import Condition
from recovery.inference.settings import Options
from recovery.measures import Batch
from recovery.priors import Priors
from recovery.streams import sampler_keys, streams

AS_GIVEN = "as given"
SD_PRIORS = ("narrower SD priors", "wider SD priors")
PRIORS = ("default priors", "paper's priors", *SD_PRIORS)
TIME_SCALES = ("time_scale / 10", "time_scale x 10")
FIRST_SESSION = "first session"
NO_ASYMPTOTE = "no asymptote"
VARIANTS = (AS_GIVEN, *PRIORS, *TIME_SCALES, FIRST_SESSION, NO_ASYMPTOTE)


@dataclass(frozen=True)
class Job:
    """One analysis of one condition, under one curve."""

    analysis: str
    condition: Condition
    curve: Curve
    options: Options

    @property
    def place(self) -> dict[str, Any]:
        """Where its findings belong in the results."""
        parameters = list(self.curve.parameters)
        own = {"parameter": parameters, "other_parameter": parameters}
        return self.condition.place | own | {"analysis": self.analysis, "curve": self.curve.name}

    def rng(self, *purpose: str) -> np.random.Generator:
        return next(
            streams([self.options.seed, self.condition.label, self.curve.name, *purpose], range(1))
        )

    def batch(self, counts: Counts, task: Task, priors: Priors) -> Batch:
        purpose = [self.options.seed, self.curve.name]
        return Batch(
            self.curve, counts, task, priors, lambda: sampler_keys(purpose, range(len(counts)))
        )

    @property
    def as_given(self) -> Batch:
        return self.batch(self.condition.counts, self.condition.task, self.options.priors)

    def variants(self) -> dict[str, Batch | None]:
        """What to refit for each variant; None where this fit is the same as given."""
        given, options = self.as_given, self.options
        found: dict[str, Batch | None] = {}
        hierarchical = self.analysis == "hierarchical"
        if options.sensitivity and hierarchical:
            others = _other_priors(given, self.condition.counts.people > 1)
            found = {name: replace(given, priors=priors) for name, priors in others.items()}
        if options.sensitivity and any(curve.uses_time_scale for curve in options.candidates):
            for name, factor in zip(TIME_SCALES, (0.1, 10), strict=True):
                task = given.task._replace(time_scale=factor * given.task.time_scale)
                found[name] = replace(given, task=task) if self.curve.uses_time_scale else None
        if (last := options.first_session) is not None:
            early = self.condition.lags[self.condition.lags <= last]
            if len(early) >= len(self.curve) and early[-1] > 0:
                found[FIRST_SESSION] = replace(given, counts=self.condition.up_to(last))
        return found


def refit_criterion(analysis: str) -> str:
    """The one criterion that refits are scored by: the analysis's headline."""
    return DEFAULT_CRITERIA[analysis][0]


def has_asymptote(curve: Curve) -> bool:
    """Whether the curve has a parameter of that name, whose lowest value is 0."""
    return curve.has_asymptote and curve.parameters["asymptote"].low == 0


@cache
def without_asymptote(curve: Curve) -> Curve:
    """It keeps its name, and so its other parameters' priors.

    A prior far down the probit scale would not do: a huge SD lets some people out of it.
    """
    others = {name: each for name, each in curve.parameters.items() if name != "asymptote"}
    return replace(curve, function=partial(curve.function, asymptote=0.0), parameters=others)


def _other_priors(batch: Batch, has_population: bool) -> dict[str, Priors]:
    given, curve = batch.priors, batch.curve
    if given.base == "paper":
        others = {PRIORS[0]: replace(given, base="default", sd_scale=None)}
    else:
        # The paper's unit of time is its time_scale; so the file's own unit does not matter.
        unit = math.log(batch.task.time_scale)
        in_time_scales = {
            name: Distribution("link_normal", power * unit, 5.0)
            for (name, parameter), power in zip(
                curve.parameters.items(), curve.time_powers, strict=True
            )
            if power and parameter.prior is None
        }
        others = {PRIORS[1]: Priors("paper", None, in_time_scales | dict(given.changes))}
    if has_population:
        scale = float(np.mean(batch.prior.sd_scale))
        for name, factor in zip(SD_PRIORS, (0.5, 2), strict=True):
            others[name] = replace(given, sd_scale=factor * scale)
    return others
