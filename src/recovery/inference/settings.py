"""What `fit` is asked to do: its keys, checked against the data before any work starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from recovery.criteria import DEFAULT_CRITERIA, FIT_CRITERIA
from recovery.curves import Curve, Task
from recovery.datafile import read_counts
from recovery.errors import InputError, unknown
from recovery.inference.condition import Condition, check_size
from recovery.priors import Priors
from recovery.study.analyses import (
    AnalysisSettings,
    check_distinct_names,
    read_candidates,
    read_criteria,
)
from recovery.study.load import read_time_scale
from recovery.study.priors import read_priors
from recovery.study.validation import BelowOne, Count, Number, Text, at, checked
from recovery.units import to_lag

_CANDIDATES = ("exponential", "power", "pareto")
_HIERARCHICAL_DEFAULTS = (*DEFAULT_CRITERIA["hierarchical"], "bicm", "loo")
_NO_UNIT = "units"


class FitSettings(AnalysisSettings):
    name: Annotated[Text, Field(max_length=80)] | None = None
    output: Path | None = None
    workers: Annotated[Count, Field(le=1024)] | None = None
    columns: Any = None
    wide: Any = None
    where: Text | None = None
    sheet: Any = None
    lag_unit: Text | None = None
    guess: Any = 0.0
    time_scale: Any = None
    first_session: Any = None
    margin: Annotated[Number, Field(gt=0, lt=1)] = 0.02
    decisive: Annotated[Number, Field(gt=1)] = 10.0
    sensitivity: bool = True


@dataclass(frozen=True)
class Options:
    """What the fits of all conditions share."""

    seed: int
    lag_unit: str
    candidates: tuple[Curve, ...]
    criteria: Mapping[str, tuple[str, ...]]
    """For each analysis, its headline first."""
    priors: Priors
    first_session: float | None
    """Its longest lag."""
    margin: float
    """The least retention that counts as being above chance."""
    decisive: float
    sensitivity: bool


@dataclass(frozen=True)
class Request:
    name: str
    source: str
    counts: pd.DataFrame
    conditions: tuple[Condition, ...]
    options: Options
    settings: FitSettings


def read_request(data: str | Path | pd.DataFrame, content: Mapping[str, Any]) -> Request:
    """Raises `InputError` for anything in the keys or the data that could not be fitted."""
    settings = FitSettings.checked(content)
    if not isinstance(data, str | Path | pd.DataFrame):
        raise InputError(f"give the data as a path or a DataFrame, not a {type(data).__name__}")
    candidates = read_candidates(settings.candidates or _CANDIDATES)
    check_distinct_names(candidates)
    criteria, priors = _criteria(settings), read_priors(settings.priors, candidates)
    reading = settings.model_dump(include={"columns", "wide", "where", "sheet", "lag_unit"})
    counts = read_counts(data, **reading)
    source = "DataFrame" if isinstance(data, pd.DataFrame) else str(data)
    with at(source):
        check_size(counts)

    unit, shortest = settings.lag_unit or _NO_UNIT, float(counts.lag[counts.lag > 0].min())
    given = settings.time_scale
    for key in ("time_scale", "first_session"):
        if not settings.lag_unit and str(value := getattr(settings, key) or 0)[-1].isalpha():
            raise InputError(
                f"{key}: to read '{value}', give lag_unit, the unit of the file's lags"
            )
    time_scale = shortest if given is None else read_time_scale(given, unit)
    with at("first_session"):
        first = None if settings.first_session is None else to_lag(settings.first_session, unit)
        if first is not None and not shortest <= first < counts.lag.max():
            raise InputError(
                f"give its longest lag, at least {shortest:g} and under {counts.lag.max():g}"
            )
    with at("guess"):
        guesses = _guesses(settings.guess, list(counts.condition.unique()))
    conditions = tuple(
        Condition.of(label, cells, Task(guesses[label], time_scale))
        for label, cells in counts.groupby("condition", sort=False)
    )
    with at("candidates"):
        for condition in conditions:
            condition.check_possible(candidates, priors)
    options = Options(
        settings.seed,
        unit,
        candidates,
        criteria,
        priors,
        first,
        settings.margin,
        settings.decisive,
        settings.sensitivity,
    )
    name = settings.name or ("data" if isinstance(data, pd.DataFrame) else Path(data).stem[:80])
    return Request(name, source, counts, conditions, options, settings)


def _criteria(settings: FitSettings) -> dict[str, tuple[str, ...]]:
    analyses = settings.analyses or list(FIT_CRITERIA)
    if others := [name for name in analyses if name not in FIT_CRITERIA]:
        raise InputError(f"analyses: '{others[0]}' needs to know the truth, so only run has it")
    content = settings.criteria or {"hierarchical": _HIERARCHICAL_DEFAULTS}
    return read_criteria(content, [name for name in FIT_CRITERIA if name in analyses], FIT_CRITERIA)


def _guesses(content: Any, labels: list[str]) -> dict[str, float]:
    if not isinstance(content, Mapping):
        return dict.fromkeys(labels, checked(BelowOne, content))
    # The reader merges labels that differ in letter case, so no two of these clash.
    spellings, guesses = {label.casefold(): label for label in labels}, {}
    for key, value in content.items():
        if (label := spellings.get(str(key).casefold())) is None:
            raise InputError(unknown("condition", key, labels))
        with at(key):
            guesses[label] = checked(BelowOne, value)
    if missing := [label for label in labels if label not in guesses]:
        raise InputError(f"the condition '{missing[0]}' needs a chance level too; 0 if it has none")
    return guesses
