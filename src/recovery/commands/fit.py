"""`fit`: which curve do these data favour?"""

import json
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from recovery.commands.fit_folder import check_folder, staged
from recovery.commands.pages import write_stored_page
from recovery.commands.progress import progress_bar
from recovery.commands.results import open_results
from recovery.filenames import safe_name
from recovery.files import write_netcdf
from recovery.inference import analyse
from recovery.inference.maximum_likelihood import FAILED
from recovery.inference.next_study import next_study
from recovery.inference.posterior_file import posterior_tree
from recovery.inference.settings import Request, read_request
from recovery.plurals import counted
from recovery.report.fit_tables import write_fit_tables
from recovery.report.terminal import console, printable
from recovery.study.execution import Execution
from recovery.study.files import to_yaml
from recovery.sweep.folder import keep_curves, locked, write_manifest
from recovery.workers import in_workers

_LONGEST_LABEL = 60


def fit(data: str | Path | pd.DataFrame, *, progress: bool = True, **settings: Any) -> xr.Dataset:
    """Fit a data file or DataFrame, write the result folder, and give its `results.nc`.

    `settings` are the command's keys, as in `fit("pilot.csv", guess=0.25, columns={"lag": "dur"})`.
    Raises `InputError`, before any work starts, for anything that could not be fitted. Warns
    if a fit did not converge.
    """
    request = read_request(data, settings)
    for note in request.counts.attrs["notes"] if progress else ():
        console(stderr=True).print(printable(f"note: {note}"), soft_wrap=True)
    results = fit_request(request, folder_for(request), progress)
    if failure := incomplete(results):
        warnings.warn(failure, stacklevel=2)
    return results


def incomplete(results: xr.Dataset) -> str:
    """A sentence if any fit failed, which leaves its analysis without an answer."""
    failed = int((results.status == FAILED).sum())
    return f"{counted(failed, 'fit')} did not converge; see fits.csv and the report" * bool(failed)


def folder_for(request: Request) -> Path:
    return Execution(output=request.settings.output).folder(request.name, "fit")


def fit_request(request: Request, folder: Path, progress: bool) -> xr.Dataset:
    check_folder(folder)
    workers = request.settings.workers
    done = _work("Fitting", analyse.plan(request), workers, progress)
    done |= _work("Simulating", analyse.plan_mimicry(request, done), workers, progress)
    results = analyse.conclude(request, done)
    with staged(folder) as (scratch, earlier):
        results.attrs["studies"] = json.dumps(_write_studies(request, results, scratch))
        write_netcdf(results, scratch / "results.nc")
        if (tree := posterior_tree(request, done)) is not None:
            write_netcdf(tree, scratch / "posterior.nc")
        write_manifest(scratch, "fit")
        write_fit_tables(results, scratch)
    # Only now, so that a fault in drawing cannot cost the fit.
    with locked(folder):
        write_stored_page(folder)
    if earlier and progress:
        console(stderr=True).print(f"The earlier result is now in {earlier[0]}", soft_wrap=True)
    return results


def rebuild(folder: str | Path) -> None:
    """Write the tables and the page again from the stored results."""
    folder = Path(folder).expanduser()
    with open_results(folder) as results, locked(folder):
        write_fit_tables(results.load(), folder)
        write_stored_page(folder)


def _work(
    title: str, works: list[analyse.Work], workers: int | None, progress: bool
) -> dict[analyse.Key, Any]:
    done: dict[analyse.Key, Any] = {}
    if works:
        with progress_bar(title, sum(work.cost for work in works), progress) as advance:
            for work, result in in_workers(analyse.do, works, workers):
                done[work.key] = result
                advance(work.cost)
    return done


def _write_studies(request: Request, results: xr.Dataset, folder: Path) -> dict[str, Any]:
    """For each condition, its study file's name, if it has one, and any remark on it."""
    names, studies = keep_curves(folder, request.options.candidates), {}
    for number, condition in enumerate(request.conditions, 1):
        content, remark = next_study(request, condition, results, names.__getitem__)
        label = safe_name(condition.label)
        if len(label) > _LONGEST_LABEL:
            label = f"{label[: _LONGEST_LABEL - 3]}~{number}"
        name = f"study-{label}.yaml" if len(request.conditions) > 1 else "study.yaml"
        if content:
            (folder / name).write_bytes(to_yaml(content).encode())
        studies[condition.label] = {"file": content and name, "remark": remark}
    return studies
