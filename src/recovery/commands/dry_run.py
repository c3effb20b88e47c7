"""`dry_run=true`: what would a study cost?"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import psutil
import xarray as xr

from recovery.aggregate.labels import methods_of
from recovery.commands.progress import tell
from recovery.commands.targets import Targets, always_enough, checkpoints
from recovery.resources import cores, default_workers, gpus
from recovery.study import Study
from recovery.sweep.jobs import Job, bundled, divided, every_part, fits_in, missing_work
from recovery.sweep.launcher import launcher_for
from recovery.sweep.store import Store
from recovery.sweep.timing import Timing, by_part, kernels_of, time_parts

_FILE_BYTES, _PAGE_BYTES = 4096, 500_000
# In results.nc for each replication's score, and in the tables for each cell's.
_SCORE_BYTES, _ROW_BYTES = 24, 250
# Seconds of planning and gathering, which matter only to studies with many cheap cells.
_GATHER_PER_CHUNK, _GATHER_PER_SCORE = 2e-4, 3e-7


def estimate(study: Study, folder: Path, progress: bool = True) -> xr.Dataset:
    """The fits of each analysis, and what those not yet in `folder` would cost. Writes nothing.

    With `precision`, every cell is taken to need as many replications as any can.
    """
    execution, store = study.execution, Store(folder)
    most = study.replications
    if study.precision:
        most = min(most, max(always_enough(study.precision), checkpoints(study.precision, most)[0]))
    wanted = Targets(
        replace(study, precision=None, replications=most), store, execution.shard
    ).wanted()
    work = missing_work(study, store, wanted)
    on_cluster = execution.launcher.remote
    workers = execution.workers or default_workers()
    tell("Timing a sample of the work", progress and bool(work))
    timings = time_parts(work, 1 if on_cluster else workers)
    # This command and each worker start Python and JAX, one after the other.
    starting = 2 * min((timing.starting for timing in timings.values()), default=1)

    fits, missing, seconds = Counter[str](), Counter[str](), dict.fromkeys(study.analyses, 0.0)
    for part in every_part(study):
        fits[part.analysis] += sum(fits_in(part, cell) * len(span) for cell, span in wanted)
    jobs, disk = divided(work, study), 0.0
    tasks = launcher_for(study, folder).count_tasks(work, timings) if work else 0
    if tasks:
        workers = min(tasks, execution.launcher.max_jobs) * (execution.workers or 1)
    else:
        workers = min(workers, len(jobs))
    for label, alike in by_part(jobs).items():
        timing, analysis = timings[label], alike[0].part.analysis
        missing[analysis] += (count := sum(job.fits for job in alike))
        seconds[analysis] += _seconds(alike, timing, workers)
        disk += count * timing.bytes_per_fit + _FILE_BYTES * sum(len(job.chunks) for job in alike)
    # A cluster's tasks each keep to one part, and so share no simulations.
    for bundle in () if on_cluster or not jobs else bundled(jobs, workers):
        for job in bundle[1:]:
            seconds[job.part.analysis] -= timings[job.part.label].simulating * job.seconds

    columns = len(study.candidates) * len(methods_of(study))
    scores = sum(len(span) for _, span in wanted) * columns
    gathering = (
        _GATHER_PER_CHUNK * len(wanted) * len(every_part(study)) + _GATHER_PER_SCORE * scores
    )
    at_once = workers if on_cluster else min(workers, gpus() or cores())
    own = psutil.Process().memory_info().rss
    worker = max((timing.memory for timing in timings.values()), default=0)
    return xr.Dataset(
        {
            "fits": ("analysis", [fits[name] for name in study.analyses]),
            "missing_fits": ("analysis", [missing[name] for name in study.analyses]),
            "core_hours": ("analysis", [seconds[name] / 3600 for name in study.analyses]),
            "seconds": sum(seconds.values()) / max(at_once, 1) + starting + gathering,
            "workers": workers,
            "slurm_jobs": tasks,
            "worker_bytes": worker,
            "memory_bytes": own + worker * ((execution.workers or 1) if on_cluster else workers),
            "disk_bytes": math.ceil(
                disk + _PAGE_BYTES + _SCORE_BYTES * scores + _ROW_BYTES * len(wanted) * columns
            ),
        },
        {"analysis": list(study.analyses)},
        {"open_ended": int(bool(study.precision))},
    )


def _seconds(jobs: Sequence[Job], timing: Timing, workers: int) -> float:
    """Core-seconds for one part's jobs. Each worker prepares the kernels of each shape it meets."""
    shapes = Counter(map(kernels_of, jobs))
    loads = sum(min(workers, count) for count in shapes.values())
    preparing = loads * timing.loading + (len(shapes) - 1) * timing.compiling
    return preparing + timing.pace * sum(job.seconds for job in jobs)
