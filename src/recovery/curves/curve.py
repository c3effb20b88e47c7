"""The definition of a forgetting curve, from which everything else about it is derived."""

import hashlib
import inspect
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from recovery.curves.parameter import Parameter
from recovery.errors import InputError

MAX_PARAMETERS = 6


class Task(NamedTuple):
    """What the memory test adds to a curve: its chance level and its unit of time."""

    guess: float = 0.0
    time_scale: float = 1.0

    def probability(self, retention: Any) -> Any:
        """The probability of a correct answer, given that of remembering."""
        return self.guess + (1 - self.guess) * retention


@dataclass(frozen=True)
class Curve:
    """A function of the lag and named parameters: the probability of remembering.

    The function is written with `jax.numpy` and works element by element. One that has an
    argument called `time_scale` receives the study's.
    """

    function: Callable[..., Any] = field(compare=False)
    parameters: Mapping[str, Parameter] = field(compare=False)
    name: str = ""
    path: Path | None = field(default=None, compare=False)
    """The file that defines a user's curve."""
    source: bytes = field(default=b"", repr=False)
    """That file's contents, as they were read."""
    siblings: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)
    """The names and contents of the files beside it that it imported or read."""
    # Compiled kernels are cached by curve. A file's curve is the same wherever it is loaded.
    _code: object = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not callable(self.function) or not isinstance(self.parameters, Mapping):
            raise InputError("write a curve as Curve(function, {'name': Parameter(low, high)})")
        if not 1 <= len(self.parameters) <= MAX_PARAMETERS:
            raise InputError(
                f"a curve has 1 to {MAX_PARAMETERS} parameters, not {len(self.parameters)}"
            )
        for name, parameter in self.parameters.items():
            if not isinstance(parameter, Parameter):
                raise InputError(f"'{name}' must be a Parameter(low, high), not {parameter!r}")
        in_file = self.source and (self.source, *self.parameters)
        code = in_file or (self.function, tuple(self.parameters.items()))
        object.__setattr__(self, "_code", code)

    def __len__(self) -> int:
        return len(self.parameters)

    @property
    def reference(self) -> str:
        """The name by which a study file finds this curve."""
        return f"{self.path}:{self.name}" if self.path else self.name

    @property
    def digest(self) -> str:
        """A hash of a user curve's files, so that results of different code are never mixed."""
        if not self.source:
            return ""
        others = b"".join(hashlib.sha256(n.encode() + c).digest() for n, c in self.siblings)
        return hashlib.sha256(self.source + others).hexdigest()[:16]

    @property
    def identity(self) -> str:
        """A name that changes with the curve's code, but not with its file's place."""
        return f"{self.name}@{self.digest}" if self.digest else self.name

    @property
    def has_asymptote(self) -> bool:
        """Whether the curve says that memory stays above chance."""
        return "asymptote" in self.parameters

    @property
    def uses_time_scale(self) -> bool:
        return "time_scale" in inspect.signature(self.function).parameters

    def retention(self, lags: Any, values: Sequence[Any], task: Task) -> jax.Array:
        """The probability of remembering, at natural-scale `values` in `parameters`' order."""
        arguments = dict(zip(self.parameters, values, strict=True))
        if self.uses_time_scale:
            arguments["time_scale"] = task.time_scale
        shape = jnp.broadcast_shapes(jnp.shape(lags), *map(jnp.shape, values))
        return jnp.broadcast_to(self.function(lags, **arguments), shape)

    def to_natural(self, linked: Sequence[Any]) -> list[Any]:
        return [p.to_natural(x) for p, x in zip(self.parameters.values(), linked, strict=True)]

    @property
    def time_powers(self) -> tuple[int, ...]:
        """For each parameter: 1 if it is a time, -1 if a rate per time, and otherwise 0.

        Default priors and search boxes follow these, so that no answer depends on the lags' unit.
        """
        return _time_powers(self)


@cache
def _time_powers(curve: Curve) -> tuple[int, ...]:
    """The powers of a change of unit that, applied to the parameters, leave the curve as it was."""
    choices = [(0, -1, 1) if p.link == "log" else (0,) for p in curve.parameters.values()]
    powers = np.array(list(itertools.product(*choices)))
    probes = np.random.default_rng(0).normal(-0.5, 0.5, (len(curve), 16, 1, 1))
    units: Any = np.array([[1.0], [3.0]])
    lags = np.geomspace(0.3, 5, 16)[:, None, None] * units
    values = curve.to_natural(list(probes + powers.T[:, None, None] * np.log(units)))
    curves = np.asarray(retention(curve, lags, values, Task(0.0, units)))
    same = np.isclose(curves[:, 0], curves[:, 1], rtol=1e-4, equal_nan=True).all(axis=0)
    return tuple(powers[same.argmax()].tolist())


retention = jax.jit(Curve.retention, static_argnums=0)
"""`Curve.retention`, compiled, for use outside kernels."""
