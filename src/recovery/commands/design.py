"""`design`: which lags tell the curves apart best?"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from recovery.commands import searching
from recovery.commands.search_folder import folder_for
from recovery.commands.searching import confirm, one_design, replications_for, stage
from recovery.schedule import Schedule
from recovery.search import design_answer, evolve
from recovery.search.constraints import as_schedule, own_layout, space_of
from recovery.search.estimates import comparison
from recovery.search.guide import Guide
from recovery.search.question import Question, ask
from recovery.search.space import Layout, Space
from recovery.study import Study
from recovery.study.goals import DesignGoal
from recovery.study.load import Source, study_from
from recovery.study.validation import at

OPTIMIZED = "optimized"
_MOST_SECONDS, _MOST_HIERARCHICAL_SECONDS = 50.0, 300.0


def design(study: Source = None, *, progress: bool = True, **overrides: Any) -> xr.Dataset:
    """Search for a better schedule, and give its confirmation with the contents of `design.nc`.

    `study` and `overrides` are as for `run`: `design(study, design={"count": 5})`.
    """
    study = study_from(study, overrides)
    question, space, folder = check(study)
    search = partial(_search, question.narrowed(study), question, space, folder, progress)
    return searching.carry_out("design", search, study, folder, progress)


def check(study: Study) -> tuple[Question, Space, Path]:
    """Raise whatever is wrong with the input, before any work."""
    with at("design"):
        question = ask(study, study.design_goal, study.design_goal.objective)
        space = space_of(study)
    return question, space, folder_for(study, "design")


def rebuild(folder: Path) -> None:
    searching.rebuild("design", folder)


def _search(
    study: Study, question: Question, space: Space, folder: Path, progress: bool
) -> tuple[xr.Dataset, Study]:
    goal, guide = study.design_goal, Guide(study, question, folder / "search")
    label, own = next(iter(study.schedules.items()))
    most = _MOST_HIERARCHICAL_SECONDS if question.analysis == "hierarchical" else _MOST_SECONDS

    def alone(label: str, schedule: Schedule, count: int) -> Study:
        single = one_design(study, label, schedule, study.participants[0], study.trials[0])
        return replace(single, replications=count)

    if guide.stands_in:
        count = min(goal.replications or replications_for(_beside(study, own), most), 100)
        first = alone(label, own, count)
        searching.correct(guide, first, confirm(first, question, folder, progress))
    with stage(
        guide, "Searching", (evolve.SECONDS + design_answer.SECONDS) * goal.effort, progress
    ):
        found = evolve.search_schedule(guide, space, goal.effort)
        examined = design_answer.examine(guide, space, found, goal.effort)

    schedule = as_schedule(study, found.best)
    averaged = 1 if question.objective == "worst" else len(question.labels)
    needed = design_answer.replications_to_show(examined, averaged)
    # Decided before the confirmation is seen, so that its interval keeps its meaning.
    both = _beside(study, schedule)
    worthwhile = needed < 4 * replications_for(both, most, 10**5)
    count = goal.replications or replications_for(both, most, int(needed) if worthwhile else 0)
    outcomes = [
        confirm(alone(*each, count), question, folder, progress)
        for each in ((label, own), ("found", schedule))
    ]
    compared = comparison(question, *outcomes)
    allowed = space.allows(layout := own_layout(study)) and _meets(goal, layout)
    verdict = "better" if compared.gain_low > 0 else "kept" if allowed else "constrained"
    answer = compared.merge(examined, combine_attrs="no_conflicts").assign_attrs(
        verdict=verdict,
        stand_in=int(guide.stands_in),
        own_schedule=label,
        lag_unit=study.lag_unit,
        own_participants=study.participants[0],
        replications_to_show=float(needed),
    )
    confirming = _beside(study, own if verdict == "kept" else schedule)
    return answer, replace(confirming, replications=count, name=f"{study.name[:70]}-{OPTIMIZED}")


def _beside(study: Study, schedule: Schedule) -> Study:
    """The study with `optimized` added. One from an earlier search gives up its label."""
    earlier = OPTIMIZED
    while earlier in study.schedules:
        earlier += "_before"
    own = {earlier if label == OPTIMIZED else label: x for label, x in study.schedules.items()}
    return replace(study, schedules=own | {OPTIMIZED: schedule})


def _meets(goal: DesignGoal, layout: Layout) -> bool:
    """The demands that hold only where the user makes them."""
    steps = np.array(layout.lags) / goal.step if goal.step else np.zeros(1)
    return min(layout.trials) >= (goal.min_trials or 0) and np.allclose(steps, steps.round())
