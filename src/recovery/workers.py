"""Worker processes, one for each core or GPU.

All fitting happens in workers, even with one core. They set JAX up for themselves, so the
caller's settings stay as they are, and results cannot depend on how many there are.
"""

import itertools
import os
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from joblib.externals import loky

from recovery.errors import IncompleteRun
from recovery.jax_settings import set_up_jax
from recovery.resources import default_workers, gpus

Item = TypeVar("Item")

# JAX ignores the usual variables, and sizes its thread pool by PJRT_NPROC.
_ONE_THREAD = dict.fromkeys(
    ["PJRT_NPROC", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
)
# A worker takes GPU memory as it needs it, and not three quarters of the device at once.
_ENVIRONMENT = _ONE_THREAD | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
_seat_held: list[FileLock] = []


class WorkerKilled(IncompleteRun):
    """A worker ended without an error of its own."""


@cache
def _seats() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="recovery-")


def _take_gpu(seats: str, devices: int) -> None:
    """Use the first free GPU. A worker's seat is a lock, so its successor finds it free again."""
    import jax

    for seat in itertools.count():
        with suppress(Timeout):
            (lock := FileLock(Path(seats, str(seat)))).acquire(blocking=False)
            _seat_held.append(lock)
            break
    jax.config.update("jax_cuda_visible_devices", str(seat % devices))
    # By default, a GPU rounds the factors of a matrix product to three digits.
    jax.config.update("jax_default_matmul_precision", "highest")


def _start_worker(parent: int, devices: int, seats: str) -> None:
    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    set_up_jax()
    if devices:
        _take_gpu(seats, devices)


@contextmanager
def _ctrl_c_postponed() -> Iterator[None]:
    """Workers that start meanwhile inherit this, and so print no traceback at an early Ctrl-C."""
    if os.name != "posix":
        yield
        return
    # Starting this later would let the signal through again.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@lru_cache(maxsize=1)
def _pool(workers: int, parent: int) -> loky.ProcessPoolExecutor:
    """Kept between calls, with the workers' kernels. loky's own kept pool belongs to joblib."""
    devices = gpus()
    start = parent, devices, _seats().name if devices else ""
    return loky.ProcessPoolExecutor(
        workers, timeout=120, initializer=_start_worker, initargs=start, env=_ENVIRONMENT
    )


def _live_pool(workers: int) -> loky.ProcessPoolExecutor:
    try:
        with _ctrl_c_postponed():
            probe = _pool(workers, os.getpid()).submit(int)
        probe.result()
    except loky.BrokenProcessPool:
        # A worker was killed while it had nothing to do.
        _pool.cache_clear()
    return _pool(workers, os.getpid())


def in_workers(
    function: Callable[[Item], Any], items: Iterable[Item], workers: int | None
) -> Iterator[tuple[Item, Any]]:
    """Each item with `function(item)`, as they finish. Any error stops the workers at once."""
    workers = workers or default_workers()
    # loky replaces a worker that has grown by 300 MB, as one does that compiles many kernels.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    pool, waiting = _live_pool(workers), iter(items)
    running: dict[Future[Any], Item] = {}
    try:
        while True:
            for item in itertools.islice(waiting, 2 * workers - len(running)):
                with _ctrl_c_postponed():
                    running[pool.submit(function, item)] = item
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    except BaseException as error:
        _pool.cache_clear()
        pool.shutdown(kill_workers=True)
        if isinstance(error, loky.BrokenProcessPool):
            raise WorkerKilled("a worker was killed, perhaps for lack of memory") from error
        raise
