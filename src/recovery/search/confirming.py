"""Which sizes the real analysis is asked about, until one is borne out."""

from collections.abc import Callable

from recovery.search.question import Outcomes
from recovery.search.sizing import Sizing

_MOST_CONFIRMATIONS = 4
_MUCH_CHEAPER = 0.8
_LEAP = 4


def confirmed_size(
    known: Sizing, first: int, analyse: Callable[[int], Outcomes]
) -> tuple[int, dict[int, Outcomes]]:
    """The cheapest confirmed size that reached the target, or else the best; and all of them."""
    confirmed: dict[int, Outcomes] = {}
    worst: dict[int, float] = {}
    index: int | None = first
    while index is not None and index not in confirmed and len(confirmed) < _MOST_CONFIRMATIONS:
        confirmed[index] = real = analyse(index)
        worst[index] = real.wins.mean(axis=1).min()
        if known.guide.stands_in:
            known.revise(index)
        else:
            known.add(index, real.wins)
        if known.target and worst[index] < known.target:
            known.rule_out(index)
        index = _next(known, worst)
    return min(_reached(known, worst), default=max(worst, key=worst.__getitem__)), confirmed


def _reached(known: Sizing, worst: dict[int, float]) -> list[int]:
    return [index for index, share in worst.items() if known.target and share >= known.target]


def _next(known: Sizing, worst: dict[int, float]) -> int | None:
    cost = known.sizes.cost
    if reached := _reached(known, worst):
        cheaper = cost[known.choice()] < _MUCH_CHEAPER * cost[min(reached)]
        return known.settle() if cheaper and known.seems_reachable() else None
    if known.seems_reachable():
        return known.settle()
    return _larger(known, list(worst)) if known.guide.stands_in else None


def _larger(known: Sizing, tried: list[int]) -> int | None:
    """A stand-in's errors grow with the people, so its word that more do not help is not taken."""
    sizes, last = known.sizes, max(tried, key=known.sizes.participants.__getitem__)
    near = sizes.participants <= _LEAP * sizes.participants[last]
    index = known.largest(near & (sizes.schedule == sizes.schedule[last]))
    data = sizes.participants * sizes.trials
    return index if _MUCH_CHEAPER * data[index] > data[tried].max() else None
