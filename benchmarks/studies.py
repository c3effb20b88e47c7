"""Whole studies through the command line, with everything counted.

    python studies.py [cohen] [paper] [shapes] [tutorial]

`paper` is Averell and Heathcote's design, with 3 generators x 3 candidates x 1,000 replications and
all three analyses. `shapes` are designs unlike theirs. Commands start with no compiled kernels.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import recovery
from recovery.study.files import SWEEPS, read_yaml, to_yaml

PILOT = Path(__file__).parents[1].absolute() / "examples/pilot.csv"


def seconds_of(folder, *arguments, **environment):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "recovery", *map(str, arguments)],
        cwd=folder,
        env=os.environ | environment,
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start


def cold(folder, label, *arguments):
    cache = tempfile.mkdtemp(dir=folder)
    seconds = seconds_of(folder, *arguments, JAX_COMPILATION_CACHE_DIR=cache)
    print(f"| {label} | {seconds:.0f} s |", flush=True)


def cohen(folder):
    cold(folder, "cohen2008", "run", "cohen2008")


def paper(folder):
    study = read_yaml(SWEEPS / "averell_heathcote.yaml")
    study["generators"] = {k: x for k, x in study["generators"].items() if "explicit" in k}
    del study["schedules"]["first_session"], study["criteria"], study["analyses"]
    (folder / "paper.yaml").write_text(to_yaml(study | {"replications": 1000}))
    cold(folder, "the paper's design", "run", "paper.yaml")
    failed = pd.read_csv(folder / "results/paper/run/selection.csv").groupby(
        ["analysis", "generator"]
    )
    print(f"failed, of 3,000: {failed.failed.max().groupby('analysis').sum().to_dict()}")


def shapes(folder):
    """Maximum likelihood from Python: a first run that compiles, then the same at another seed."""
    for people, lags, trials in [(1, 4, 1000), (16, 10, 1), (500, 4, 20), (500, 40, 1000)]:
        schedule = {"spacing": "log", "first": 1, "last": 60, "count": lags}
        replications, seconds = min(200_000, 8_000_000 // (people * lags)), []
        for seed in (1, 2):
            start = time.perf_counter()
            recovery.run(
                participants=people,
                trials=trials,
                schedules={"hour": schedule},
                replications=replications,
                analyses="individual",
                seed=seed,
                output=folder / f"{people}-{lags}-{seed}",
                progress=False,
            )
            seconds.append(time.perf_counter() - start)
        fits = 4 * people * replications
        times = " | ".join(f"{each:.1f} s" for each in seconds)
        print(f"| {people} x {lags} x {trials} | {fits:,} | {times} | {fits / seconds[1]:,.0f} |")


def tutorial(folder):
    cold(folder, "tutorial: fit", "fit", PILOT, "guess=0.1", "lag_unit=minutes")
    cold(folder, "tutorial: design", "design", "results/pilot/fit/study.yaml")
    cold(folder, "tutorial: plan", "plan", "results/pilot/design/study.yaml")


if __name__ == "__main__":
    for case in (cohen, paper, shapes, tutorial):
        if case.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as name:
                case(Path(name))
