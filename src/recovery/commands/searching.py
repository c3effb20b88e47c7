"""What `design` and `plan` share: the steps around the search, and its confirmation."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import xarray as xr

from recovery.aggregate.scores import Scorer
from recovery.commands import run
from recovery.commands.compute import compute
from recovery.commands.pages import write_stored_page
from recovery.commands.progress import progress_bar, tell
from recovery.commands.search_folder import open_answer, save_answer, working_in
from recovery.criteria import CRITERIA
from recovery.measures import MEASURES
from recovery.plurals import counted
from recovery.report.design_tables import write_design_tables
from recovery.report.plan_tables import write_plan_tables
from recovery.schedule import Schedule
from recovery.search.guide import Guide
from recovery.search.method import Method
from recovery.search.question import Outcomes, Question
from recovery.study import Study
from recovery.sweep.store import Store

_WRITE_TABLES = {"design": write_design_tables, "plan": write_plan_tables}
_FEWEST_REPLICATIONS, _AMPLE_REPLICATIONS = 50, 4000
_CHEAP_SECONDS, _SIMULATION = 12.0, 1e-4


def carry_out(
    command: str,
    search: Callable[[], tuple[xr.Dataset, Study]],
    study: Study,
    folder: Path,
    progress: bool,
) -> xr.Dataset:
    """`search` gives an answer and the study that confirms it. Store both, and give them as one."""
    with working_in(folder, study, command, progress) as stored:
        answer, confirming = stored or search()
        save_answer(answer, folder, command)
        results = run.complete(confirming, folder, command, progress)
        _report(command, answer, folder)
    both = results.merge(answer).assign_attrs(results.attrs | answer.attrs)
    both.set_close(results.close)
    return both


def rebuild(command: str, folder: Path) -> None:
    answer = open_answer(folder, command)
    run.rebuild(folder)
    _report(command, answer, folder)


def _report(command: str, answer: xr.Dataset, folder: Path) -> None:
    _WRITE_TABLES[command](answer, folder)
    write_stored_page(folder)


@contextmanager
def stage(guide: Guide, title: str, seconds: float, progress: bool) -> Iterator[None]:
    """Show the progress of the guide's next `seconds` of work."""
    with progress_bar(title, seconds, progress) as advance:
        left = seconds

        def step(amount: float) -> None:
            nonlocal left
            advance(amount := min(amount, left / 2))
            left -= amount

        guide.advance = step
        yield
        advance(left)
        guide.advance = lambda seconds: None


def one_design(study: Study, label: str, schedule: Schedule, people: int, trials: int) -> Study:
    return replace(study, schedules={label: schedule}, participants=(people,), trials=(trials,))


def replications_for(study: Study, most_seconds: float, wanted: int = 0) -> int:
    """The study's own number, raised where that is cheap and cut where it would take too long."""
    ((analysis, names),) = study.criteria.items()
    by_measure = {CRITERIA[analysis][name].measure: name for name in names}
    methods = [
        Method(analysis, name, study.candidates)
        for measure, name in by_measure.items()
        if MEASURES[measure].also_in not in by_measure
    ]
    designs = [study.design(place) for place in study.places()]
    seconds = sum(each.seconds(design) + _SIMULATION for each in methods for design in designs)
    seconds *= len(study.generators)
    count = max(study.replications, wanted, min(_CHEAP_SECONDS / seconds, _AMPLE_REPLICATIONS))
    if (most := max(most_seconds / seconds, _FEWEST_REPLICATIONS)) < count:
        count = most
    return study.replications if count == study.replications else int(float(f"{count:.2g}"))


def confirm(study: Study, question: Question, folder: Path, progress: bool) -> Outcomes:
    """The real analysis of a study's one design, on the simulations that `run` would make."""
    (place,) = study.places()
    tell(
        f"Confirming '{place.schedule}' with {counted(place.participants, 'participant')} x "
        f"{counted(place.trials, 'trial')}, {study.replications:,} times for each generator",
        progress,
    )
    compute(study, folder, progress)
    cells = study.cells(place)
    scored = Scorer(study, Store(folder), lambda _: study.replications).score(list(cells.items()))
    rows = np.array([list(cells).index(label) for label in question.labels])
    return question.outcomes(scored.values[question.analysis, question.criterion][:, rows])


def correct(guide: Guide, study: Study, real: Outcomes) -> None:
    """Teach a stand-in what the real analysis made of a study's one design."""
    cells = study.cells(next(study.places()))
    guide.correct([cells[label] for label in guide.question.labels], real)
