"""The page of each command, from what its folder stores, and its figures for use from Python."""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xarray as xr

from recovery.commands.results import command_of, open_results
from recovery.commands.search_folder import open_answer
from recovery.errors import IncompleteRun, InputError
from recovery.report.page.stamp import is_current
from recovery.report.standings import Standings
from recovery.report.words import listing
from recovery.streams import digest
from recovery.study import Study
from recovery.sweep.claim import stored_study
from recovery.sweep.folder import read_manifest, versions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from recovery.report.page.content import Page

# Matplotlib is imported only where a page is drawn, so that workers and reruns do not wait for it.


def write_run_page(study: Study, summary: xr.Dataset, folder: Path, reuse: bool) -> None:
    """With `reuse`, a page that was made from these very results is left as it is."""
    manifest = read_manifest(folder)
    if manifest["command"] != "run":
        return
    numbers = b"".join(array.values.tobytes() for array in summary.data_vars.values())
    stamp = digest([hashlib.sha256(numbers).hexdigest(), manifest["study"], versions()])
    if reuse and is_current(folder, stamp):
        return
    from recovery.report.page.run import run_page
    from recovery.report.page.write import write_page

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the results in .* are partial")
        stored = open_results(folder)
    with stored:
        standings = Standings(study, stored.assign(summary.data_vars))
        page = run_page(standings, manifest["versions"], summary.attrs.get("partial", ""))
        write_page(page, folder, stamp)


def write_stored_page(folder: Path) -> None:
    from recovery.report.page.write import write_page

    with _stored_page(folder) as page:
        write_page(page, folder)


@contextmanager
def _stored_page(folder: Path, **focus: Any) -> Iterator["Page"]:
    from recovery.report.page.fit import fit_page
    from recovery.report.page.run import run_page
    from recovery.report.page.searches import design_page, plan_page

    command, manifest = command_of(folder), read_manifest(folder)
    if manifest.get("tables") == "outdated":
        raise IncompleteRun(f"the study in {folder} has changed; finish its {command} first")
    if focus and command != "run":
        raise InputError(
            f"{', '.join(focus)}: only the figures of `run` have designs to choose from"
        )
    with open_results(folder) as results:
        if command == "fit":
            yield fit_page(results.load())
        elif command == "run":
            standings = Standings(stored_study(folder), results)
            yield run_page(_focused(standings, focus), manifest["versions"])
        else:
            page = design_page if command == "design" else plan_page
            answer = open_answer(folder, command)
            yield page(stored_study(folder), results, answer, manifest["versions"])


def _focused(standings: Standings, focus: dict[str, Any]) -> Standings:
    for name, value in focus.items():
        if value not in (known := standings.results[name].values.tolist()):
            raise InputError(f"{name}: the study has {listing(known, 20)}, not {value}")
    return replace(standings, focus=standings.places[standings.shown]._replace(**focus))


def figures(
    folder: str | Path,
    *,
    schedule: str | None = None,
    participants: int | None = None,
    trials: int | None = None,
) -> dict[str, "Figure"]:
    """The figures of the report in `folder`, by name, as new matplotlib figures.

    Those of `run` that show one design show the best. The other arguments choose another.
    """
    focus = {"schedule": schedule, "participants": participants, "trials": trials}
    focus = {name: value for name, value in focus.items() if value is not None}
    with _stored_page(Path(folder).expanduser().absolute(), **focus) as page:
        return {chart.name: chart.figure() for chart in page.charts}
