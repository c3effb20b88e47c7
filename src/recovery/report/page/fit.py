"""The page of `fit`."""

import json
from collections.abc import Iterator

import xarray as xr

from recovery.filenames import safe_name
from recovery.inference.verdicts import criteria_of, study_files
from recovery.report import fit_summary
from recovery.report.figures import fitted, people, verdicts
from recovery.report.figures.sheet import Chart
from recovery.report.fit_answer import MOST_CONTRASTS, answer, contrasts
from recovery.report.fit_tables import lags_table
from recovery.report.fit_words import probability
from recovery.report.page.content import Block, Finding, Page, Table, from_terminal
from recovery.report.page.fit_methods import fit_methods
from recovery.report.words import number, percent, shortened

_MOST_DRAWN = 4
"""Conditions with all their figures. Others have their answer, their curves and their tables."""
_MOST_WITH_CURVES = 12
_MOST_PEOPLE = 600


def fit_page(results: xr.Dataset) -> Page:
    labels = results.condition.values.tolist()
    several, findings, sections = len(labels) > 1, [], {}
    for index, label in enumerate(labels):
        one = results.sel(condition=label)
        said = answer(one)
        findings.append(
            Finding(said.function, [said.fate, *said.trust], said.limitations, label * several)
        )
        parts = _parts(one, _MOST_PEOPLE // min(len(labels), _MOST_DRAWN))
        if several:
            blocks = [block for part in parts.values() for block in part]
            sections[f"Condition {label}"] = list(_of_condition(blocks, index, label))
        else:
            sections = parts
    if differences := contrasts(results):
        first, *others = differences[:MOST_CONTRASTS]
        more = ["contrasts.csv has the other pairs."] * (len(differences) > MOST_CONTRASTS)
        findings.append(Finding(first, others + more, subject="Between conditions"))
        sections = {"Between conditions": list(verdicts.conditions(results)), **sections}
    sections = {"Notes on the file": json.loads(results.attrs["notes"]), **sections}
    sections["What next"] = list(_next_step(results))
    criteria = criteria_of(results)
    return Page(
        "fit",
        results.attrs["name"],
        "Which curve do these data favour?",
        findings,
        sections,
        fit_methods(results),
        terms=[*criteria, *(name for names in criteria.values() for name in names)],
    )


def _parts(one: xr.Dataset, most_people: int) -> dict[str, list[Block]]:
    return {
        "Data and curves": [*fitted.group_curves(one), *people.people_charts(one, most_people)],
        "Which curve": [
            *verdicts.weights(one),
            *from_terminal(fit_summary.score_blocks(one), "Scores"),
            *fitted.predictive_checks(one),
            *verdicts.likelihood_ratios(one),
            *from_terminal(fit_summary.sensitivity_blocks(one), "Refits with one thing changed"),
        ],
        "The fate of memories": [
            *fitted.curve_free(one),
            *fitted.forgetting_rates(one),
            _lags(one),
        ],
        "Estimates and diagnostics": [
            *from_terminal(fit_summary.estimate_blocks(one), "Estimates", "The sampler"),
            *verdicts.diagnostics(one),
            *from_terminal(fit_summary.checklist_blocks(one), "Are these data good enough?"),
        ],
    }


def _of_condition(blocks: list[Block], index: int, label: str) -> Iterator[Block]:
    # The number keeps apart labels that differ only in case, or beyond the cut.
    prefix = f"{index + 1}-{safe_name(label[:20])}"
    if index >= _MOST_DRAWN:
        yield (
            f"Only the first {_MOST_DRAWN} conditions have all their figures. For this one's, fit "
            "it alone, by choosing its rows with where=."
        )
    for block in blocks:
        if isinstance(block, Table):
            yield block._replace(folded=True)
        elif not isinstance(block, Chart):
            yield block
        elif index < (_MOST_WITH_CURVES if block.name == "curves" else _MOST_DRAWN):
            title = f"{block.title} ({shortened(label, 40)})"
            yield block._replace(name=f"{prefix}-{block.name}", title=title)


def _lags(one: xr.Dataset) -> Table:
    free = one.free_status.item() == "ok"
    names = [name for name in one.data_vars if str(name).startswith(("bin_", "free_"))]
    rows = [
        [
            " to ".join(dict.fromkeys(number(lag, 4) for lag in (x.first, x.last))),
            f"{x.participants:,.0f}",
            f"{x.trials:,.0f}",
            f"{x.correct / x.trials:.1%}",
            *([percent(x.accuracy, x.low, x.high), probability(x.at_chance)] if free else ()),
        ]
        for x in lags_table(one[names].expand_dims("condition")).itertuples()
    ]
    header = [f"lag ({one.attrs['lag_unit']})", "people", "trials", "correct"]
    header += ["median person (95% interval)", "probability of being at or below chance"] * free
    return Table("Accuracy at each lag", header, rows, folded=free)


def _next_step(results: xr.Dataset) -> Iterator[Block]:
    if files := study_files(results):
        yield (
            f"{files[0]}, in this folder, holds each fitted curve as a possible truth. Give it to "
            "`recovery run` to learn how often this design finds the true curve, to `recovery "
            "design` for better lags, and to `recovery plan` for the number of participants."
        )
