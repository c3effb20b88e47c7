"""The folder of `design` or `plan`: which search it holds, and that search's stored answer."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import xarray as xr

from recovery.commands.progress import tell
from recovery.errors import IncompleteRun, InputError
from recovery.files import write_netcdf
from recovery.study import Study
from recovery.sweep.claim import changes, check_folder, identity, stored_study
from recovery.sweep.folder import FORMAT_VERSION, MANIFEST, locked, read_manifest, write_manifest
from recovery.sweep.launcher import launcher_for

_FILES = ("schedule.csv", "plan.csv", "frontier.csv", "comparison.csv", "robustness.csv")


def folder_for(study: Study, command: str) -> Path:
    """The result folder, if it is new or holds this very search. Nothing is written."""
    folder = study.execution.folder(study.name, command).absolute()
    if study.execution.shard or study.execution.dry_run:
        raise InputError(f"each step of {command} rests on the last, so it has no shard or dry_run")
    if not (folder / MANIFEST).exists():
        check_folder(folder, study, command)
        if found := next((folder / name for name in _FILES if (folder / name).exists()), None):
            raise InputError(f"output: {found} would be overwritten; choose another folder")
    elif held := _obstacle(read_manifest(folder), _request(study, command), command):
        raise InputError(f"{folder} holds {held}. Choose another folder with output=DIR")
    launcher_for(study, folder).check()
    return folder


def _request(study: Study, command: str) -> dict[str, Any]:
    goal = study.design_goal if command == "design" else study.plan_goal
    ignored = ("name", "precision", "design", "plan")
    return {k: x for k, x in identity(study).items() if k not in ignored} | {
        command: goal.model_dump()
    }


def _obstacle(manifest: Mapping[str, Any], new: dict[str, Any], command: str) -> str | None:
    if manifest["command"] != command:
        return f"the results of `recovery {manifest['command']}`"
    old = manifest["request"]
    # More replications only sharpen the confirmation.
    here, there = new[command]["replications"], old[command]["replications"]
    if here and here >= (there or manifest.get("finished", {}).get("replications", 0)):
        old = old | {command: old[command] | {"replications": here}}
    old = old | {"replications": max(old["replications"], new["replications"])}
    found = [change for key in new for change in changes(key, old.get(key), new[key])]
    if list(old["schedules"]) != list(new["schedules"]):
        found.append("its schedules are in another order")
    return f"a different study: {found[0]}" if found else None


@contextmanager
def working_in(
    folder: Path, study: Study, command: str, progress: bool
) -> Iterator[tuple[xr.Dataset, Study] | None]:
    """Gives the answer and the study that confirmed it, if this very search has finished here.

    It is not made again: under other versions, it might end elsewhere.
    """
    waiting = partial(tell, f"Waiting for another command that is working in {folder}", progress)
    with locked(folder, "search", waiting):
        folder_for(study, command)
        old = read_manifest(folder) if (folder / MANIFEST).exists() else {}
        request, found = _request(study, command), None
        if old.get("request") == request and "finished" in old:
            with suppress(IncompleteRun, InputError):
                confirming = replace(stored_study(folder), execution=study.execution)
                found = open_answer(folder, command), confirming
        if not found:
            # The answer may change, and with it the study that confirms it.
            kept = {key: old[key] for key in ("versions", "random_streams") if key in old}
            write_manifest(folder, command, **kept, request=request)
        yield found


def save_answer(answer: xr.Dataset, folder: Path, command: str) -> None:
    write_netcdf(answer.assign_attrs(format_version=FORMAT_VERSION), folder / f"{command}.nc")


def open_answer(folder: Path, command: str) -> xr.Dataset:
    """What a search found, which `results.nc` does not hold."""
    path = folder / f"{command}.nc"
    if "identity" not in read_manifest(folder) or not path.exists():
        raise IncompleteRun(f"the search in {folder} has not finished")
    try:
        with path.open("rb") as stream:
            return xr.load_dataset(stream, engine="h5netcdf")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is damaged; `recovery {command}` writes it again") from error
