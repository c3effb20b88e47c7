"""The answer of `plan` in plain words."""

import math
from collections.abc import Iterator

import xarray as xr

from recovery.plurals import counted
from recovery.report.search_parts import (
    changed_scenarios,
    gain_in_points,
    guide_of,
    method_of,
    shown,
    what_counts,
)
from recovery.report.words import method_name


def money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"


def plan_name(answer: xr.Dataset) -> str:
    """What to call the size that was found."""
    return "the best found" if answer.verdict == "unreachable" else "the plan"


def size_of(answer: xr.Dataset, design: str) -> str:
    one = answer.sel(design=design)
    people, trials = int(one.design_participants), int(one.design_trials)
    return (
        f"{counted(people, 'participant')} x {counted(trials, 'trial')} a lag on "
        f"'{one.design_schedule.item()}', at a cost of {money(float(one.design_cost))}"
    )


def plan_answer(answer: xr.Dataset) -> list[str]:
    """Sentences, the verdict first."""
    prices = (
        f"Costs are {answer.participant_price:g} a participant and {answer.trial_price:g} a trial "
        "(plan.cost), and each session's own."
    )
    return [*_verdict(answer), *what_counts(answer), *_others(answer), *_doubts(answer), prices]


def _verdict(answer: xr.Dataset) -> Iterator[str]:
    size, target = size_of(answer, "found"), f"{100 * answer.target:g}%"
    budget = f"a budget of {money(answer.budget)}"
    limits = f"{answer.max_participants} participants, {answer.max_trials:,} trials each"
    close = answer.confirmed_high.sel(design="found") >= answer.target
    yield {
        "reached": f"Run {size}. It is the cheapest plan found that reaches {target}.",
        "borderline": (
            f"Run at least {size}. Its confirmation fell short of {target}"
            f"{', within Monte Carlo error' * bool(close)}, and the search expects a larger one to "
            "reach it: see plan.csv, or repeat with more plan.replications."
        ),
        "best": f"Run {size}. It is the best plan found for {budget}.",
        "unreachable": (
            f"No size within the limits ({limits}{f', {budget}' * bool(answer.budget)}) is enough "
            f"for {method_of(answer)} to reach {target}. The best found is {size}."
        ),
    }[answer.verdict]
    hardest = answer.recovered.sel(design="found").idxmin().item()
    yield (
        f"There {method_of(answer)} picks the true curve in "
        f"{shown(answer, 'confirmed', design='found')} of experiments for the hardest generator, "
        f"'{hardest}'."
    )
    if (
        answer.verdict == "reached"
        and answer.confirmed_low.sel(design="found") < answer.target - 0.02
    ):
        yield "That interval reaches below the target; more plan.replications would narrow it."
    if size != size_of(answer, "own"):
        yield (
            f"Your own design, {size_of(answer, 'own')}, gives "
            f"{shown(answer, 'confirmed', design='own')}: the plan differs by "
            f"{gain_in_points(answer)}."
        )


def _others(answer: xr.Dataset) -> Iterator[str]:
    if "other" not in answer.dims:
        return
    ranked = answer.other.sortby(-answer.other_worst).values
    size = f"{answer.other_participants} participants x {answer.other_trials} trials"
    enough = [x for x in ranked if answer.other_worst_low.sel(other=x) >= answer.target]
    named = [
        f"{method_name(*x.split())}{' (by its stand-in)' * x.startswith('hierarchical')} "
        f"{shown(answer, 'other_worst', other=x)}"
        for x in enough or ranked[:1]
    ]
    if enough:
        analysis, criterion = enough[0].split()
        yield (
            f"Another analysis would be enough. With {size}: {', '.join(named)}. Plan for it with "
            f"plan.analysis={analysis} plan.criterion={criterion} and a new output=DIR."
        )
    else:
        yield (
            f"No other usual analysis is clearly enough either; with {size}, the best is "
            f"{named[0]}. Other lags may help: try `recovery design`."
        )


def _doubts(answer: xr.Dataset) -> Iterator[str]:
    changed = changed_scenarios(answer).sel(design="found")
    least, most = changed.doubted.idxmin().item(), changed.doubted.idxmax().item()
    yield (
        f"If the populations are somewhat off, the plan gives between "
        f"{shown(changed, 'doubted', scenario=least)} ({least}) and "
        f"{shown(changed, 'doubted', scenario=most)} ({most}), by {guide_of(answer)}."
    )
    needed = float(changed.doubted_participants.sel(scenario=least))
    if answer.verdict == "reached":
        if math.isnan(needed):
            yield "In the first case, more participants alone may not reach the target."
        else:
            yield f"In the first case, the target would take roughly {needed:.0f} participants."
