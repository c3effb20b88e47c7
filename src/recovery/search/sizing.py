"""The search for a size: simulate where the answer may lie, and smooth what is found."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import special

from recovery.search.guide import Guide, Request
from recovery.search.sizes import Sizes
from recovery.search.surface import log_odds
from recovery.simulate import Design

SECONDS = 90.0
"""What a search may cost one core, at an effort of 1."""
DEFAULT_TARGET = 0.8
_SURVEY, _FRONTIER, _ROUNDS = 0.15, 0.1, (0.04, 0.06, 0.08, 0.1, 0.12, 0.15)
_SURVEYED_PARTICIPANTS, _SURVEYED_TRIALS, _FRONTIER_POINTS = 5, 4, 12
_DEAREST = 8
"""Sizes that cost this many times more than one that is enough are left alone."""
_SURE = 1.28
_RERUN = 2000
"""A plan is to reach its target in 9 of 10 runs with this many replications."""
_DOUBT_OF_STAND_IN = 0.01
_PRICE_OF_SURETY = 1.24
_AS_GOOD = 0.01
"""A size with this share more errors than the best one is as good."""


class Sizing:
    """What is known of the sizes' accuracies. Sizes are named by their index in `sizes`."""

    def __init__(self, guide: Guide, sizes: Sizes) -> None:
        self.guide, self.sizes, goal = guide, sizes, guide.study.plan_goal
        self.target = goal.target or (None if goal.budget else DEFAULT_TARGET)
        self.affordable = sizes.cost <= (goal.budget or np.inf)
        self._seconds, self._requests = SECONDS * goal.effort, list[tuple[int, Request]]()
        self._wins: list[tuple[int, np.ndarray]] = []
        self._floor = 0.0
        self.mean = self.sd = np.zeros((len(sizes.cost), len(guide.generators)))

    def design(self, index: int) -> Design:
        return self.guide.study.design(self.sizes.place(self.guide.study, index))

    def search(self) -> None:
        self._survey()
        for share in _ROUNDS:
            self._simulate(self._promising(), share)
        self._simulate(self._along_frontier(), _FRONTIER, most=1000)

    def revise(self, index: int) -> None:
        """Take up the guide's new correction, which was made at the size `index`."""
        outcomes = self.guide.outcomes([request for _, request in self._requests])
        self._wins = [(i, x.wins[0]) for (i, _), x in zip(self._requests, outcomes, strict=True)]
        self._fit()
        self._simulate([index, *self._promising()], _ROUNDS[-1])

    def add(self, index: int, wins: np.ndarray) -> None:
        self._wins.append((index, wins))
        self._fit()

    def rule_out(self, index: int) -> None:
        """A size fell short. Those of about its cost would pass only by luck."""
        self._floor = max(self._floor, 1.08 * self.sizes.cost[index])

    def settle(self) -> int:
        """The size to recommend, which has itself been simulated."""
        for _ in range(3):
            self._simulate([index := self.choice()], 0.06)
            if self.choice() == index:
                return index
        return self.choice(np.isin(np.arange(len(self.mean)), self.tried()[0]))

    def choice(self, among: Any = True) -> int:
        """The cheapest size that is surely enough, or else the best one.

        Surety is not bought at any price: it adds at most a quarter to a size that seems to do.
        """
        cost, lower = self.sizes.cost, self.worst(-1)
        among = among & self.affordable
        if self.target and (seems := among & (lower >= self.target) & (cost >= self._floor)).any():
            among = seems & (cost <= _PRICE_OF_SURETY * cost[seems.argmax()])
            if (sure := among & (self.assured() >= self.target)).any():
                return int(sure.argmax())
        lower = np.where(among, lower, -1)
        return int((lower >= lower.max() - _AS_GOOD * (1 - lower.max())).argmax())

    def largest(self, among: np.ndarray) -> int:
        """The affordable size with the most trials over all people."""
        sizes = self.sizes
        return int(np.argmax((among & self.affordable) * sizes.participants * sizes.trials))

    def seems_reachable(self) -> bool:
        left = self.affordable & (self.sizes.cost >= self._floor)
        return bool(self.target and (self.worst(-1)[left] >= self.target).any())

    def worst(self, deviations: float = 0) -> np.ndarray:
        return special.expit(self.mean + deviations * self.sd).min(axis=1)

    def assured(self, shift: Any = 0) -> np.ndarray:
        """What a rerun would reach at least, if each generator's log odds moved by `shift`."""
        share = special.expit(self.mean + shift)
        variance = (share - special.expit(self.mean + shift - self.sd)) ** 2
        variance += share * (1 - share) / _RERUN
        variance += (self.guide.stands_in * _DOUBT_OF_STAND_IN * share * (1 - share) / 0.16) ** 2
        return (share - _SURE * np.sqrt(variance)).min(axis=1)

    def tried(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The simulated sizes, their shares for each generator, and their replications."""
        indices = np.unique([index for index, _ in self._wins])
        wins = [np.concatenate([x for i, x in self._wins if i == index], 1) for index in indices]
        return (
            indices,
            np.array([x.mean(axis=1) for x in wins]),
            np.array([x.shape[1] for x in wins]),
        )

    def frontier(self) -> np.ndarray:
        """The sizes that are better than all cheaper ones, as far as simulations reach."""
        cautious = _records(self.worst(-0.5)[: self.tried()[0][-1] + 1])
        return cautious[_records(self.worst()[cautious])]

    def _simulate(self, indices: Iterable[int], share: float, most: int = 4000) -> None:
        distinct, new = list(dict.fromkeys(map(int, indices))), list[tuple[int, Request]]()
        for index in distinct:
            seconds, designs = self._seconds * share / len(distinct), [self.design(index)]
            count = self.guide.affordable(designs, seconds, 12, most)
            new.append((index, Request(designs, count, ["size", len(self._requests) + len(new)])))
        outcomes = self.guide.outcomes([request for _, request in new])
        self._requests += new
        self._wins += [(index, x.wins[0]) for index, x in zip(distinct, outcomes, strict=True)]
        self._fit()

    def _fit(self) -> None:
        sizes, (indices, shares, counts) = self.sizes, self.tried()
        points, fitted = np.c_[sizes.participants, sizes.trials], np.empty((2, *self.mean.shape))
        for schedule in np.unique(sizes.schedule):
            own, here = sizes.schedule == schedule, sizes.schedule[indices] == schedule
            fitted[:, own] = log_odds(
                points[indices[here]], shares[here], counts[here], points[own]
            )
        self.mean, self.sd = fitted

    def _survey(self) -> None:
        """A coarse grid, from few people up, until more are plainly not needed."""
        sizes, dearest = self.sizes, np.inf
        for level in np.linspace(0, 1, _SURVEYED_PARTICIPANTS):
            grid = np.zeros(len(sizes.cost), bool)
            for schedule in np.unique(sizes.schedule):
                own = sizes.schedule == schedule
                people = _nearest(sizes.participants[own], np.array([level]))
                trials = _nearest(sizes.trials[own], np.linspace(0, 1, _SURVEYED_TRIALS))
                grid |= own & (sizes.participants == people) & np.isin(sizes.trials, trials)
            if (grid := grid & (sizes.cost <= dearest)).any():
                self._simulate(np.flatnonzero(grid), _SURVEY * (0.05 + 0.3 * level), most=300)
            if not self.target or not self.affordable.all():
                dearest = _DEAREST * sizes.cost[self.affordable][-1]
            if self.target and (enough := self.worst(-1) >= self.target).any():
                dearest = _DEAREST * sizes.cost[enough.argmax()]

    def _promising(self) -> list[int]:
        """What may be the answer, what seems to be, what surely would do, and a different rival."""
        aim = self.target and self.target + 0.1 * self.target * (1 - self.target)

        def best(values: np.ndarray, among: Any = True) -> int:
            values = np.where(self.affordable & among, values, -1)
            return int((values >= min(aim or 1, values.max())).argmax())

        sizes, likely = self.sizes, best(self.worst())
        unlike = np.abs(np.log(sizes.trials / sizes.trials[likely])) > 0.5
        rival = best(self.worst(1), unlike | (sizes.schedule != sizes.schedule[likely]))
        close = sizes.cost[rival] < 1.15 * sizes.cost[likely] and unlike.any()
        return [best(self.worst(1.5)), likely, self.choice(), *[rival] * bool(close)]

    def _along_frontier(self) -> list[int]:
        frontier, cost = _records(self.worst()), self.sizes.cost
        frontier = frontier[cost[frontier] <= _DEAREST * cost[self.choice()]]
        levels = np.linspace(0, 1, _FRONTIER_POINTS)
        return frontier[np.isin(cost[frontier], _nearest(cost[frontier], levels))].tolist()


def _records(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(np.maximum.accumulate(values), prepend=-1) > 0)


def _nearest(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Those of `values` that lie at `levels` between the least and the most, on a log scale."""
    logs = np.log(np.maximum(distinct := np.unique(values), 1e-9))
    wanted = logs[0] + levels * (logs[-1] - logs[0])
    return distinct[np.abs(logs - wanted[:, None]).argmin(axis=1)]
