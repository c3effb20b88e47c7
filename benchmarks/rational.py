"""Anderson's model: the history factor's speed and accuracy, and the context factor's memory."""

import math
import runpy
import time
import tracemalloc
from pathlib import Path

import numpy as np
from scipy import special

from recovery.rational import BURRELL, LANGUAGE, Environment, Memory, history_log_odds

HISTORIES = 100_000
SIMULATED = 4_000_000


def speed(rng):
    print(f"| {HISTORIES:,} different histories | uses | first call, s | later, s | target, s |")
    print("|---|--:|--:|--:|--:|")
    cases = [("Burrell", BURRELL, 20, 20), ("decay", Environment(revival_interval=math.inf), 5, 5)]
    spans = [(0, 0), (2, 2), (4, 4), (0, 6), (6, 6), (8, 8), (10, 10)]
    cases += [("decay and revivals", LANGUAGE, *span) for span in spans]
    for name, environment, fewest, most in cases:
        ages = rng.uniform(1, 1000, HISTORIES)
        uses = rng.random((HISTORIES, most)) * ages[:, None]
        uses[np.arange(most) >= rng.integers(fewest, most + 1, (HISTORIES, 1))] = np.nan
        seconds = []
        for _ in range(2):
            start = time.perf_counter()
            history_log_odds(uses, ages, environment)
            seconds.append(time.perf_counter() - start)
        counts = most if fewest == most else f"{fewest} to {most}"
        print(f"| {name} | {counts} | {seconds[0]:.2f} | {seconds[1]:.2f} | 1 |")


def accuracy(rng):
    reference = runpy.run_path(str(Path(__file__).parents[1] / "tests/rational/brute_force.py"))
    print("\n| uses | gap | lag | log odds | less the simulation's | its se | target |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for count, gap, lag in [(0, 0, 60), (2, 1, 60), (2, 30, 100), (6, 30, 300), (20, 3, 30)]:
        uses, age = gap * np.arange(1, count + 1), gap * count + lag
        need, error = reference["weighted_need"](uses, age, LANGUAGE, SIMULATED, rng)
        ours = history_log_odds(uses, age)
        gaps = f"{ours - special.logit(need):.4f} | {error / need / (1 - need):.4f}"
        print(f"| {count} | {gap} | {lag} | {ours:.3f} | {gaps} | 0.015 |")


def memory(rng):
    print("\n| structures | terms | links | peak, MB | bytes a link (target: level) | dense, MB |")
    print("|--:|--:|--:|--:|--:|--:|")
    for count in (2_000, 20_000, 200_000):
        # Zipf's law, so that the commonest terms are in most structures.
        structures = (count ** rng.random((count, 8))).astype(int).tolist()
        links = sum(len(set(each)) for each in structures)
        tracemalloc.start()
        known = Memory(structures)
        known.log_odds([1, 2, 3])
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        terms = len(known.terms)
        sizes = f"{peak / 1e6:.1f} | {peak / links:.0f} | {8 * count * terms / 1e6:,.0f}"
        print(f"| {count:,} | {terms:,} | {links:,} | {sizes} |")


if __name__ == "__main__":
    for measure in (speed, accuracy, memory):
        measure(np.random.default_rng(0))
