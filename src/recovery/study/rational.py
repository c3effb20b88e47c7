"""The `anderson` block of a generator: how items are studied, and in what environment."""

import math
from typing import Annotated, Any

from pydantic import Field

from recovery.errors import InputError
from recovery.rational import LANGUAGE, Environment
from recovery.rational.history import OLDEST
from recovery.rational.revivals import MOST_USES
from recovery.simulate import Generator, Mixture, RationalPopulation
from recovery.simulate.rational import StudyHistory
from recovery.study.validation import Count, Number, Settings, at, checked
from recovery.units import to_lag


class _Environment(Settings):
    shape: Number = LANGUAGE.shape
    scale: Number = LANGUAGE.scale
    decay: Number = LANGUAGE.decay
    revival_interval: Any = LANGUAGE.revival_interval


class _History(Settings):
    time_step: Any
    presentations: Annotated[Count, Field(le=MOST_USES)] | None = None
    gaps: Any = None
    environment: Any = Field(default_factory=dict)


def read_history(content: Any, lag_unit: str) -> StudyHistory:
    settings = _History.checked(content)
    with at("time_step"):
        if (time_step := to_lag(settings.time_step, lag_unit)) == 0:
            raise InputError("must be above 0")
    with at("gaps"):
        gaps = _gaps(settings.gaps, settings.presentations, lag_unit)
    with at("environment"):
        return StudyHistory(time_step, gaps, _environment(settings.environment))


def check_age(generator: Generator, longest_lag: float) -> None:
    for part in generator.populations if isinstance(generator, Mixture) else [generator]:
        if isinstance(part, RationalPopulation):
            steps = (sum(part.history.gaps) + longest_lag) / part.history.time_step
            if steps > OLDEST:
                raise InputError(
                    f"its time_step makes the last test {steps:.2g} steps after the first "
                    f"presentation; the limit is {OLDEST:g}"
                )


def _gaps(content: Any, presentations: int | None, lag_unit: str) -> tuple[float, ...]:
    if content is None:
        if presentations not in (None, 1):
            raise InputError(f"say how far apart the {presentations} presentations are")
        return ()
    if not isinstance(content, list | tuple):
        if presentations is None:
            raise InputError("one gap needs a number of presentations; or list every gap")
        return (to_lag(content, lag_unit),) * (presentations - 1)
    if presentations not in (None, len(content) + 1):
        raise InputError(
            f"a list of {len(content)} makes {len(content) + 1} presentations, not {presentations}"
        )
    if len(content) >= MOST_USES:
        raise InputError(f"{len(content) + 1} presentations are over the limit of {MOST_USES}")
    return tuple(to_lag(gap, lag_unit) for gap in content)


def _environment(content: Any) -> Environment:
    settings = _Environment.checked(content)
    with at("revival_interval"):
        never = str(settings.revival_interval).lower() in ("never", "inf")
        interval = math.inf if never else checked(Number, settings.revival_interval)
    return Environment(settings.shape, settings.scale, settings.decay, interval)
