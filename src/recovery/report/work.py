"""What `status` and `dry_run` print."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import xarray as xr
from rich.console import RenderableType

from recovery.plurals import counted
from recovery.report.terminal import printable, table

_MOST_RUNNING = 10


def work_summary(work: xr.Dataset, folder: Path) -> Iterator[RenderableType]:
    fits, where = work.fits, shlex.quote(str(folder))
    done, running, failed, missing = fits.sum("analysis").values.tolist()
    total = done + running + failed + missing
    so_far = " needed so far" if work.open_ended and done < total else ""
    yield f"{100 * done // total}% done: {done:,} of {total:,} fits{so_far}.\n"
    rows = [[name, *(f"{n:,}" for n in row)] for name, row in fits.to_pandas().iterrows()]
    yield table(["analysis", *work.state.values], rows, labels=1)
    yield ""
    jobs = work[["job_state", "job_detail", "job_fits", "job_log"]].to_dataframe()
    live = jobs[jobs.job_state != "failed"]
    for job in live[:_MOST_RUNNING].itertuples():
        yield f"{job.Index}: {job.job_detail}, {job.job_fits:,} fits to go"
    if len(live) > _MOST_RUNNING:
        yield f"and {len(live) - _MOST_RUNNING:,} more jobs"
    for job in jobs[jobs.job_state == "failed"].itertuples():
        yield f"failed: {job.Index}, with {job.job_fits:,} fits undone: {printable(job.job_detail)}"
        yield f"  log: {job.job_log}"
    if failed or missing:
        yield "Not finished: repeat the command, or run the other shards, to compute what is left."
    elif running:
        yield f"Not finished yet: `recovery status {where}` says how far it is."
    elif work.tables == "complete":
        yield "Finished."
    else:
        yield f"All is computed, but the tables are not written yet: `recovery report {where}`"


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.0f} seconds"


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 1):.0f} MB"


def _hours(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 100 else f"{hours:.2g}" if hours >= 1e-3 else f"{hours:.4f}"


def estimate_summary(estimate: xr.Dataset) -> Iterator[RenderableType]:
    costs = estimate[["fits", "missing_fits", "core_hours"]].to_dataframe()
    rows = [
        [name, f"{fits:,.0f}", f"{missing:,.0f}", _hours(float(hours))]
        for name, fits, missing, hours in [*costs.itertuples(), ("all", *costs.sum())]
    ]
    yield table(["analysis", "fits", "to compute", "core-hours"], rows, labels=1)
    jobs, workers = int(estimate.slurm_jobs), int(estimate.workers)
    where = f"on {counted(workers, 'worker')}"
    if jobs:
        where += f" in {counted(jobs, 'Slurm job')}, without time in the queue"
    yield f"\ntime:   about {_duration(float(estimate.seconds))} {where}"
    yield (
        f"memory: about {_size(float(estimate.worker_bytes))} a worker, "
        f"{_size(float(estimate.memory_bytes))} {'a job' if jobs else 'in all'}"
    )
    yield f"disk:   about {_size(float(estimate.disk_bytes))}"
    if estimate.open_ended:
        yield "These are upper limits: with precision, cells with a clear winner stop sooner."
    yield "This was a dry run: nothing was stored."
