# /// script
# dependencies = ["nutpie[pymc]"]
# ///
"""The hierarchical model in PyMC, sampled by nutpie. uv gives it an environment of its own.

It reads a problem as JSON, and prints the seconds of sampling and draws of `mu` and the deviance.
"""

import json
import signal
import sys
import time

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt


def whitener(wishart, sd_scale):
    """A root of the precision, by Bartlett's decomposition."""
    df = 3 if wishart else 4
    root = pt.diag(pt.sqrt(pm.ChiSquared("diagonal", df - np.arange(3))))
    root = pt.set_subtensor(root[np.tril_indices(3, -1)], pm.Normal("below", shape=3))
    if wishart:
        return root
    return root / pt.sqrt(4 * pm.Gamma("mixing", 0.5, np.array(sd_scale) ** -2.0))[:, None]


def build(curve, centred, lags, correct, trials, guess, mean, sd, sd_scale, wishart, start):
    lags, correct, trials, shape = *map(np.array, (lags, correct, trials)), (len(correct), 3)
    with pm.Model() as model:
        mu, root = pm.Normal("mu", mean, sd, initval=np.array(start)), whitener(wishart, sd_scale)
        if centred:
            x = pm.Flat("x", shape=shape, initval=np.tile(start, (shape[0], 1)))
            volume = shape[0] * pt.log(pt.diag(root)).sum()
            pm.Potential("people", volume - (((x - mu) @ root) ** 2).sum() / 2)
        else:
            x = mu + pm.Normal("noise", shape=shape) @ pt.linalg.inv(root)
        first, rate = pm.math.invprobit(x[:, :1]), pt.exp(x[:, 2:])
        if curve == "pareto":
            retention = first * pt.exp(-rate * pt.log1p(pt.exp(x[:, 1:2]) * lags))
        else:
            decay = pt.exp(-rate * (lags if curve == "exponential" else np.log1p(lags)))
            retention = first + (1 - first) * pm.math.invprobit(x[:, 1:2]) * decay
        p = guess + (1 - guess) * retention
        answers = (correct * pt.log(p) + (trials - correct) * pt.log1p(-p)).sum()
        pm.Potential("answers", answers)
        pm.Deterministic("deviance", -2 * answers)
    return model


compiled = nutpie.compile_pymc_model(build(**json.load(sys.stdin)), var_names=["mu", "deviance"])
# A run takes seconds, but under the default priors one may never end.
signal.alarm(45)
for draws in (10, 2000):
    began = time.perf_counter()
    trace = nutpie.sample(compiled, draws=draws, chains=1, cores=1, seed=1, progress_bar=False)
    seconds = time.perf_counter() - began
found = np.column_stack([trace.posterior[name].values[0] for name in ("mu", "deviance")])
print(json.dumps([seconds, found.tolist()]))
