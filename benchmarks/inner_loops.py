"""What the two inner loops spend on one person at one lag, beside bare `exp` and `log`.

For the exponential, a step of maximum likelihood needs one `exp` and two `log`, and a leapfrog step
of the sampler one `exp`. All are in single precision, on one core.
"""

import timeit

import jax
import jax.numpy as jnp
import numpy as np
from problems import STUDY, experiments

from recovery.fitting.hierarchical import sampler, summary, transition
from recovery.fitting.likelihood import Cells
from recovery.fitting.ml import search
from recovery.streams import sampler_keys
from recovery.workers import in_workers

CURVE = STUDY.candidates[0]


def nanoseconds(work, few, many, cells):
    """For each cell and each further repetition, so that what is done once drops out."""
    times = [
        min(timeit.repeat(lambda n=n: jax.block_until_ready(work(n)), number=1, repeat=20))
        for n in (few, many)
    ]
    return 1e9 * (times[1] - times[0]) / (many - few) / cells


def bare(function):
    loop = jax.jit(lambda n, x: jax.lax.fori_loop(0, n, lambda _, y: function(y), x))
    return nanoseconds(lambda n: loop(n, jnp.full(2**13, 0.5)), 10, 210, 2**13)


def measure(_):
    exp, log = bare(lambda x: jnp.exp(-x)), bare(lambda x: jnp.log(x + 2))
    counts = experiments("exponential", 80, range(64))
    cells = Cells(*np.array(search.as_cells(counts, np.arange(1024)), np.float32))
    descent = search.Search(CURVE, search.search_box(CURVE, counts.lag_range), STUDY.task)
    start = search.begin(np.full((3, 1024), 0.5, np.float32))
    step = nanoseconds(lambda n: descent.advance(n, start, cells), 2, 32, cells.trials.size)

    prior = STUDY.priors.for_curve(CURVE, counts.lag_range)
    counts, keys = experiments("exponential", 80, range(32)), sampler_keys("loop", range(32))
    problem, lanes = sampler.prepare(CURVE, counts, STUDY.task, prior, keys)
    posterior, sums = problem.posterior(lanes), summary.Sums.empty(lanes.chain.point)

    def leapfrogs(count):
        chain = lanes.chain._replace(steps=np.full(32, count, np.float32))
        return transition.advance(posterior, chain, sums, range(10))

    leapfrog = nanoseconds(leapfrogs, 4, 44, 10 * counts.trials.size)
    return (
        f"exp {exp:.2f} ns, log {log:.2f} ns\n"
        f"maximum likelihood: {step:.1f} ns, {step / (exp + 2 * log):.1f}x its exp and logs\n"
        f"sampler: {leapfrog:.1f} ns, {leapfrog / exp:.1f}x its exp"
    )


if __name__ == "__main__":
    for _, report in in_workers(measure, [None], 1):
        print(report)
