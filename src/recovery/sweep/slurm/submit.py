"""Packing jobs into Slurm's job arrays, and submitting them."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import submitit
from submitit.core.utils import FailedJobError, environment_variables

from recovery.errors import InputError
from recovery.streams import digest
from recovery.study.execution import RESERVED_OPTIONS, Execution
from recovery.sweep.attempts import Attempt
from recovery.sweep.jobs import Job, work_of
from recovery.sweep.slurm.queue import SlurmError, largest_array, slurm
from recovery.sweep.slurm.task import LOGS, Repeatable, do_rest
from recovery.sweep.timing import Timing

_MOST_TIMEOUTS = 10
_SITE_VARIABLES = ("SLURM_CONF", "SLURM_JWT", "SLURM_CLUSTERS", "SLURM_ACCOUNT", "SBATCH_")
# The variables whose names are not those of their options.
_VARIABLES = {"time": "TIMELIMIT", "mem": "MEM_PER_NODE", "array": "ARRAY_INX"}
# Different ways of asking for the same thing.
_RIVALS = (
    {"SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU"},
    {"SBATCH_REQUEUE", "SBATCH_NO_REQUEUE"},
)


def _workers(execution: Execution) -> int:
    return execution.workers or execution.launcher.gpus or 1


def _resources(execution: Execution) -> dict[str, Any]:
    """What each job asks for, as sbatch's options."""
    launcher = execution.launcher
    options = {
        "partition": launcher.partition,
        "account": launcher.account,
        "time": math.ceil(launcher.time),
        "cpus-per-task": _workers(execution),
        "mem": launcher.memory or f"{1 + 2 * _workers(execution)}G",
        "gpus-per-node": launcher.gpus,
        "requeue": "no-requeue" not in launcher.options,
    }
    # sbatch refuses two ways of asking for the same thing.
    if launcher.options.keys() & {"mem-per-cpu", "mem-per-gpu"}:
        del options["mem"]
    if launcher.options.keys() & {"gres", "gpus"}:
        del options["gpus-per-node"]
    return {key: value for key, value in options.items() if value} | launcher.options


def check_cluster(execution: Execution, folder: Path) -> None:
    """Have Slurm refuse now what it would refuse later."""
    if tag := re.search(r"%[jtAa]|[\\\n]", str(folder)):
        raise InputError(f"output: Slurm cannot keep logs in a folder whose path has {tag[0]!r}")
    flags = [f"--{k}" if v is True else f"--{k}={v}" for k, v in _resources(execution).items()]
    try:
        slurm("sbatch", "--test-only", *flags, "--wrap=true")
    except SlurmError as error:
        raise InputError(f"launcher: {error}") from None


def task_seconds(total: float, execution: Execution) -> float:
    """How long each task works, of `total` seconds for one worker."""
    launcher = execution.launcher
    wide = max(total / _workers(execution) / launcher.max_jobs, 60 * launcher.job_length)
    # Half of the limit leaves room for a node that is slower than the one that was timed.
    return min(wide, 60 * launcher.time / 2)


def pack(
    jobs: Sequence[Job], timings: Mapping[str, Timing], execution: Execution
) -> list[list[Job]]:
    """Tasks of about equal measured cost. Each keeps to few parts, and so compiles little."""
    design = jobs[0].chunks[0][0].design
    ordered = sorted(jobs, key=lambda job: (job.part.seconds(design), job.part.label))
    costs = [job.seconds * timings[job.part.label].pace for job in ordered]
    total, passed = sum(costs), 0.0
    count = math.ceil(total / _workers(execution) / task_seconds(total, execution) - 1e-6) or 1
    tasks: dict[int, list[Job]] = {}
    for job, cost in zip(ordered, costs, strict=True):
        tasks.setdefault(int((passed + cost / 2) / total * count), []).append(job)
        passed += cost
    return list(tasks.values())


def _site_variables(options: Iterable[str]) -> dict[str, str]:
    """The site's defaults, without those for `options`: sbatch puts a variable above a script."""
    own = {f"SBATCH_{_VARIABLES.get(key, key.upper().replace('-', '_'))}" for key in options}
    own.update(*(rivals for rivals in _RIVALS if own & rivals))
    return {k: x for k, x in os.environ.items() if k.startswith(_SITE_VARIABLES) and k not in own}


def _submit(
    calls: Sequence[tuple[Any, ...]],
    folder: Path,
    execution: Execution,
    after: Sequence[str],
    at_once: int = 1,
) -> list[tuple[str, str]]:
    """The id and the name in the queue of a job for each function with its arguments."""
    name, options = f"recovery-{digest(str(folder))[:8]}", _resources(execution)
    # Slurm reads % in a path as a pattern, and submitit makes no array of one job.
    log = f"{str(folder / LOGS).replace('%', '%%')}/{'%A_%a' if len(calls) > 1 else '%j'}.log"
    if after:
        earlier = [options.get("dependency"), ":".join(["afterany", *after])]
        options["dependency"] = ",".join(filter(None, earlier))
    minutes = options.pop("time")
    executor = submitit.SlurmExecutor(folder / LOGS, max_num_timeout=_MOST_TIMEOUTS)
    executor.update_parameters(
        job_name=name,
        time=minutes,
        signal_delay_s=min(90, 5 * minutes),
        array_parallelism=at_once,
        stderr_to_stdout=True,
        setup=execution.launcher.setup,
        additional_parameters=options | {"output": log},
        # A cluster that enforces these keys would refuse submitit's own.
        wckey=None,
        # srun does not inherit --cpus-per-task, but does --export=NONE, which would undo `setup`.
        srun_args=[
            *("--output", log, "--open-mode=append"),
            *(f"--cpus-per-task={_workers(execution)}", "--export=ALL"),
        ],
    )
    site = _site_variables([*options, "time", "open-mode", *RESERVED_OPTIONS])
    try:
        # Inside a job, its own SLURM_ variables would pass to the new ones.
        with submitit.helpers.clean_env(), environment_variables(**site), executor.batch():
            jobs = [executor.submit(Repeatable(), *call) for call in calls]
    except FailedJobError as error:
        raise SlurmError("; ".join(str(error).strip().splitlines())) from None
    return [(job.job_id, name) for job in jobs]


def _recorded(folder: Path, job: tuple[str, str], task: Sequence[Job]) -> Attempt:
    attempt = Attempt(folder, job[0], work_of(task), f"{LOGS}/{job[0]}.log", queue=job[1])
    attempt.save()
    return attempt


def submit_tasks(
    tasks: Sequence[Sequence[Job]], folder: Path, execution: Execution
) -> Iterator[Attempt]:
    """Submit arrays no larger than the cluster allows, which together keep to `max_jobs`."""
    most = execution.launcher.max_jobs
    count = math.ceil(len(tasks) / max(1, largest_array()))
    lanes, ids = min(count, most), list[str]()
    for index in range(count):
        array = tasks[index::count]
        calls = [(do_rest, task, folder, _workers(execution)) for task in array]
        after = [ids[index - lanes]] if index >= lanes else []
        jobs = _submit(calls, folder, execution, after, len(range(index % lanes, most, lanes)))
        ids.append(jobs[0][0].partition("_")[0])
        yield from [_recorded(folder, *pair) for pair in zip(jobs, array, strict=True)]


def submit_last(
    function: Callable[[], Any], after: Sequence[Attempt], folder: Path, execution: Execution
) -> Attempt:
    """Have `function` called once the jobs `after` have ended, in whatever way."""
    arrays = sorted({attempt.label.partition("_")[0] for attempt in after})
    return _recorded(folder, _submit([(function,)], folder, execution, arrays)[0], [])
