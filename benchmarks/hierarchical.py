"""Effective samples per second, beside JAGS, NumPyro and nutpie.

Each core has an experiment of its own, simulated from the curve that is fitted. Each method is
credited with the smallest effective sample size among the deviance and the three `mu`, by one
estimator. Warm-up is timed and compilation is not. A peer that did not finish gets nan.

    python hierarchical.py [paper|default] [curve ...]
"""

import json
import os
import signal
import subprocess
import sys
from functools import partial

import jags
import jax
import numpy as np
from numpyro import diagnostics, infer
from problems import CORES, CURVES, STUDY, Timed, experiments, on_all_cores

from recovery.counts import concatenate
from recovery.curves import BUILT_IN
from recovery.fitting.hierarchical import reference, sampler, warmup
from recovery.priors import Priors
from recovery.streams import sampler_keys

COPIES = 256
"""How many times recovery fits each experiment: a sweep's batches are at least this large."""


def _smallest_effective_size(draws):
    return diagnostics.effective_sample_size(np.reshape(draws, (2, -1, 4))).min()


def ours(curve, prior, counts):
    def work(copies=COPIES):
        keys = sampler_keys("benchmark", range(copies))
        fit = sampler.fit_population(curve, concatenate([counts] * copies), STUDY.task, prior, keys)
        return fit.effective_samples[fit.converged].sum()

    work(1)
    return work


def with_jags(curve, prior, counts):
    start = warmup.starting_mu(curve, counts, STUDY.task, prior)[:, 0]
    run = partial(jags.sample, curve.name, counts, STUDY.task.guess, prior, start, 30_000)
    return lambda: _smallest_effective_size(run())


def with_numpyro(centred, curve, prior, counts):
    start = warmup.starting_mu(curve, counts, STUDY.task, prior)[:, 0]
    values = {"mu": start, "linked": np.tile(start, (counts.people, 1))}
    model = partial(reference.model, curve, counts, STUDY.task, prior, centred)

    def run(key):
        kernel = infer.NUTS(model, init_strategy=infer.init_to_value(values=values))
        mcmc = infer.MCMC(kernel, num_warmup=500, num_samples=2000, progress_bar=False)
        mcmc.run(key)
        return mcmc.get_samples()

    compiled = jax.jit(run).lower(jax.random.key(0)).compile()

    def work():
        draws = compiled(jax.random.key(0))
        return _smallest_effective_size(np.column_stack([draws["mu"], draws["deviance"]]))

    return work


def with_nutpie(centred, curve, prior, counts):
    problem = {name: getattr(prior, name) for name in ("mean", "sd", "sd_scale", "wishart")} | {
        "curve": curve.name,
        "centred": centred,
        "lags": counts.lags[0],
        "correct": counts.correct[0],
        "trials": counts.trials[0],
        "guess": STUDY.task.guess,
        "start": warmup.starting_mu(curve, counts, STUDY.task, prior)[:, 0],
    }
    command = ["uv", "run", "--quiet", "--script", "with_nutpie.py"]
    # Its warning about BLAS does not apply to the Numba code that nutpie runs.
    environment = os.environ | {"PYTHONWARNINGS": "ignore"}
    given = json.dumps(problem, default=np.ndarray.tolist)
    done = subprocess.run(command, input=given, text=True, env=environment, stdout=subprocess.PIPE)
    if done.returncode in (-signal.SIGALRM, 128 + signal.SIGALRM):
        return Timed(np.nan, np.nan)
    done.check_returncode()
    seconds, draws = json.loads(done.stdout.splitlines()[-1])
    return Timed(_smallest_effective_size(draws), seconds)


def main(priors="paper", *curves):
    methods = {
        "recovery": ours,
        "JAGS": with_jags,
        "NumPyro, centred": partial(with_numpyro, True),
        "NumPyro, non-centred": partial(with_numpyro, False),
        "nutpie, centred": partial(with_nutpie, True),
        "nutpie, non-centred": partial(with_nutpie, False),
    }
    print(f"| curve | priors | {' | '.join(methods)} | over the best peer |\n|---|---|{'--:|' * 7}")
    for name in curves or CURVES:
        curve, shares = (
            BUILT_IN[name],
            [experiments(name, 80, range(i, i + 1)) for i in range(CORES)],
        )
        prior = Priors(priors).for_curve(curve, shares[0].lag_range)
        rates = []
        for method in methods.values():
            results, seconds = on_all_cores(partial(method, curve, prior), shares)
            rates.append(sum(results) / seconds)
        cells = " | ".join(f"{rate:,.0f}" for rate in rates)
        print(f"| {name} | {priors} | {cells} | {rates[0] / np.nanmax(rates[1:]):.0f}x |")


if __name__ == "__main__":
    main(*sys.argv[1:])
