"""The experiments that a plan can choose among, and what each costs."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from recovery.errors import InputError
from recovery.study import Place, Study, limits

_STEPS_OF_PARTICIPANTS, _STEPS_OF_TRIALS = 0.02, 0.06


class Sizes(NamedTuple):
    """In order of cost, and then of trials."""

    schedule: np.ndarray
    participants: np.ndarray
    trials: np.ndarray
    cost: np.ndarray

    def place(self, study: Study, index: int) -> Place:
        label = list(study.schedules)[self.schedule[index]]
        return Place(label, int(self.participants[index]), int(self.trials[index]))


def cost_of(study: Study, label: str, participants: np.ndarray | int, trials: int) -> np.ndarray:
    """Everybody is paid in full, whether or not they drop out."""
    schedule, prices = study.schedules[label], study.plan_goal.cost
    lags, counts = np.array(schedule.lags), schedule.trials_at_lags(trials)
    if study.assignment == "within":
        visits = sum(each.cost for each in study.sessions if each.holds(lags).any())
        return np.round(
            participants * (prices.participant + prices.trial * counts.sum() + visits), 9
        )
    visits = sum(each.cost * each.holds(lags) for each in study.sessions)
    running = np.cumulative_sum(
        prices.participant + prices.trial * counts + visits, include_initial=True
    )
    rounds, rest = np.divmod(participants, len(lags))
    return np.round(rounds * running[-1] + running[rest], 9)


def _ladder(first: int, last: int, step: float) -> np.ndarray:
    """Every whole number while they are small, and then steps of a fixed ratio."""
    return np.unique(
        np.geomspace(first, last, 2 + int(np.log(last / first) / step)).round().astype(int)
    )


def _trial_range(study: Study, label: str) -> tuple[int, int]:
    schedule, most = study.schedules[label], study.plan_goal.max_trials
    lags, load = np.array(schedule.lags), np.max if study.assignment == "between" else np.sum

    def too_many(trials: int) -> bool:
        counts = schedule.trials_at_lags(trials)
        return load(counts) > most or any(
            load(counts * each.holds(lags)) > (each.max_trials or most) for each in study.sessions
        )

    last = bisect_left(range(1, limits.MOST_TRIALS + 1), True, key=too_many)
    # With fewer, some lag would have no trial.
    return max(1, int(np.ceil(0.5 / min(schedule.weights) - 1e-9))), last


def sizes_of(study: Study, analysis: str) -> Sizes:
    goal, rows, conflict = study.plan_goal, [], ""
    if not (goal.cost.participant or goal.cost.trial or any(x.cost for x in study.sessions)):
        raise InputError("cost: everything is free, so no plan is cheapest")
    for index, (label, schedule) in enumerate(study.schedules.items()):
        fewest, cause = max(
            (
                len(schedule.lags) * (study.assignment == "between"),
                f"one for each lag of '{label}'",
            ),
            (2 * (analysis == "hierarchical"), "for a hierarchical analysis"),
            (goal.min_participants, "by min_participants"),
        )
        first, last = _trial_range(study, label)
        if fewest > goal.max_participants:
            conflict = f"max_participants={goal.max_participants}, but it takes {fewest}, {cause}"
        elif first > last:
            conflict = (
                f"schedule '{label}' needs {schedule.trials_at_lags(first).sum()} trials to test "
                f"each lag, more than max_trials={goal.max_trials} or a session's max_trials allows"
            )
        else:
            people = _ladder(fewest, goal.max_participants, _STEPS_OF_PARTICIPANTS)
            for trials in _ladder(first, last, _STEPS_OF_TRIALS):
                costs = cost_of(study, label, people, trials)
                rows.append(np.broadcast_arrays(index, people, trials, costs))
            _check_largest(len(schedule.lags), schedule.trials_at_lags(last).max(), people[-1])
    if not rows:
        raise InputError(conflict)
    sizes = Sizes(*map(np.concatenate, zip(*rows, strict=True)))
    order = np.lexsort((sizes.participants, sizes.trials, sizes.cost))
    if goal.budget and goal.budget < sizes.cost.min():
        raise InputError(
            f"budget={goal.budget:g} buys nothing: the smallest experiment costs "
            f"{sizes.cost.min():g}"
        )
    return Sizes(*(each[order] for each in sizes))


def _check_largest(lags: int, trials: int, people: int) -> None:
    if people * lags > limits.MOST_COUNTS or people * trials > limits.MOST_POOLED_TRIALS:
        raise InputError(
            f"{people:,} participants with {lags} lags of up to {trials:,} trials are over a "
            "study's limits; lower max_participants or max_trials"
        )
