"""The answers to the function and the fate question, from one condition's stored results."""

import json
import math
from typing import NamedTuple

import numpy as np
import xarray as xr

from recovery.criteria import FIT_CRITERIA, choose
from recovery.inference.maximum_likelihood import FAILED
from recovery.inference.variants import AS_GIVEN, NO_ASYMPTOTE, VARIANTS
from recovery.study.goals import ANALYSES

_SIGNIFICANT = 0.05
SURE = 0.95
"""The probability with which an asymptote must exceed the margin."""


class Dispersion(NamedTuple):
    """Around the curve that leaves the least, in the finest analysis that can tell."""

    ratio: float
    p: float
    correlation: float
    analysis: str
    curve: str

    @property
    def found(self) -> bool:
        return self.p < _SIGNIFICANT


class Function(NamedTuple):
    """Which curve?"""

    analysis: str
    criterion: str
    winners: list[str]
    """Several only in a tie."""
    runner_up: str | None
    lead: float
    """In the criterion's units."""
    error: float
    log_ratio: float
    """Of the winner's weight to the runner-up's, after allowing for overdispersion."""
    decisive: bool


class Fate(NamedTuple):
    """Does memory stay above chance?"""

    answer: str
    """`above chance`, `falls to chance` or `undecided`."""
    curve: str
    """The best with an asymptote."""
    rival: str
    """The best without: a candidate, or one with its asymptote held at 0."""
    log_ratio: float
    """Of their evidences, after allowing for overdispersion."""
    above_margin: float


def criteria_of(results: xr.Dataset) -> dict[str, list[str]]:
    return json.loads(results.attrs["criteria"])


def parameters_of(results: xr.Dataset) -> dict[str, list[str]]:
    return json.loads(results.attrs["parameters"])


def study_files(results: xr.Dataset) -> list[str]:
    return [each["file"] for each in json.loads(results.attrs["studies"]).values() if each["file"]]


def own_cells(one: xr.Dataset) -> np.ndarray:
    """Which of the file's cells belong to this condition."""
    return one.cell_condition.values == one.condition.item()


def dispersion_of(one: xr.Dataset) -> Dispersion | None:
    for analysis in ("hierarchical", "individual", "group"):
        if analysis in one.analysis and one.dispersion.sel(analysis=analysis).notnull().any():
            curve = one.dispersion.sel(analysis=analysis).idxmin("curve").item()
            fit = one.sel(analysis=analysis, curve=curve)
            values = fit.dispersion.item(), fit.dispersion_p.item(), fit.overdispersion.item()
            return Dispersion(*values, analysis, curve)
    return None


def _inflation(one: xr.Dataset) -> float:
    """Overdispersion inflates differences in deviance by its ratio, as in quasi-likelihood."""
    dispersion = dispersion_of(one)
    return dispersion.ratio if dispersion and dispersion.found else 1.0


def function_verdict(one: xr.Dataset) -> Function | None:
    """By the first criterion of the best analysis that has an answer."""
    criteria = criteria_of(one)
    for analysis, criterion in ((a, criteria[a][0]) for a in ANALYSES if a in criteria):
        scored = one[["score", "score_se", "weight", "selected"]].sel(
            analysis=analysis, criterion=criterion, drop=True
        )
        table = scored.to_pandas().dropna()
        if not len(table):
            continue
        counted = FIT_CRITERIA[analysis][criterion].counts_people
        table = table.sort_values("score", ascending=not counted, kind="stable")
        winners = list(table.index[table.selected > 0])
        if len(table) == 1 or len(winners) > 1:
            return Function(analysis, criterion, winners, None, 0, 0, 0, False)
        lead = abs(table.score.iloc[1] - table.score.iloc[0])
        error = math.hypot(*table.score_se.iloc[:2])
        # A count of people is no ratio of evidence.
        log_ratio = math.nan if counted else lead / 2 / _inflation(one)
        decisive = log_ratio >= math.log(one.attrs["decisive"]) and lead > 2 * error
        return Function(
            analysis, criterion, winners, table.index[1], lead, error, log_ratio, decisive
        )
    return None


def fate_answer(log_ratio: float, above_margin: float, decisive: float) -> str:
    if log_ratio >= math.log(decisive) and above_margin >= SURE:
        return "above chance"
    return "falls to chance" if log_ratio <= -math.log(decisive) else "undecided"


def fate_verdict(one: xr.Dataset) -> Fate | None:
    """None without a curve that has an asymptote, or if a fit that matters failed."""
    having = one.asymptote_above_margin.notnull()
    if not having.any() or (one.status.sel(analysis="hierarchical") == FAILED).any():
        return None
    evidence = one.variant_score.sel(analysis="hierarchical")
    given = evidence.sel(variant=AS_GIVEN, drop=True)
    without = evidence.sel(variant=NO_ASYMPTOTE, drop=True).where(having, given)
    curve = given.where(having).idxmin("curve").item()
    # A curve that was not sampled without its asymptote is taken to be as good as it could be. That
    # can stop a claim of an asymptote, but cannot show that there is none.
    for rivals in (without, without.fillna(one.no_asymptote_floor)):
        log_ratio = (rivals.min() - given.sel(curve=curve)).item() / 2 / _inflation(one)
        if log_ratio < math.log(one.attrs["decisive"]):
            break
    if log_ratio < math.log(one.attrs["decisive"]) and rivals is not without:
        return None
    rival = rivals.idxmin("curve").item()
    above = one.asymptote_above_margin.sel(curve=curve).item()
    answer = fate_answer(log_ratio, above, one.attrs["decisive"])
    held = f"{rival} with no asymptote" if having.sel(curve=rival) else rival
    return Fate(answer, curve, held, log_ratio, above)


def variant_winners(one: xr.Dataset, analysis: str) -> dict[str, list[str]]:
    """The best curve under each variant that was tried; none where a refit failed."""
    fitted = one.sel(analysis=analysis)
    fitted = fitted.sel(curve=fitted.variant_score.sel(variant=AS_GIVEN).notnull().values)
    winners = {}
    for variant in VARIANTS:
        here = fitted.sel(variant=variant)
        if variant != NO_ASYMPTOTE and here.variant_tried.any():
            winners[variant] = list(here.curve.values[choose(here.variant_score.values) > 0])
    return winners


def decisive_variants(one: xr.Dataset, analysis: str, curves: list[str]) -> dict[str, bool]:
    """Under each variant that has their scores, whether one of `curves` leads all other curves."""
    scores = one.variant_score.sel(analysis=analysis).to_pandas()
    lead = scores.drop(columns=curves).min(axis=1) - scores[curves].min(axis=1)
    return (lead.dropna() / 2 / _inflation(one) >= math.log(one.attrs["decisive"])).to_dict()
