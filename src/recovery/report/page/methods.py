"""The sentences on curves, analyses, priors and software that all methods paragraphs share."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from recovery.criteria import BY_NAME, CRITERIA
from recovery.curves.builtin import BUILT_IN
from recovery.report.words import listing

Versions = Sequence[Mapping[str, str]]
"""Of each set of packages that computed a part of the results."""

_ANALYSES = {
    "individual": "The individual analysis fitted each participant by maximum likelihood",
    "group": "The group analysis fitted the pooled counts by maximum likelihood",
    "hierarchical": "The hierarchical analysis took participants' link-scale parameters to be "
    "multivariate normal (Averell & Heathcote, 2011)",
}
_PACKAGES = {
    "python": "Python",
    "numpy": "NumPy",
    "scipy": "SciPy",
    "jax": "JAX",
    "numpyro": "NumPyro",
}


def setting(value: Any) -> str:
    """A value of a study file, in running text."""
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {setting(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(setting, value))}]"
    return (
        f"{value:.4g}"
        if isinstance(value, float) and abs(value) < 1e4
        else str(value).removesuffix(".0")
    )


def _formula(name: str) -> str:
    """What a built-in curve's docstring opens with, with its parameters' initials written out."""
    initials = {parameter[0]: parameter for parameter in reversed(list(BUILT_IN[name].parameters))}
    formula = re.split(r":| \([A-Z]", BUILT_IN[name].function.__doc__ or "")[0]
    return re.sub(r"\b[a-z]\b", lambda letter: initials.get(letter[0], letter[0]), formula)


def candidates(references: Iterable[str]) -> str:
    """A user's curve is referred to as `file.py:name`, and may share a built-in one's name."""
    described = "; ".join(
        f"{name}, {_formula(name)}"
        if name in BUILT_IN
        else f"{name.rpartition(':')[2]}, our own function, with any priors of its own"
        for name in references
    )
    return f"The candidate curves for the chance of remembering at lag t were: {described}."


def analyses(criteria: Mapping[str, Sequence[str]], priors: Any) -> Iterator[str]:
    for analysis, names in criteria.items():
        if analysis == "ideal":
            yield "An ideal observer who knew the generators gave an upper bound on accuracy."
            continue
        first, *others = (BY_NAME[name].in_methods for name in names)
        also = f", and secondarily by {listing(others)}" if others else ""
        yield f"{_ANALYSES[analysis]}, and compared the curves by {first}{also}."
    if "hierarchical" in criteria or any(
        CRITERIA[analysis][name].measure == "marginal"
        for analysis, names in criteria.items()
        for name in names
    ):
        yield _priors({"base": priors} if isinstance(priors, str) else dict(priors))


def _priors(priors: dict[str, Any]) -> str:
    paper = priors.pop("base") == "paper"
    means = (
        "N(0, SD 5) for log parameters"
        if paper
        else "N(-0.7, SD 1.5) for log exponents, and for log times and rates a normal centred on "
        "the middle of the log lags (on the shortest, for a consolidation), with an SD of half "
        "their range and at least 2"
    )
    spread = (
        "the covariance was inverse Wishart with an identity scale"
        if paper and "sd_scale" not in priors
        else f"SDs were half-t with scale {priors.pop('sd_scale', 0.5):g}, and correlations "
        "uniform (Huang & Wand, 2013)"
    )
    changes = f" These were changed: {setting(priors)}." if priors else ""
    return f"Priors on the means were N(0, 1) for probit parameters, {means}; {spread}.{changes}"


def software(versions: Versions, seed: int) -> str:
    def of(package: str) -> str:
        return " and ".join(dict.fromkeys(each[package] for each in versions))

    packages = ", ".join(f"{title} {of(name)}" for name, title in _PACKAGES.items())
    return f"The software was recovery {of('recovery')} ({packages}), with seed {seed}."
