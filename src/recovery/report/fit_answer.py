"""A fit's answers in plain words, from its stored results. `one` is a single condition's."""

import itertools
import json
import math
from typing import NamedTuple

import xarray as xr

from recovery.inference.variants import AS_GIVEN
from recovery.inference.verdicts import (
    Function,
    fate_verdict,
    function_verdict,
    parameters_of,
)
from recovery.report.fit_limits import limitations
from recovery.report.fit_trust import trust
from recovery.report.fit_words import odds, probability
from recovery.report.words import listing

MOST_CONTRASTS = 15
"""Of the sentences on pairs of conditions, how many are shown."""


class Answer(NamedTuple):
    function: str
    """Which curve the data favour, and how strongly."""
    fate: str
    """Whether memory stays above chance."""
    trust: list[str]
    """What the verdict does and does not turn on."""
    limitations: list[str]
    """What failed, or could not be done with these data."""


def answer(one: xr.Dataset) -> Answer:
    """For `results.sel(condition=label)`."""
    verdict = function_verdict(one)
    remark = json.loads(one.attrs["studies"])[one.condition.item()]["remark"]
    return Answer(
        _function(one, verdict),
        _fate(one),
        list(trust(one)),
        [*limitations(one), *[remark] * bool(remark)],
    )


def _function(one: xr.Dataset, verdict: Function | None) -> str:
    if verdict is None:
        return "No curves could be compared."
    method, winner = f"{verdict.analysis} {verdict.criterion}", verdict.winners[0]
    if len(verdict.winners) > 1:
        return f"These data cannot choose: {listing(verdict.winners)} tie by {method}."
    if verdict.runner_up is None:
        return f"Only {winner} was fitted, so there is nothing to compare it with."
    error = f", Monte Carlo error {verdict.error:.2g}" if verdict.error else ""
    lead = f"{method}: a lead of {verdict.lead:.1f}{error}"
    if math.isnan(verdict.log_ratio):
        return f"More people follow {winner} than {verdict.runner_up}, which is next ({lead})."
    strength = f"over {verdict.runner_up} by {odds(verdict.log_ratio)} ({lead})"
    if verdict.decisive:
        return f"The data favour {winner} {strength}."
    return (
        f"These data do not settle which curve holds. They lean to {winner} {strength}; "
        f"{one.attrs['decisive']:g} to 1, clear of Monte Carlo error, would count as decisive."
    )


def _fate(one: xr.Dataset) -> str:
    if (fate := fate_verdict(one)) is None:
        return (
            "Whether memory stays above chance is not answered: that needs converged hierarchical "
            "fits, one of them of a curve with an asymptote."
        )
    ahead, behind = (fate.curve, fate.rival)[:: 1 if fate.log_ratio >= 0 else -1]
    comparison = f"{ahead} leads {behind} by {odds(abs(fate.log_ratio))}"
    fit = one.sel(analysis="hierarchical", curve=fate.curve, parameter="asymptote")
    median, low, high = fit.estimate.values
    asymptote = (
        f"Under {fate.curve}, the share of items that is never forgotten is {median:.1%} "
        f"(95% interval {low:.1%} to {high:.1%}); the probability that it exceeds "
        f"{100 * one.attrs['margin']:g}% is {probability(fate.above_margin)}."
    )
    if fate.answer == "falls to chance":
        return f"Memory shows no sign of levelling off above chance: {comparison}."
    if fate.answer == "above chance":
        last = f"{one.bin_lag.max().item():g} {one.attrs['lag_unit']}"
        claim = f"Memory levels off above chance, as far as lags up to {last} can show"
        return f"{claim}: {comparison}. {asymptote}"
    return f"These data do not settle whether memory stays above chance: {comparison}. {asymptote}"


def curve_for_contrasts(results: xr.Dataset) -> str:
    evidence = results.variant_score.sel(variant=AS_GIVEN, analysis="hierarchical")
    evidence = evidence.sel(curve=evidence.count("condition") == evidence.count("condition").max())
    return evidence.sum("condition").idxmin("curve").item()


def contrasts(results: xr.Dataset) -> list[str]:
    """How conditions differ, under the curve with the best evidence over all of them."""
    if results.contrast_positive.isnull().all():
        several = results.sizes["condition"] > 1
        return ["Conditions are not compared: that needs their hierarchical fits."] * several
    curve = curve_for_contrasts(results)
    table = results.contrast.sel(curve=curve, parameter=parameters_of(results)[curve])
    pairs = (
        table.sel(first=first, second=second)
        for first, second in itertools.combinations(results.condition.values, 2)
    )
    return [_contrast(pair, results) for pair in pairs if pair.notnull().all()]


def _contrast(pair: xr.DataArray, results: xr.Dataset) -> str:
    curve, first, second = (pair[name].item() for name in ("curve", "first", "second"))
    clear, unclear = [], []
    for name, (size, low, high) in zip(pair.parameter.values, pair.values, strict=True):
        if low > 0 or high < 0:
            side = "higher" if low > 0 else "lower"
            clear.append(f"a {side} {name} ({size:+.3g}, 95% interval {low:.3g} to {high:.3g})")
        else:
            unclear.append(name)
    if clear:
        rest = f"; they do not clearly differ in {listing(unclear)}" if unclear else ""
        finding = f"'{first}' has {listing(clear)} than '{second}'{rest}"
    else:
        finding = f"'{first}' and '{second}' do not clearly differ in {listing(unclear)}"
    # Results that were stored without this variable paired nobody.
    paired = "contrast_paired" in results and results.contrast_paired.loc[first, second].item()
    note = f" The {paired:,.0f} ids in both are taken to be the same people." * bool(paired)
    return f"Under {curve}, {finding}.{note}"
