"""Dividing the missing work into jobs, and doing one."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from recovery.resources import GPU_FACTOR, default_workers, gpus
from recovery.simulate import Cell
from recovery.study import Study
from recovery.sweep.parts import Chunks, Part, parts_of
from recovery.sweep.store import Store, write_chunk
from recovery.sweep.work import Wanted, Work, joined, without

# Long enough to fill the kernels' blocks, short enough that little is lost in a crash.
_SHORTEST_SECONDS, _LONGEST_SECONDS = 10.0, 30.0
_JOBS_PER_WORKER = 6
# Bounds a job's memory, however many replications there are.
_JOB_COUNTS, _GPU_JOB_COUNTS = 2**17, 2**22
_CHUNK_SECONDS = 1e-3


@dataclass(frozen=True)
class Job:
    """One part of some replications of cells that have the same people and lags."""

    part: Part
    chunks: Chunks

    @property
    def replications(self) -> int:
        return sum(len(span) for _, span in self.chunks)

    @cached_property
    def seconds(self) -> float:
        """A rough cost, good for comparing jobs."""
        each = self.part.seconds(self.chunks[0][0].design)
        return each * self.replications + _CHUNK_SECONDS * len(self.chunks)

    @property
    def fits(self) -> int:
        return self.replications * fits_in(self.part, self.chunks[0][0])

    def split(self, most: int) -> Iterator["Job"]:
        """Jobs of equal size, with at most `most` replications each."""
        size = -(-self.replications // -(-self.replications // most))
        chunks, room = [], size
        for cell, span in self.chunks:
            while span:
                chunks.append((cell, span[:room]))
                span, room = span[room:], room - len(span[:room])
                if not room:
                    yield Job(self.part, tuple(chunks))
                    chunks, room = [], size
        if chunks:
            yield Job(self.part, tuple(chunks))


def fits_in(part: Part, cell: Cell) -> int:
    """How many fits one replication takes."""
    return cell.design.participants if part.analysis == "individual" else 1


def shape_of(cell: Cell) -> tuple[tuple[float, ...], int]:
    """Cells with the same lags and people can be fitted in one batch."""
    return cell.design.lags, cell.design.participants


def every_part(study: Study) -> list[Part]:
    return [part for name in study.analyses for parts in parts_of(study, name) for part in parts]


def work_of(jobs: Iterable[Job]) -> Work:
    return joined((job.part.key(cell), span) for job in jobs for cell, span in job.chunks)


def still_missing(
    job: Job, store: Store, taken: Mapping[str, list[range]] | None = None, verify: bool = True
) -> Job:
    """`job` without what is stored, or `taken` by others. It may have no chunks left."""
    chunks: Wanted = []
    for cell, span in job.chunks:
        keys = job.part.keys(cell)
        gaps = store.missing(keys, span, verify)
        if taken:
            gaps = without(gaps, [other for key in keys for other in taken.get(key, ())])
        chunks += [(cell, gap) for gap in gaps]
    return replace(job, chunks=tuple(chunks))


def missing_work(study: Study, store: Store, wanted: Wanted) -> list[Job]:
    """All that `store` lacks, as one job for each part and shape of data."""
    parts, jobs = every_part(study), []
    for _, run in itertools.groupby(wanted, lambda each: shape_of(each[0])):
        chunks = tuple(run)
        jobs += [still_missing(Job(part, chunks), store) for part in parts]
    return [job for job in jobs if job.chunks]


def divided(work: Sequence[Job], study: Study, longest: float | None = None) -> list[Job]:
    """Jobs of a size for workers. Parts advance together, so an unfinished run has whole cells."""
    execution = study.execution
    on_gpu = execution.launcher.gpus if execution.launcher.remote else gpus()
    workers = execution.workers or default_workers()
    share = sum(job.seconds for job in work) / workers
    seconds = min(max(share / _JOBS_PER_WORKER, _SHORTEST_SECONDS), _LONGEST_SECONDS)
    seconds = min(seconds * (GPU_FACTOR if on_gpu else 1), longest or float("inf"))
    counts = _GPU_JOB_COUNTS if on_gpu else _JOB_COUNTS

    def pieces(job: Job) -> list[Job]:
        design = job.chunks[0][0].design
        most = min(seconds / job.part.seconds(design), counts / design.slots.size)
        return list(job.split(execution.chunk_size or max(1, int(most))))

    jobs: list[Job] = []
    for _, alike in itertools.groupby(work, lambda job: shape_of(job.chunks[0][0])):
        each = [pieces(job) for job in alike]
        turns = [(i / len(row), -job.seconds, job) for row in each for i, job in enumerate(row)]
        jobs += [job for *_, job in sorted(turns, key=lambda turn: turn[:2])]
    if workers == 1:
        return jobs
    # The last jobs are shorter, so that workers end together.
    last = [
        piece
        for job in jobs[-workers:]
        for piece in job.split(math.ceil(job.replications * _SHORTEST_SECONDS / job.seconds))
    ]
    return jobs[:-workers] + last


def bundled(jobs: Sequence[Job], workers: int) -> list[list[Job]]:
    """Neighbours that fit the same replications, for one worker to simulate once.

    Bundles stay small enough for workers to end together.
    """
    most = min(sum(job.seconds for job in jobs) / workers / _JOBS_PER_WORKER, _SHORTEST_SECONDS)
    bundles: list[list[Job]] = []
    for job in jobs:
        last = bundles[-1] if bundles else []
        if last and last[0].chunks == job.chunks and sum(j.seconds for j in [*last, job]) <= most:
            last.append(job)
        else:
            bundles.append([job])
    return bundles


def run_job(job: Job, folder: Path) -> None:
    measured, start = job.part.compute(job.chunks), 0
    for cell, span in job.chunks:
        rows = slice(start, start := start + len(span))
        arrays = {name: array[rows] for name, array in measured.items()}
        write_chunk(folder, job.part.key(cell), span, arrays)
