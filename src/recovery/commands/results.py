"""Opening what a command stored, and making its tables and its page again."""

import importlib
import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xarray as xr

from recovery.errors import IncompleteRun, InputError
from recovery.sweep.folder import MANIFEST, read_manifest

_COMMANDS = ("run", "fit", "design", "plan")
_CAUTIONS = {
    "partial": "are partial",
    "outdated": "are those from before the study was changed",
}


class _Reopening(io.FileIO):
    """Lets results be pickled, as joblib does, before their arrays are read."""

    def __reduce_ex__(self, _: Any) -> tuple[Any, ...]:
        return type(self), (self.name,)


@dataclass
class _Closer:
    """A pickled copy holds no file, so results that were loaded outlive their folder."""

    stream: _Reopening | None = None

    def __call__(self) -> None:
        if self.stream:
            self.stream.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


def command_of(folder: Path) -> str:
    """The command whose results `folder` holds."""
    if (command := read_manifest(folder).get("command")) not in _COMMANDS:
        raise InputError(f"{folder / MANIFEST} is damaged, or was not written by recovery")
    return command


def rebuild(folder: str | Path) -> None:
    """Write the tables and the page again from what `folder` stores. Nothing is fitted."""
    folder = Path(folder).expanduser().absolute()
    importlib.import_module(f"recovery.commands.{command_of(folder)}").rebuild(folder)


def open_results(folder: str | Path) -> xr.Dataset:
    """The labelled results in `folder`. Arrays are read when they are first used."""
    folder = Path(folder).expanduser()
    manifest, path = read_manifest(folder), folder / "results.nc"
    if not path.exists():
        raise IncompleteRun(
            f"{folder} has no results yet; finish its run, or gather what is done with "
            "`recovery report`"
        )
    if caution := _CAUTIONS.get(manifest.get("tables", "")):
        warnings.warn(f"the results in {folder} {caution}: its run has not finished", stacklevel=2)
    try:
        # Through a Python file, HDF5 takes no locks, and keeps to this file if it is replaced.
        stream = _Reopening(path.absolute())
        results = xr.open_dataset(stream, engine="h5netcdf")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is damaged; `recovery report` may rebuild it") from error
    results.set_close(_Closer(stream))
    return results
