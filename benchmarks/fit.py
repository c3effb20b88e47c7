"""How long `recovery fit` takes, from the command line and with its default settings.

python benchmarks/fit.py           16 people x 10 lags, with and without compiled kernels; reading
python benchmarks/fit.py scaling   500 people beside 50
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from studies import seconds_of

from recovery import load_study
from recovery.datafile import read_counts
from recovery.simulate import simulate
from recovery.study import Place

STUDY = load_study("averell_heathcote", seed=2027)


def simulated(people):
    counts = simulate(STUDY.cells(Place("month", people, 80))["explicit_power"], range(1)).counts
    columns = {"lag": counts.lags, "correct": counts.correct, "trials": counts.trials}
    person = np.arange(people).repeat(counts.lags.shape[1])
    return pd.DataFrame({"participant": person} | {k: x.ravel() for k, x in columns.items()})


def seconds_to_fit(people, folder):
    """With the compiled kernels that earlier fits in `folder` left."""
    simulated(people).to_csv(folder / "data.csv", index=False)
    arguments = "fit", "data.csv", f"guess={STUDY.task.guess}"
    seconds = seconds_of(folder, *arguments, JAX_COMPILATION_CACHE_DIR=str(folder / "cache"))
    assert (pd.read_csv(folder / "results/data/fit/fits.csv").status == "ok").all()
    return seconds


def seconds_to_read(folder):
    rng, rows = np.random.default_rng(0), 250_000
    columns = {"participant": 500, "lag": 10, "correct": 2, "rt": 2000}
    trials = pd.DataFrame({name: rng.integers(most, size=rows) for name, most in columns.items()})
    trials.to_csv(folder / "trials.csv", index=False)
    start = time.perf_counter()
    assert read_counts(folder / "trials.csv").trials.sum() == rows
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "scaling" in sys.argv:
            few, many = (seconds_to_fit(people, folder) for people in (50, 500))
            print(f"50 people: {few:.0f} s; 500: {many:.0f} s; {many / few:.1f} times (target: 10)")
        else:
            print(f"250,000 trial rows read: {seconds_to_read(folder):.2f} s (target: under 2)")
            print(f"16 x 10, first fit: {seconds_to_fit(16, folder):.0f} s (target: under 60)")
            print(f"16 x 10, later fits: {seconds_to_fit(16, folder):.0f} s")
