"""Priors on a population's link-scale mean `mu` and covariance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.stats import norm
from scipy import special

from recovery.curves import Curve, Parameter
from recovery.distributions import Distribution


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Prior:
    """The priors for one curve on one schedule, as kernels take them."""

    mean: Any
    sd: Any
    """With `mean`, the normal prior of each `mu`, unless `natural` has another."""
    sd_scale: Any
    """The scale of each SD's half-t prior (Huang & Wand, 2013); unused if `wishart`."""
    natural: tuple[Any, ...] = field(metadata={"static": True})
    """For each parameter, None or a distribution of its median on the natural scale."""
    wishart: bool = field(metadata={"static": True})
    """Whether the covariance is inverse Wishart(k, identity)."""

    def log_density_of_mu(self, curve: Curve, mu: Sequence[Any]) -> Any:
        terms = [
            norm.logpdf(x, mean, sd) if natural is None else _on_link_scale(natural, parameter, x)
            for x, parameter, mean, sd, natural in zip(
                mu, curve.parameters.values(), self.mean, self.sd, self.natural, strict=True
            )
        ]
        return sum(terms)

    def draw_mu(self, curve: Curve, noise: np.ndarray) -> np.ndarray:
        """Draws of `mu`, (parameters, draws), that rise with the standard normal `noise`."""
        draws = self.mean[:, None] + self.sd[:, None] * noise
        for index, parameter in enumerate(curve.parameters.values()):
            if isinstance(natural := self.natural[index], Distribution):
                draws[index] = natural.from_normal(parameter, noise[index])
            elif natural is not None:
                draws[index] = _quantiles(natural, parameter, special.ndtr(noise[index]))
        return draws

    def as_normal(self, curve: Curve) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the precision of a normal that resembles each `mu`'s prior."""
        low, centre, high = self.draw_mu(curve, np.tile([-1.0, 0, 1], (len(curve), 1))).T
        return centre, (2 / (high - low)) ** 2


def _quantiles(distribution: Any, parameter: Parameter, shares: np.ndarray) -> np.ndarray:
    """On the link scale, by integrating the density: few NumPyro distributions have their own."""
    with jax.enable_x64(True):
        sample = np.asarray(distribution.sample(jax.random.key(0), (2**10,)), float)
        linked = parameter.to_link(sample[(sample > parameter.low) & (sample < parameter.high)])
        low, middle, high = np.quantile(linked, [0.1, 0.5, 0.9])
        edges = middle + (high - low) / 2 * np.sinh(np.linspace(-4, 4, 2**14))
        centres = jnp.asarray(edges[1:] + edges[:-1]) / 2
        density = np.nan_to_num(np.exp(_on_link_scale(distribution, parameter, centres)), posinf=0)
    below = np.cumulative_sum(density * np.diff(edges), include_initial=True)
    return np.interp(shares, below / below[-1], edges)


def _on_link_scale(distribution: Any, parameter: Parameter, linked: Any) -> Any:
    value = parameter.to_natural(linked)
    density = distribution.log_prob(value) + parameter.log_slope(linked)
    if hasattr(distribution, "support"):
        # NumPyro's densities do not vanish outside their support.
        density = jnp.where(distribution.support(value), density, -jnp.inf)
    return density


def _each(settings: Mapping[str, Any], curve: Curve) -> list[Any]:
    return [settings.get(f"{curve.name}.{name}", settings.get(name)) for name in curve.parameters]


@dataclass(frozen=True)
class Priors:
    """A set of priors, `default` or `paper`, with the user's changes."""

    base: str = "default"
    sd_scale: float | None = None
    changes: Mapping[str, Distribution] = field(default_factory=dict)
    """By `parameter`, or by `curve.parameter`, which takes precedence."""
    fia_box: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The range of each parameter under FIA, which is its prior; keyed like `changes`."""

    def describe(self) -> str | dict[str, Any]:
        """The priors as a study file gives them."""
        content: dict[str, Any] = {key: change.describe() for key, change in self.changes.items()}
        if self.sd_scale is not None:
            content["sd_scale"] = self.sd_scale
        if self.fia_box:
            content["fia_box"] = {key: list(limits) for key, limits in self.fia_box.items()}
        return {"base": self.base, **content} if content else self.base

    def identity(self, curve: Curve) -> Any:
        """All that bears on `curve`, as plain data."""
        changes = [change and change.describe() for change in _each(self.changes, curve)]
        return [self.base, self.sd_scale, changes, self.fia_limits(curve)]

    def fia_limits(self, curve: Curve) -> list[tuple[float, float] | None]:
        return _each(self.fia_box, curve)

    def for_curve(self, curve: Curve, lag_range: tuple[float, float]) -> Prior:
        normals, natural = [], []
        for (name, parameter), power, change in zip(
            curve.parameters.items(), curve.time_powers, _each(self.changes, curve), strict=True
        ):
            normal = self._normal(name, parameter, power, lag_range)
            chosen = change or parameter.prior
            if isinstance(chosen, Distribution) and chosen.family == "link_normal":
                normal, chosen = (chosen.first, chosen.second), None
            normals.append(normal)
            natural.append(chosen)
        mean, sd = np.array(normals, float).T
        wishart = self.base == "paper" and self.sd_scale is None
        return Prior(mean, sd, np.full(len(curve), self.sd_scale or 0.5), tuple(natural), wishart)

    def _normal(
        self, name: str, parameter: Parameter, time_power: int, lag_range: tuple[float, float]
    ) -> tuple[float, float]:
        if parameter.link == "probit":
            return 0, 1
        if self.base == "paper" or parameter.link == "identity":
            return 0, 5
        if time_power == 0:
            return -0.7, 1.5
        first, last = map(math.log, lag_range)
        # Consolidation says when the fall begins, which is early; a rate says when it is half done.
        centre = first if name == "consolidation" else (first + last) / 2
        return time_power * centre, max((last - first) / 2, 2)
