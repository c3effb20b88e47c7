"""Doing jobs on this machine's workers, through failed jobs and killed workers."""

import os
import platform
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from recovery.errors import IncompleteRun, InputError
from recovery.resources import default_workers
from recovery.sweep.attempts import Attempt, append
from recovery.sweep.jobs import Job, bundled, divided, run_job, still_missing, work_of
from recovery.sweep.launcher import Launcher, Progress
from recovery.sweep.store import Store
from recovery.workers import WorkerKilled, in_workers

_MOST_KILLS_IN_A_ROW = 3


class _Failure(NamedTuple):
    cause: str
    traceback: str


def _try_job(job: Job, folder: Path) -> _Failure | None:
    try:
        run_job(job, folder)
    except (InputError, OSError):
        # Bad input or a full disk would stop every other job too.
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        return _Failure(f"{job.part.label}: {cause}", traceback.format_exc())
    return None


def _try_jobs(jobs: list[Job], folder: Path) -> list[_Failure | None]:
    return [_try_job(job, folder) for job in jobs]


def _outcomes(
    jobs: Sequence[Job], folder: Path, workers: int, log: Path
) -> Iterator[tuple[Job, _Failure | None]]:
    waiting, kills, in_a_row = {id(bundle): bundle for bundle in bundled(jobs, workers)}, 0, 0
    while waiting:
        try:
            for bundle, failures in in_workers(
                partial(_try_jobs, folder=folder), list(waiting.values()), workers
            ):
                del waiting[id(bundle)]
                in_a_row = 0
                yield from zip(bundle, failures, strict=True)
        except WorkerKilled as error:
            kills, in_a_row = kills + 1, in_a_row + 1
            append(log, f"{error}: {error.__cause__}")
            if in_a_row == _MOST_KILLS_IN_A_ROW:
                raise
            # Once may be an accident; more often, memory is short.
            workers = max(1, workers // 2) if kills > 1 else workers


def run_jobs(
    jobs: Sequence[Job],
    folder: Path,
    workers: int | None,
    log: Path,
    advance: Callable[[float], None] = lambda seconds: None,
) -> list[Attempt]:
    """Do every job that can be done. Gives a record for each cause of failure."""
    workers, failures = workers or default_workers(), dict[str, Attempt]()
    append(log, f"{len(jobs)} jobs for {workers} workers of {_this_process()}")
    for job, failure in _outcomes(jobs, folder, workers, log):
        append(log, f"{'failed' if failure else 'done'}: {job.replications} x {job.part.label}")
        if failure:
            if not (record := failures.get(failure.cause)):
                record = Attempt(folder, _this_process(), {}, cause=failure.cause)
                append(folder / record.log, failure.traceback)
                failures[failure.cause] = record
            for key, spans in work_of([job]).items():
                record.work.setdefault(key, []).extend(spans)
            record.save()
        advance(job.seconds)
    return list(failures.values())


class Local(Launcher):
    def run(self, work: Sequence[Job], store: Store, progress: Progress) -> None:
        jobs, folder = divided(work, self._study), self._folder
        attempt = Attempt(folder, _this_process(), work_of(jobs))
        with progress(jobs) as advance, attempt.running():
            workers = self._study.execution.workers
            failures = run_jobs(jobs, folder, workers, folder / attempt.log, advance)
        if failures:
            raise IncompleteRun(f"{failures[0].cause} (log: {folder / failures[0].log})")
        store.refresh()
        if any(still_missing(job, store).chunks for job in work):
            raise IncompleteRun(f"results that were just written are not in {folder}")


def _this_process() -> str:
    return f"process {os.getpid()} on {platform.node()}"
