"""The hierarchical model in JAGS, through its command line."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

RETENTION = {
    "exponential": "a[i] + (1 - a[i]) * b[i] * exp(-c[i] * lag[j])",
    "power": "a[i] + (1 - a[i]) * b[i] * pow(1 + lag[j], -c[i])",
    "pareto": "a[i] * pow(1 + b[i] * lag[j], -c[i])",
}
WISHART = "omega ~ dwish(unit, 3)"
# Untruncated, the slice sampler tries a value of 0, and JAGS stops.
HUANG_WAND = """for (k in 1:3) {
    mixing[k] ~ dgamma(0.5, pow(sd_scale[k], -2)) T(1.0E-10, )
    for (l in 1:3) { rate[k, l] <- 4 * mixing[k] * unit[k, l] }
  }
  omega ~ dwish(rate, 4)"""
MODEL = """model {{
  for (k in 1:3) {{ mu[k] ~ dnorm(centre[k], pow(spread[k], -2)) }}
  {covariance}
  for (i in 1:people) {{
    x[i, 1:3] ~ dmnorm(mu, omega)
    a[i] <- phi(x[i, 1])
    b[i] <- {second_link}(x[i, 2])
    c[i] <- exp(x[i, 3])
    for (j in 1:length(lag)) {{
      correct[i, j] ~ dbin(guess + (1 - guess) * ({retention}), trials[i, j])
    }}
  }}
}}"""
SCRIPT = """load dic
model in model.bug
data in data.R
compile, nchains(1)
parameters in start.R
initialize
adapt 1000
update 1000
monitor mu
monitor deviance
update {sweeps}
coda *
"""


def _r_values(**values):
    lines = []
    for name, value in values.items():
        numbers = ", ".join(map(str, np.ravel(value, order="F").tolist()))
        shape = ", ".join(map(str, np.shape(value) or (1,)))
        lines.append(f"{name} <- structure(c({numbers}), .Dim = c({shape}))\n")
    return "".join(lines)


def sample(curve, counts, guess, prior, start, sweeps):
    """Draws of `mu` and the deviance, (sweeps, 4)."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = MODEL.format(
            covariance=WISHART if prior.wishart else HUANG_WAND,
            second_link="exp" if curve == "pareto" else "phi",
            retention=RETENTION[curve],
        )
        data = _r_values(
            people=counts.people,
            lag=counts.lags[0],
            correct=counts.correct[0],
            trials=counts.trials[0],
            guess=guess,
            centre=prior.mean,
            spread=prior.sd,
            sd_scale=prior.sd_scale,
            unit=np.eye(3),
        )
        (folder / "model.bug").write_text(model)
        (folder / "data.R").write_text(data)
        (folder / "start.R").write_text(_r_values(mu=start, x=np.tile(start, (counts.people, 1))))
        (folder / "script").write_text(SCRIPT.format(sweeps=sweeps))
        subprocess.run(["jags", "script"], cwd=folder, check=True, capture_output=True)
        return np.loadtxt(folder / "CODAchain1.txt", usecols=1).reshape(4, sweeps).T
