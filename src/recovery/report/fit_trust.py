"""What a fit's verdicts do and do not turn on."""

import json
from collections.abc import Iterator

import xarray as xr

from recovery.inference.variants import (
    AS_GIVEN,
    FIRST_SESSION,
    PRIORS,
    TIME_SCALES,
    refit_criterion,
)
from recovery.inference.verdicts import (
    Function,
    criteria_of,
    decisive_variants,
    dispersion_of,
    fate_verdict,
    function_verdict,
    variant_winners,
)
from recovery.report.words import listing


def trust(one: xr.Dataset) -> Iterator[str]:
    """For one condition's results."""
    verdict = function_verdict(one)
    if verdict and (verdict.runner_up or len(verdict.winners) > 1):
        yield from _dissent(one, verdict)
        yield from _refits(one, verdict)
    if (fate := fate_verdict(one)) and fate.answer != "undecided":
        # Curves with their asymptote held at 0 are not refitted, so only candidates take part.
        having = one.asymptote_above_margin.notnull().values
        curves = one.curve.values[having if fate.answer == "above chance" else ~having]
        sure = decisive_variants(one, "hierarchical", list(curves))
        doubts = [name for name in (*PRIORS, *TIME_SCALES) if not sure.get(name, True)]
        if doubts and sure.get(AS_GIVEN):
            yield f"The answer on levelling off does not hold with {listing(doubts)}."
    yield from _overdispersion(one)


def _dissent(one: xr.Dataset, verdict: Function) -> Iterator[str]:
    """Among the leading analysis's criteria and the other analyses' first ones."""
    dissent = []
    for analysis, names in criteria_of(one).items():
        for name in names if analysis == verdict.analysis else names[:1]:
            chosen = one.curve.values[one.selected.sel(analysis=analysis, criterion=name) > 0]
            if len(chosen) and not set(chosen) & set(verdict.winners):
                dissent.append(f"{analysis} {name} prefers {listing(chosen)}")
    if dissent:
        yield f"The criteria disagree: {'; '.join(dissent)}."


def _refits(one: xr.Dataset, verdict: Function) -> Iterator[str]:
    winners = variant_winners(one, verdict.analysis)
    if not (given := winners.get(AS_GIVEN)):
        return
    sure = decisive_variants(one, verdict.analysis, given)
    used = refit_criterion(verdict.analysis)
    subject = "The verdict" if used == verdict.criterion else f"The verdict by {used}"
    for what, variants in (("the priors", PRIORS), ("time_scale", TIME_SCALES)):
        tried = {name: winners[name] for name in variants if winners.get(name)}
        changes = [
            f"with {name}, " + ("it is not decisive" if x == given else f"{listing(x)} leads")
            for name, x in tried.items()
            if x != given or (sure.get(AS_GIVEN) and not sure[name])
        ]
        if changes:
            yield f"{subject} turns on {what}: {'; '.join(changes)}."
        elif tried:
            yield f"{subject} does not turn on {what} (tried: {', '.join(tried)})."
        if failed := [name for name in variants if winners.get(name) == []]:
            yield f"A refit with {listing(failed)} did not converge, so that check is missing."
    if early := winners.get(FIRST_SESSION):
        strength = (
            "decisively"
            if decisive_variants(one, verdict.analysis, early).get(FIRST_SESSION)
            else "but not decisively"
        )
        yield f"In the first session alone, {listing(early)} leads, {strength}."
    elif "first_session" in json.loads(one.attrs["settings"]):
        yield "The curves could not be compared on the first session alone."


def _overdispersion(one: xr.Dataset) -> Iterator[str]:
    if (dispersion := dispersion_of(one)) is None:
        yield "Overdispersion could not be checked: too few cells have several trials."
        return
    test = "p < 0.001" if dispersion.p < 0.001 else f"p = {dispersion.p:.2g}"
    if dispersion.found:
        yield (
            f"Counts vary {dispersion.ratio:.2f} times as much as binomial counts around the best "
            f"curve ({test}; intraclass correlation {dispersion.correlation:.2g}): trials are not "
            "independent, or no curve fits. The odds above allow for that; the tables' weights "
            "and intervals do not, and are too confident."
        )
    else:
        yield f"There is no sign of overdispersion (ratio {dispersion.ratio:.2f}, {test})."
