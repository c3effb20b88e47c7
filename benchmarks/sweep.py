"""What a sweep costs: `python sweep.py scaling`, `memory`, `dry_run` or `refusal`.

Each runs the command line as a user would, with kernels already in the compilation cache. A second
argument scales the replications.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

MAXIMUM_LIKELIHOOD = "analyses=[individual,group]"


class Used(NamedTuple):
    seconds: float
    processor: float
    main: int
    """Peak bytes."""
    worker: int
    printed: str


def measure(folder, *arguments, cores=None, status=0):
    start, main, worker = time.perf_counter(), 0, 0
    before = os.times()
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(
            [sys.executable, "-m", "recovery", *arguments],
            cwd=folder,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        if cores:
            process.cpu_affinity(process.cpu_affinity()[cores])
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                main = max(main, process.memory_info().rss)
                worker = max([worker, *(each.memory_info().rss for each in process.children())])
            time.sleep(0.05)
        output.seek(0)
        printed = output.read()
    assert process.returncode == status, printed
    processor = sum(os.times()[2:4]) - sum(before[2:4])
    return Used(time.perf_counter() - start, processor, main, worker, printed)


def scaling(folder, scale):
    """Cores may share their arithmetic, so two separate one-core runs show what can be had."""

    def seconds(name, cores, share=1):
        keys = MAXIMUM_LIKELIHOOD, f"replications={int(100_000 * scale * share)}", f"output={name}"
        return measure(folder, "run", *keys, cores=cores).seconds

    seconds("warm", None, 0.01)
    one, two = seconds("one", slice(1)), seconds("two", slice(2))
    with ThreadPoolExecutor() as pool:
        apart = max(pool.map(seconds, "ab", [slice(1), slice(1, 2)]))
    same = len({(folder / name / "selection.csv").read_bytes() for name in ("one", "two")}) == 1
    print(f"one core {one:.1f} s, two cores {two:.1f} s, same table: {same}")
    print(f"two workers are {one / two:.2f}x as fast (target: at least 1.8x)")
    print(f"two separate runs at once do {2 * one / apart:.2f}x the work")


def memory(folder, scale):
    """With one worker, so that it holds every curve's kernels in the short run too."""
    for analyses, few in [(MAXIMUM_LIKELIHOOD, 2_500), ("analyses=hierarchical", 40)]:
        small, large = (
            measure(
                folder, "run", analyses, "workers=1", f"replications={count}", f"output={count}"
            )
            for count in (int(few * scale), int(10 * few * scale))
        )
        for name in ("worker", "main"):
            before, after = getattr(small, name), getattr(large, name)
            print(
                f"{analyses}, {name}: {before / 1e6:.0f} MB, and with ten times the replications "
                f"{after / 1e6:.0f} MB, {after / before - 1:+.0%} (target: under 2 GB, under +20%)"
            )


def dry_run(folder, scale):
    import recovery

    studies = {
        "three analyses": {"replications": int(300 * scale)},
        "many cells": {"analyses": "group", "trials": list(range(1, 1 + int(300 * scale)))},
    }
    for name, keys in studies.items():
        estimate = recovery.run(**keys, output=folder / name, dry_run=True, progress=False)
        settings = [f"{key}={value}" for key, value in keys.items()]
        real, expected = (
            measure(folder, "run", *settings, f"output={name}"),
            estimate.seconds.item(),
        )
        print(
            f"{name}: estimated {expected:.0f} s, took {real.seconds:.0f} s, a ratio of "
            f"{expected / real.seconds:.2f} (target: 0.5 to 2); a worker's memory "
            f"{estimate.worker_bytes.item() / 1e6:.0f} MB and {real.worker / 1e6:.0f} MB"
        )


def refusal(folder, scale):
    for arguments, status in [(["--help"], 0), (["run", "replications=1000000000"], 2)]:
        used = measure(folder, *arguments, status=status)
        print(f"recovery {' '.join(arguments)}: {used.seconds:.2f} s (target: under 1 s)")


if __name__ == "__main__":
    for benchmark in (scaling, memory, dry_run, refusal):
        if sys.argv[1:2] in ([], [benchmark.__name__]):
            with tempfile.TemporaryDirectory() as name:
                benchmark(Path(name), float(sys.argv[2]) if sys.argv[2:] else 1)
