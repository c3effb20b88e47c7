"""What runs inside a Slurm job."""

import os
import signal
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import submitit

from recovery.errors import IncompleteRun
from recovery.sweep.attempts import JOBS
from recovery.sweep.jobs import Job, still_missing
from recovery.sweep.local import run_jobs
from recovery.sweep.slurm.queue import slurm
from recovery.sweep.store import Store

LOGS = f"{JOBS}/slurm"


def _on_terminate(*_: object) -> None:
    """submitit would ignore this signal, and a cancelled job would work on until it is killed."""
    job = submitit.JobEnvironment().job_id
    # A job that is told to end while it still counts as running is about to be pre-empted.
    if slurm("squeue", "--noheader", "--format=%T", f"--jobs={job}").endswith("RUNNING\n"):
        signal.raise_signal(signal.Signals[f"SIG{submitit.JobEnvironment.USR_SIG}"])
    os._exit(128 + signal.SIGTERM)


class Repeatable(submitit.helpers.Checkpointable):
    """Calls a function, and again from its start after pre-emption or at the time limit."""

    def __call__(self, function: Callable[..., Any], *arguments: Any) -> None:
        signal.signal(signal.SIGTERM, _on_terminate)
        function(*arguments)


def do_rest(jobs: Sequence[Job], folder: Path, workers: int) -> None:
    store = Store(folder)
    left = [rest for job in jobs if (rest := still_missing(job, store)).chunks]
    log = folder / LOGS / f"{submitit.JobEnvironment().job_id}.log"
    if failures := run_jobs(left, folder, workers, log):
        raise IncompleteRun(failures[0].cause)
