"""What work really costs on this machine, from a short sample of each part."""

import math
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import psutil

from recovery.blocks import padded
from recovery.sweep.jobs import Job, run_job
from recovery.sweep.parts import simulate_chunks
from recovery.workers import in_workers

# A sampler's rare long reruns would dominate a shorter sample.
_SAMPLE_SECONDS = 8.0
_WARM_UP_SECONDS = 0.4
_MOST_SAMPLED_COUNTS = 2**17


class Timing(NamedTuple):
    pace: float
    """Real seconds for each of `Job.seconds`."""
    loading: float
    """Seconds before a worker's first result, now that the kernels are in the cache."""
    compiling: float
    """The further seconds for kernels of another shape."""
    starting: float
    """The processor's seconds that the worker had used before."""
    bytes_per_fit: float
    memory: int
    simulating: float = 0.0
    """The part of `pace` that a job saves when the one before it had the same chunks."""


def kernels_of(job: Job) -> tuple[int, int]:
    """Jobs of one part and shape share their compiled kernels."""
    design = job.chunks[0][0].design
    people = 1 if job.part.analysis in ("individual", "group") else design.participants
    return padded(people), padded(len(design.lags))


def by_part(work: Sequence[Job]) -> dict[str, list[Job]]:
    groups = defaultdict(list)
    for job in work:
        groups[job.part.label].append(job)
    return groups


def _sample(work: Sequence[Job]) -> Job:
    """A little of the job in which half of the time is passed, from cells all over it."""
    ordered = sorted(work, key=lambda job: job.seconds / job.replications)
    half = sum(job.seconds for job in work) / 2
    for job in ordered:
        if (half := half - job.seconds) <= 0:
            break
    counts = job.replications * job.chunks[0][0].design.slots.size
    share = min(1, _SAMPLE_SECONDS / job.seconds, _MOST_SAMPLED_COUNTS / counts)
    size = max(1, round(share * job.replications))
    cells = min(len(job.chunks), size, max(16, round(share * len(job.chunks))))
    chosen = [job.chunks[index * len(job.chunks) // cells] for index in range(cells)]
    return Job(job.part, tuple((cell, span[: -(-size // cells)]) for cell, span in chosen))


def _time(job: Job) -> Timing:
    compiling, seconds, starting = list[float](), [], time.process_time()

    def listen(event: str, duration_secs: float, **_: Any) -> None:
        if event.endswith("/backend_compile_duration"):
            compiling.append(duration_secs)
        elif event.endswith("/cache_retrieval_time_sec"):
            compiling.append(-duration_secs)

    jax.monitoring.register_event_duration_secs_listener(listen)
    warm_up = next(job.split(math.ceil(job.replications * _WARM_UP_SECONDS / job.seconds)))
    for each in (warm_up, warm_up, job):
        with tempfile.TemporaryDirectory() as scratch:
            start, before = time.perf_counter(), sum(compiling)
            simulate_chunks.cache_clear()
            simulate_chunks(each.chunks)
            simulating = time.perf_counter() - start - (sum(compiling) - before)
            run_job(each, Path(scratch))
            seconds.append(time.perf_counter() - start - (sum(compiling) - before))
            stored = sum(path.stat().st_size for path in Path(scratch).rglob("*.npy"))
    jax.monitoring.unregister_event_duration_listener(listen)
    return Timing(
        pace=seconds[2] / job.seconds,
        loading=max(0, seconds[0] - seconds[1]),
        compiling=max(0, sum(compiling)),
        starting=starting,
        bytes_per_fit=stored / job.fits,
        memory=psutil.Process().memory_info().rss,
        simulating=simulating / job.seconds,
    )


def time_parts(work: Sequence[Job], workers: int | None) -> dict[str, Timing]:
    """A timing under the label of each part of `work`. No result is kept."""
    samples = sorted(map(_sample, by_part(work).values()), key=lambda job: -job.seconds)
    return {job.part.label: timing for job, timing in in_workers(_time, samples, workers)}
