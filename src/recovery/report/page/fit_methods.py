"""The methods of a fit, for a pre-registration or a paper."""

import json
from collections.abc import Iterator

import numpy as np
import xarray as xr

from recovery.inference.variants import AS_GIVEN
from recovery.inference.verdicts import SURE, criteria_of
from recovery.plurals import counted
from recovery.report.page import methods
from recovery.report.page.methods import setting
from recovery.report.words import listing


def fit_methods(results: xr.Dataset) -> list[str]:
    stored = {name: json.loads(results.attrs[name]) for name in ("settings", "versions", "priors")}
    own = {x.rpartition(":")[2]: x for x in stored["settings"].get("candidates", ()) if ":" in x}
    analyses = [
        methods.candidates(own.get(name, name) for name in results.curve.values.tolist()),
        *methods.analyses(criteria_of(results), stored["priors"]),
    ]
    software = methods.software([stored["versions"]], stored["settings"]["seed"])
    return [
        "Aim. We asked which forgetting curve describes the data best, and whether memory stays "
        "above chance.",
        " ".join(["Data.", *_data(results, stored["settings"].get("where"))]),
        " ".join(["Analyses.", *analyses]),
        " ".join(["Inference.", *_inference(results), software]),
    ]


def _data(results: xr.Dataset, where: str | None) -> Iterator[str]:
    lags, unit = results.cell_lag.values, results.attrs["lag_unit"]
    yield (
        f"{counted(results.sizes['participant'], 'participant')} gave "
        f"{counted(results.cell_trials.sum().item(), 'answer')}, at "
        f"{counted(len(set(lags)), 'lag')} from {setting(lags.min())} to "
        f"{setting(lags.max())} {unit}."
    )
    if where:
        yield f"These are the rows where {where}."
    labels, guesses = results.condition.values, results.guess.values
    if len(labels) > 1:
        names = listing(f"'{label}'" for label in labels)
        yield f"The conditions {names} were fitted separately."
    if np.any(results.get("contrast_paired", 0) > 0):
        yield (
            "Where conditions shared participants, contrasts joined their posteriors by a t "
            "copula, with the correlation of those people's influences on the population's means."
        )
    rates = map(setting, guesses if len(set(guesses)) > 1 else guesses[:1])
    yield (
        f"Correct answers were binomial, with a guessing rate of {listing(rates)}; the time_scale "
        f"was {setting(results.attrs['time_scale'])}."
    )


def _inference(results: xr.Dataset) -> Iterator[str]:
    if "hierarchical" in results.analysis:
        # Imported here, so that other fits' pages do not wait for NumPyro to load.
        from recovery.fitting.hierarchical.nuts_run import FULL

        yield (
            "Posteriors were sampled with NUTS (Hoffman & Gelman, 2014), until split R-hat was "
            f"under {FULL.most_r_hat}, with over {FULL.least_effective_samples} effective samples "
            f"and at most {FULL.most_divergent:.0%} divergent iterations; a fit that did not get "
            "there was reported as failed. Memory was taken to stay above chance if the evidence "
            "decisively favoured an asymptote, and its median exceeded "
            f"{results.attrs['margin']:g} with a probability of {SURE:.0%} or more."
        )
    yield (
        f"Odds of {results.attrs['decisive']:g} to 1, clear of Monte Carlo error and after "
        "allowing for any overdispersion, counted as decisive."
    )
    tried = results.variant_tried.any(["condition", "analysis", "curve"])
    if refits := [name for name in tried.variant.values[tried.values] if name != AS_GIVEN]:
        yield f"As checks, the curves were refitted with: {listing(refits)}."
