"""Writing files so that a crash leaves the old one or the new one, never a part."""

import io
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import xarray as xr


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """A scratch file to fill, which takes the place of `path` once it is whole.

    A `durable` file also survives a power cut, at the price of waiting for the disk.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        if durable:
            with scratch.open("r+b") as file:
                os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(scratch)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes, durable: bool = True) -> None:
    with replacing(path, durable) as scratch:
        scratch.write_bytes(content)


class Hdf5File(io.FileIO):
    """A file for HDF5 to write without taking locks, which fail on network file systems.

    HDF5 crashes when a write fails, as on a full disk. So later writes are kept in memory, and the
    error is raised by `check`, or at the end of a `with` block.
    """

    def __init__(self, path: Path, mode: str = "w+") -> None:
        super().__init__(path, mode)
        self._error: OSError | None = None
        self._unwritten: list[tuple[int, bytes]] = []

    def write(self, data: Any) -> int:
        start, content = self.tell(), memoryview(data).cast("B")
        while not self._error and (done := self.tell() - start) < len(content):
            try:
                super().write(content[done:])
            except OSError as error:
                self._error = error.with_traceback(None)
        if self._error:
            self._unwritten.append((start, bytes(content)))
            self.seek(start + len(content))
        return len(content)

    def readinto(self, buffer: Any) -> int:
        start, view = self.tell(), memoryview(buffer).cast("B")
        count = super().readinto(view) or 0
        for offset, content in self._unwritten:
            low, high = max(offset, start), min(offset + len(content), start + len(view))
            if low < high:
                view[low - start : high - start] = content[low - offset : high - offset]
                count = max(count, high - start)
        return count

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self._error = self._error or error.with_traceback(None)
            return size or 0

    def check(self) -> None:
        if self._error:
            raise self._error

    def __exit__(self, *_: object) -> None:
        self.close()
        self.check()


def write_netcdf(content: "xr.Dataset | xr.DataTree", path: Path) -> None:
    with replacing(path) as scratch, Hdf5File(scratch) as stream:
        content.to_netcdf(stream, engine="h5netcdf")
