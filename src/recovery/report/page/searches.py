"""The pages of `design` and `plan`: the search's answer, then the run that confirmed it."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from recovery.plurals import counted
from recovery.report.design_answer import design_answer
from recovery.report.design_tables import schedule_table
from recovery.report.figures import searches, truths
from recovery.report.page import run, search_methods
from recovery.report.page.content import Block, Finding, Page, Table, from_terminal
from recovery.report.page.methods import Versions
from recovery.report.page.run_methods import run_methods
from recovery.report.plan_answer import plan_answer, plan_name
from recovery.report.plan_summary import frontier_rows
from recovery.report.plan_tables import frontier_table
from recovery.report.run_answer import confusion
from recovery.report.run_cautions import fia_cautions, study_cautions
from recovery.report.search_parts import confirmation_table, doubt_rows, guide_of, shown
from recovery.report.standings import Choice, Standings
from recovery.report.words import duration, listing
from recovery.study import Study

_MOST_SPOKEN_LAGS = 12


def design_page(study: Study, results: xr.Dataset, answer: xr.Dataset, versions: Versions) -> Page:
    standings, names = _confirmation(study, results, answer), ("yours", "the one found")
    layouts = {x: tuple(schedule_table(answer, x).values.T) for x in answer.layout.values}
    titles = {"own": names[0], "found": "found"}
    drawn = {titles.get(x, x): each for x, each in layouts.items()}
    lags, trials = schedule_table(answer).values.T
    headline, *details = design_answer(answer)
    if len(lags) <= _MOST_SPOKEN_LAGS:
        details.insert(0, _spoken(study, lags, trials))
    guided = [[titles.get(x, x), shown(answer, "guided", layout=x)] for x in layouts]
    sections: dict[str, list[Block]] = {
        "The schedule": [
            truths.schedules(study, drawn, names[0] if answer.verdict == "kept" else "found"),
            _to_run(study, lags, trials),
        ],
        "The gain": list(_gain(answer, names)),
        "The search": [
            searches.search_path(answer),
            Table(
                "Beside even spacings",
                ["schedule", "right answers"],
                guided,
                note=f"By {guide_of(answer)}, with 95% intervals.",
            ),
        ],
    }
    question, aim = (
        "Which lags tell the curves apart best?",
        search_methods.of_design(study, answer),
    )
    return _page(
        "design", question, standings, answer, [headline, *details], sections, aim, versions
    )


def plan_page(study: Study, results: xr.Dataset, answer: xr.Dataset, versions: Versions) -> Page:
    standings = _confirmation(study, results, answer)
    names = "yours", plan_name(answer)
    place = standings.places[standings.shown]
    timetable = truths.timetables(study, place.trials)
    rows = frontier_rows(frontier_table(answer))
    header = ["schedule", "people", "trials", "cost", "right answers"]
    sections: dict[str, list[Block]] = {
        "Cost and accuracy": [
            searches.frontier(answer),
            Table("The frontier in numbers", header, rows, note="With 95% intervals.", folded=True),
        ],
        "The schedule": [
            truths.schedules(study, timetable, place.schedule),
            _to_run(study, *timetable[place.schedule]),
        ],
        "The gain": list(_gain(answer, names)),
    }
    question = "What is the cheapest experiment that is accurate enough?"
    aim = search_methods.of_plan(answer)
    return _page("plan", question, standings, answer, plan_answer(answer), sections, aim, versions)


def _confirmation(study: Study, results: xr.Dataset, answer: xr.Dataset) -> Standings:
    """The schedule to run is the study's last, and has one size."""
    place = list(study.places())[-1]
    return Standings(study, results, place, (answer.asked_analysis, answer.asked_criterion))


def _spoken(study: Study, lags: np.ndarray, trials: np.ndarray) -> str:
    times = listing(duration(lag, study.lag_unit) for lag in lags)
    unit = "" if times[-1].isalpha() else f" {study.lag_unit}"
    counts = listing(f"{count:,.0f}" for count in trials)
    each = f"{counted(trials[0], 'trial')} each" if len(set(trials)) == 1 else f"{counts} trials"
    return f"Test at {times}{unit}, with {each}."


def _to_run(study: Study, lags: np.ndarray, trials: np.ndarray) -> Table:
    rows = [
        [duration(lag, study.lag_unit), f"{lag:.7g}", f"{count:,.0f}"]
        for lag, count in zip(lags, trials, strict=True)
    ]
    note = "For each participant. study.yaml holds this experiment, for `recovery run`."
    header = ["lag", f"in {study.lag_unit}", "trials"]
    return Table("Lags and trials", header, rows, 0, note, len(rows) > _MOST_SPOKEN_LAGS)


def _gain(answer: xr.Dataset, names: tuple[str, str]) -> Iterator[Block]:
    yield searches.gain(answer, names)
    for table in from_terminal(confirmation_table(answer, list(names)), "The gain in numbers"):
        yield table._replace(folded=True)
    yield searches.robustness(answer, names)
    header, rows = ["populations", *names], doubt_rows(answer)
    yield Table(
        "Other populations in numbers", header, rows, note="With 95% intervals.", folded=True
    )


def _page(
    command: str,
    question: str,
    standings: Standings,
    answer: xr.Dataset,
    sentences: list[str],
    sections: dict[str, list[Block]],
    aim: str,
    versions: Versions,
) -> Page:
    study, (headline, *details) = standings.study, sentences
    if study.right_candidates and answer.objective != "fate" and not study.decisive:
        details.insert(2, confusion(standings, Choice(standings.shown, standings.headlines[0])))
    sections |= {
        "What was simulated": [truths.truths(study, standings.places[standings.shown].schedule)],
        "Confusions": list(run.confusions(standings)),
        "Failures": list(run.failure_blocks(standings)),
    }
    return Page(
        command,
        study.name.removesuffix("-optimized").removesuffix("-planned"),
        question,
        [Finding(headline, details, [*fia_cautions(standings), *study_cautions(study)])],
        sections,
        [*run_methods(standings, versions, aim), f"Result. {search_methods.result(answer)}"],
        terms=[name for method in standings.methods for name in method],
    )
