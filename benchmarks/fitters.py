"""Every fitter on every curve, and on designs unlike the one that they were tuned on.

    python fitters.py [curves] [shapes]

A cell gives the milliseconds of one core for a fit, simulation included; then, for a curve, the
seconds that the first call took to compile; then how many fits failed, if any did. Half of the data
are exponential, and half follow a power curve.
"""

import sys
import time
from pathlib import Path

import jax
import numpy as np
from jax.experimental.compilation_cache import compilation_cache

from recovery import load_study
from recovery.curves import BUILT_IN
from recovery.curves.lookup import find_curve
from recovery.sweep.jobs import fits_in
from recovery.sweep.parts import CurvePart
from recovery.sweep.work import distinct_cells, grid_of
from recovery.workers import in_workers

USER = f"{Path(__file__).with_name('user_curve.py')}:wickelgren"
FITTERS = {
    "maximum likelihood": ("individual", "fit", 2**16),
    "FIA": ("individual", "fit_in_box", 2**16),
    "own evidence": ("individual", "marginal", 2**12),
    "hierarchical with evidence": ("hierarchical", "posterior_evidence", 2**13),
}
"""The analysis, its measure, and how many counts of each generator are fitted."""
USUAL = 16, 10, 20, "minutes"
SHAPES = [
    (1, 4, 1000, "minutes"),
    (4, 4, 1, "minutes"),
    (16, 10, 1, "minutes"),
    (16, 10, 20, "milliseconds"),
    (16, 10, 20, "days"),
    (16, 10, 1000, "minutes"),
    (16, 40, 20, "minutes"),
    (160, 10, 20, "minutes"),
    (500, 4, 20, "minutes"),
    (500, 40, 1000, "minutes"),
]


def measure(case):
    name, shape, fitter = case
    people, lags, trials, unit = shape
    analysis, what, counts = FITTERS[fitter]
    if people == 1 and analysis == "hierarchical":
        return ""
    minute = {"milliseconds": 60_000, "minutes": 1, "days": 1 / 1440}[unit]
    medians = {
        "exponential": {"asymptote": 0.1, "scale": 0.6, "rate": 0.1 / minute},
        "power": {"asymptote": 0.08, "scale": 0.8, "rate": 0.6},
    }
    schedule = {"spacing": "log", "first": "1min", "last": "1h", "count": lags}
    study = load_study(
        generators={k: {"curve": k, "median": x, "sd": 0.4} for k, x in medians.items()},
        participants=people,
        trials=trials,
        schedules={"hour": schedule},
        lag_unit=unit,
        time_scale="1min",
        analyses="group",
    )
    part = CurvePart(analysis, what, find_curve(name), study.priors)
    cells, seconds = distinct_cells(grid_of(study)), []
    count = max(counts // (people * lags) // 16 * 16, 8 if people * lags <= 2000 else 1)
    if shape == USUAL:
        jax.config.update("jax_enable_compilation_cache", False)
        compilation_cache.reset_cache()
        jax.clear_caches()
    for span in (range(count), range(count, 2 * count)):
        start = time.perf_counter()
        measured = part.compute(tuple((cell, span) for cell in cells))
        seconds.append(time.perf_counter() - start)
    fits = len(cells) * count * fits_in(part, cells[0])
    failed = np.sum(~measured.get("converged", np.True_))
    cost = f"{float(f'{1e3 * seconds[1] / fits:.2g}'):,g}"
    first = f" ({seconds[0] - seconds[1]:.0f} s)" * (shape == USUAL)
    return cost + first + f", {failed} of {fits:,} failed" * bool(failed)


def table(title, rows):
    cases = [(*row, fitter) for row in rows.values() for fitter in FITTERS]
    done = dict(in_workers(measure, cases[::-1], None))
    print(f"| {title} | {' | '.join(FITTERS)} |\n|---|{'--:|' * len(FITTERS)}")
    for label, row in rows.items():
        print(f"| {label} | {' | '.join(done[*row, fitter] for fitter in FITTERS)} |", flush=True)


def curves():
    names = [*BUILT_IN, USER]
    table("curve", {name.rpartition(":")[2]: (name, USUAL) for name in names})


def shapes():
    rows = {"{} x {} x {:,}, {}".format(*shape): ("power", shape) for shape in SHAPES}
    table("people x lags x trials", rows)


if __name__ == "__main__":
    for case in (curves, shapes):
        if case.__name__ in sys.argv or len(sys.argv) == 1:
            case()
