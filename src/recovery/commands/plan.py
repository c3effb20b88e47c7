"""`plan`: what is the cheapest experiment that is accurate enough?"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import xarray as xr

from recovery.commands import searching
from recovery.commands.search_folder import folder_for
from recovery.commands.searching import confirm, one_design, replications_for, stage
from recovery.search import plan_answer, sizing
from recovery.search.confirming import confirmed_size
from recovery.search.estimates import comparison
from recovery.search.guide import Guide
from recovery.search.question import Outcomes, Question, ask
from recovery.search.sizes import Sizes, cost_of, sizes_of
from recovery.search.sizing import Sizing
from recovery.study import Place, Study
from recovery.study.load import Source, study_from
from recovery.study.validation import at

_MOST_SECONDS, _MOST_HIERARCHICAL_SECONDS = 16.0, 140.0


def plan(study: Source = None, *, progress: bool = True, **overrides: Any) -> xr.Dataset:
    """Search for a size, and give its confirmation with the contents of `plan.nc`.

    `study` and `overrides` are as for `run`: `plan(study, plan={"target": 0.9})`.
    """
    study = study_from(study, overrides)
    question, sizes, folder = check(study)
    search = partial(_search, question.narrowed(study), question, sizes, folder, progress)
    return searching.carry_out("plan", search, study, folder, progress)


def check(study: Study) -> tuple[Question, Sizes, Path]:
    """Raise whatever is wrong with the input, before any work."""
    with at("plan"):
        question = ask(study, study.plan_goal, "worst")
        sizes = sizes_of(study, question.analysis)
    return question, sizes, folder_for(study, "plan")


def rebuild(folder: Path) -> None:
    searching.rebuild("plan", folder)


def _confirming(guide: Guide, place: Place, share: float = 1) -> Study:
    study, hierarchical = guide.study, guide.question.analysis == "hierarchical"
    most = _MOST_HIERARCHICAL_SECONDS if hierarchical else _MOST_SECONDS
    single = one_design(study, place.schedule, study.schedules[place.schedule], *place[1:])
    count = study.plan_goal.replications or replications_for(single, most * share)
    return replace(single, replications=count, name=f"{study.name[:70]}-planned")


def _search(
    study: Study, question: Question, sizes: Sizes, folder: Path, progress: bool
) -> tuple[xr.Dataset, Study]:
    goal, guide = study.plan_goal, Guide(study, question, folder / "search")
    known = Sizing(guide, sizes)
    own_place = next(study.places())
    own = confirm(own_study := _confirming(guide, own_place, 0.4), question, folder, progress)
    if guide.stands_in:
        searching.correct(guide, own_study, own)
    with stage(guide, "Searching", sizing.SECONDS * goal.effort, progress):
        known.search()
        index = known.settle()

    def analyse(index: int) -> Outcomes:
        confirming = _confirming(guide, sizes.place(study, index))
        real = confirm(confirming, question, folder, progress)
        if guide.stands_in:
            searching.correct(guide, confirming, real)
        return real

    index, confirmed = confirmed_size(known, index, analyse)

    places = own_place, sizes.place(study, index)
    own = confirmed[index] if places[0] == places[1] else own
    compared = comparison(question, own, confirmed[index])
    verdict = _verdict(known, compared)
    with stage(guide, "Checking", plan_answer.SECONDS * goal.effort, progress):
        parts = [
            compared,
            plan_answer.sizes_tried(known, confirmed, None if verdict == "unreachable" else index),
            plan_answer.doubts(known, study.design(own_place), index, confirmed[index]),
        ]
        if verdict == "unreachable":
            parts.append(plan_answer.other_analyses(known))
    described = zip(Place._fields, zip(*places, strict=True), strict=True)
    answer = xr.merge(parts, combine_attrs="no_conflicts").assign(
        {f"design_{key}": ("design", list(values)) for key, values in described}
        | {"design_cost": ("design", [float(cost_of(study, *place)) for place in places])}
    )
    return answer.assign_attrs(
        verdict=verdict,
        stand_in=int(guide.stands_in),
        target=known.target or 0.0,
        budget=goal.budget or 0.0,
        participant_price=goal.cost.participant,
        trial_price=goal.cost.trial,
        max_participants=goal.max_participants,
        max_trials=goal.max_trials,
    ), _confirming(guide, places[1])


def _verdict(known: Sizing, compared: xr.Dataset) -> str:
    if not known.target:
        return "best"
    if compared.confirmed.sel(design="found") >= known.target:
        return "reached"
    return "borderline" if known.seems_reachable() else "unreachable"
