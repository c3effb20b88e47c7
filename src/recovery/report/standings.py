"""How each design of a run does under each analysis, and which pair is the best."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from recovery.aggregate.labels import DESIGN, METHOD, Method, methods_of
from recovery.plurals import counted
from recovery.report.words import shortened
from recovery.search.estimates import SIDES, difference
from recovery.study import Place, Study

RELIABLE = 0.8
"""The share of experiments in which every true curve should be found."""
LIKELY, SURE = 1, 2
"""The estimates reach that share; so do the lower limits of their intervals."""
_PREFERRED = ("ideal", "group", "individual", "hierarchical")
"""Of analyses that tie, the last is recommended: it says most about people."""
IDEAL = ("ideal", "evidence")


class Estimate(NamedTuple):
    """A share or an array of them, with the limits of their 95% intervals."""

    value: Any
    low: Any
    high: Any

    def at(self, *index: object) -> "Estimate":
        return Estimate(*(each[index] for each in self))

    def clearly_above(self, other: "Estimate") -> np.ndarray:
        """By Newcombe's interval for a difference, which is cautious for the same simulations."""
        return difference(self, other)[1] > 0


class Choice(NamedTuple):
    design: int
    method: Method


@dataclass(frozen=True)
class Standings:
    """Designs are numbered in the order of `places`."""

    study: Study
    results: xr.Dataset
    focus: Place | None = None
    """The design to look at closely, if not the best."""
    method: Method | None = None
    """The one to lead with, if not each analysis's first."""

    @cached_property
    def places(self) -> list[Place]:
        return list(self.study.places())

    @cached_property
    def headlines(self) -> list[Method]:
        firsts = [(analysis, names[0]) for analysis, names in self.study.criteria.items()]
        return [self.method] if self.method else firsts

    @cached_property
    def methods(self) -> list[Method]:
        return methods_of(self.study)

    @cached_property
    def sizes(self) -> np.ndarray:
        """Each design's trials over all people and lags."""
        designs = map(self.study.design, self.places)
        return np.array([np.array(each.trials)[each.slots].sum() for each in designs])

    @cached_property
    def replications(self) -> np.ndarray:
        """(designs, generators)."""
        return self.values("replications")

    def values(self, name: str, method: Method | None = None) -> np.ndarray:
        """A variable of the summary, with the designs along its first axis."""
        array = self.results.variables[name].load()
        labels = dict(zip(METHOD, method, strict=True)) if method else {}
        index = {d: self.results.indexes[d].get_loc(x) for d, x in labels.items()}
        values = array.isel(index, missing_dims="ignore").values
        return values.reshape(-1, *values.shape[len(DESIGN) :])

    def estimate(self, name: str, method: Method) -> Estimate:
        return Estimate(*(self.values(name + side, method) for side in SIDES))

    def accuracy(self, choice: Choice) -> Estimate:
        return self.estimate("accuracy", choice.method).at(choice.design)

    def recovered(self, choice: Choice) -> dict[str, Estimate]:
        """For each generator that has a right candidate, the share that chose it."""
        shares, right = self.estimate("share", choice.method), self.study.right_candidates
        names = [curve.name for curve in self.study.candidates]
        return {
            label: shares.at(choice.design, index, names.index(right[label]))
            for index, label in enumerate(self.study.generators)
            if label in right
        }

    def usable(self, method: Method) -> np.ndarray:
        """The designs in which a method may be recommended. The ideal observer is only a bound."""
        known = ~np.isnan(self.values("accuracy", method)) & (method != IDEAL)
        invalid = (self.values("fia_invalid", method) > 0).any(axis=1) & (method[1] == "fia")
        return known & ~invalid

    def reliability(self, method: Method) -> np.ndarray:
        """For each design: `SURE`, `LIKELY`, or 0 where some truth is found too seldom."""
        candidates = [curve.name for curve in self.study.candidates]
        right = [
            [self.study.right_candidate(x) == y for y in candidates] for x in self.study.generators
        ]
        value, low, _ = self.estimate("share", method).at(slice(None), np.array(right))
        return np.sum([(x.round(9) >= RELIABLE).all(axis=1) for x in (value, low)], axis=0)

    @cached_property
    def _ranked(self) -> pd.DataFrame:
        """Every usable pair of a design and a headline, the best first."""
        table = pd.concat(
            pd.DataFrame(
                {
                    "reliability": self.reliability(method),
                    "accuracy": self.values("accuracy", method).round(9),
                    "worst": self.values("worst", method).round(9),
                    "size": self.sizes,
                    "preference": _PREFERRED.index(method[0]),
                    "headline": index,
                }
            )[self.usable(method)]
            for index, method in enumerate(self.headlines)
        )
        # Of designs that tie, the smallest will do only if the tie is not for want of replications.
        table["thrift"] = table["size"] * np.where(table.reliability == SURE, -1, 1)
        keys = ["reliability", "accuracy", "worst", "thrift", "preference"]
        return table.sort_values(keys, ascending=False)

    def _first(self, table: pd.DataFrame) -> Choice | None:
        if table.empty:
            return None
        return Choice(int(table.index[0]), self.headlines[table.headline.iloc[0]])

    @cached_property
    def best(self) -> Choice | None:
        """The most accurate of the most reliable."""
        return self._first(self._ranked)

    @cached_property
    def smallest(self) -> Choice | None:
        """The one with the fewest trials that is surely reliable."""
        sure = self._ranked[self._ranked.reliability == SURE]
        return self._first(sure.sort_values("size", kind="stable"))

    def sample(self, most: int) -> list[int]:
        """A coarser grid of up to `most` designs, which holds the one that is shown."""
        shape = len(self.study.schedules), len(self.study.participants), len(self.study.trials)
        counts = np.ones(len(shape), int)
        for axis in (1, 2, 0) * min(most, max(shape)):
            grown = counts + (np.arange(len(shape)) == axis)
            if grown[axis] <= shape[axis] and grown.prod() <= most:
                counts = grown
        own = map(int, np.unravel_index(self.shown, shape))
        kept = map(spread, shape, counts, own)
        return np.ravel_multi_index(np.ix_(*kept), shape).ravel().tolist()

    @cached_property
    def shown(self) -> int:
        """The design to look at closely: the best, or else the largest with the most results."""
        if self.focus:
            return self.places.index(self.focus)
        if self.best:
            return self.best.design
        return int(np.lexsort((-self.sizes, -(self.replications > 0).sum(axis=1)))[0])

    @cached_property
    def leading(self) -> Method:
        """The method to look at closely."""
        preferred = max(self.headlines, key=lambda method: _PREFERRED.index(method[0]))
        return self.best.method if self.best else preferred

    def describe(self, design: int) -> str:
        schedule, people, trials = self.places[design]
        size = f"{counted(people, 'participant')} and {counted(trials, 'trial')} a lag"
        even = set(self.study.schedules[schedule].weights) == {1}
        total = "" if even else f" ({self.sizes[design] / people:,.0f} a person, once weighted)"
        return f"{size} on schedule '{shortened(schedule, 40)}'{total}"


def spread(count: int, most: int, keep: int | None = None) -> list[int]:
    """Up to `most` evenly spaced indices below `count`, with `keep` in place of its nearest."""
    chosen = np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))
    if keep is not None:
        chosen[np.abs(chosen - keep).argmin()] = keep
    return chosen.tolist()
