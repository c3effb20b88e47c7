"""Curves against each other."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from recovery.criteria import FIT_CRITERIA, Fits, Scores, choose, weights
from recovery.criteria.fia import unmet_bound
from recovery.criteria.maximum_likelihood import each_aic
from recovery.curves import Curve
from recovery.inference.layout import Findings
from recovery.inference.maximum_likelihood import Fitted
from recovery.inference.variants import AS_GIVEN, VARIANTS, refit_criterion

PERCENTILES = np.arange(1, 200) / 2
_PAIRINGS = 10


def as_fits(fitted: Mapping[Curve, Fitted], variant: str = AS_GIVEN) -> Fits | None:
    """None unless every curve has that variant."""
    if not all(variant in each.measured for each in fitted.values()):
        return None
    return Fits.of([each.measured[variant] for each in fitted.values()], list(fitted))


def put_scores(scores: Scores, higher_wins: bool, found: Findings) -> None:
    value, error = (np.broadcast_to(x, scores.value.shape)[:, 0] for x in scores)
    if not np.isnan(value).any():
        weight = value / value.sum() if higher_wins else weights(value)
        found.put(score=value, score_se=error, weight=weight, selected=choose(value, higher_wins))


def compare_curves(
    analysis: str, criteria: Sequence[str], fitted: Mapping[Curve, Fitted], found: Findings
) -> None:
    if (fits := as_fits(fitted)) is None:
        return
    for name in criteria:
        if not (chosen := FIT_CRITERIA[analysis][name]).calibrated:
            own = as_fits(fitted, chosen.measure) or fits
            put_scores(chosen.score(own), chosen.higher_wins, found.at(criterion=name))
            if name == "fia":
                found.put(fia_bound=unmet_bound(own)[0])
    if analysis == "hierarchical":
        _compare_posteriors(fitted, found)
        return
    for variant in VARIANTS:
        if (refits := as_fits(fitted, variant)) is not None:
            score = FIT_CRITERIA[analysis][refit_criterion(analysis)].score(refits).value[:, 0]
            found.at(variant=variant).put(
                variant_tried=True, variant_score=score, variant_score_se=0
            )
    if analysis == "individual":
        found.put(left_out=(~fits.used).sum())
        for pair in itertools.permutations(range(len(fitted)), 2) if fits.answered[0] else ():
            each = each_aic(fits)[list(pair)]
            first, second = (list(fitted)[index].name for index in pair)
            found.at(curve=first, rival=second).put(wins=fits.summed(choose(each))[0, 0])


def _compare_posteriors(fitted: Mapping[Curve, Fitted], found: Findings) -> None:
    for curve, each in fitted.items():
        for variant, measured in each.measured.items():
            value, error = measured["evidence"][0]
            here = found.at(curve=curve.name, variant=variant)
            here.put(variant_tried=True, variant_score=value, variant_score_se=error)
    for first, second in itertools.permutations(fitted, 2):
        difference = _differences(*(fitted[curve].draws["deviance"] for curve in (first, second)))
        found.at(curve=first.name, rival=second.name).put(
            likelihood_ratio=np.percentile(difference, PERCENTILES),
            fits_better=(difference < 0).mean(),
        )


def _differences(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between independent draws, (chains, draws), each paired with several of the other's."""
    first, second = np.concatenate(first), np.concatenate(second)
    shifts = np.arange(-_PAIRINGS, _PAIRINGS + 1) * (len(first) // (2 * _PAIRINGS + 1))
    return np.concatenate([first - np.roll(second, shift) for shift in shifts])
