"""Asking Slurm about jobs. Not every cluster keeps accounts, so nothing here needs `sacct`."""

import os
import re
import subprocess
from collections.abc import Iterable

from recovery.errors import IncompleteRun
from recovery.sweep.attempts import Attempt

_ENDED = {
    "BOOT_FAIL": "its node failed to boot",
    "CANCELLED": "it was cancelled",
    "COMPLETED": "",
    "DEADLINE": "it missed its deadline",
    "FAILED": "",
    "NODE_FAIL": "its node failed",
    "OUT_OF_MEMORY": "it ran out of memory; raise launcher.memory",
    "PREEMPTED": "it was pre-empted",
    "TIMEOUT": "it ran out of time; raise launcher.time",
}


class SlurmError(IncompleteRun):
    """One of Slurm's commands failed."""


def slurm(*command: str) -> str:
    # A user's defaults for these commands would hide jobs, which would then seem to have ended.
    env = {k: x for k, x in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}
    if clusters := env.get("SBATCH_CLUSTERS"):
        env["SLURM_CLUSTERS"] = clusters
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=env)
    except FileNotFoundError:
        raise SlurmError(f"Slurm's {command[0]} is not on this machine") from None
    if done.returncode:
        raise SlurmError("; ".join(done.stderr.strip().splitlines()))
    return done.stdout


def largest_array() -> int:
    config = slurm("scontrol", "show", "config")
    return min(map(int, re.findall(r"(?:MaxArraySize *= *|max_array_tasks=)(\d+)", config)))


def states(attempts: Iterable[Attempt]) -> dict[str, str]:
    """The state of each job that Slurm remembers, which is for some minutes after its end."""
    if not (names := sorted({attempt.queue for attempt in attempts if attempt.queue})):
        return {}
    options = "--noheader", "--all", "--array", "--states=all", "--format=%i %T"
    listing = slurm("squeue", *options, f"--name={','.join(names)}")
    return dict(re.findall(r"^(\d\S*) (\w+)$", listing, re.MULTILINE))


def is_live(state: str | None) -> bool:
    return state is not None and state not in _ENDED


def cause_of(attempt: Attempt, state: str | None) -> str:
    """Why a job ended with work undone: Slurm's word for it, or else the end of its log."""
    if cause := _ENDED.get(state or ""):
        return cause
    log = attempt.folder / attempt.log
    if not log.exists():
        return "it left no log: it was cancelled in the queue, or its node cannot see this folder"
    # A requeued job adds to its log, and only its last start counts.
    text = log.read_text(errors="replace").rpartition("Starting with JobEnvironment")[2]
    if re.search(r"Job not requeued|'scontrol', 'requeue'", text):
        return "it ran out of time or was pre-empted, and was not requeued; raise launcher.time"
    lines = text.strip().splitlines()
    slurms_own = [line for line in lines if re.search(r"\*\*\* JOB|oom.kill", line)]
    others = [line for line in lines if not line.startswith("srun:")]
    return (slurms_own or others or ["its log is empty"])[-1]
