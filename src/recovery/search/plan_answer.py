"""What `plan` stores beside its confirmation: the sizes tried, the frontier, the doubts."""

from dataclasses import replace

import numpy as np
import xarray as xr
from scipy import special

from recovery.criteria import CRITERIA
from recovery.search.doubts import AS_ASSUMED, under_doubts
from recovery.search.estimates import labelled, objective_of, robustness
from recovery.search.guide import Guide, Request
from recovery.search.question import Outcomes
from recovery.search.sizing import Sizing
from recovery.simulate import Design

SECONDS = 10.0
"""What each check may cost one core, at an effort of 1."""
_OTHERS = {
    "hierarchical": ("evidence", "dic"),
    "individual": ("aic", "bic", "votes", "pbcm"),
    "group": ("aic", "bic", "pbcm"),
}
_FRONTIER_POINTS = 60


def sizes_tried(sizing: Sizing, confirmed: dict[int, Outcomes], chosen: int | None) -> xr.Dataset:
    """A row for each simulated size. A confirmed one shows its confirmation alone."""
    indices, shares, counts = sizing.tried()
    for index, outcomes in confirmed.items():
        shares[indices == index] = outcomes.wins.mean(axis=1)
        counts[indices == index] = outcomes.wins.shape[1]
    quick, fitted = "stand-in" if sizing.guide.stands_in else "search", sizing.worst()[indices]
    frontier = sizing.frontier()
    frontier = frontier[np.unique(np.linspace(0, len(frontier) - 1, _FRONTIER_POINTS).astype(int))]
    smooth = tuple(sizing.worst(deviations)[frontier] for deviations in (0, -1.96, 1.96))
    best_so_far = np.maximum.accumulate(fitted) <= fitted + 0.005
    return xr.Dataset(
        _described(sizing, "size", indices)
        | labelled("size_worst", ("size",), objective_of(shares, counts[:, None], "worst"))
        | {
            "size_accuracy": ("size", shares.mean(axis=1)),
            "size_recovered": (("size", "judged"), shares),
            "size_replications": ("size", counts),
            "size_source": ("size", ["confirmation" if i in confirmed else quick for i in indices]),
            "size_on_frontier": ("size", best_so_far | (indices == chosen)),
            "size_recommended": ("size", indices == chosen),
        }
        | _described(sizing, "frontier", frontier)
        | labelled("frontier_worst", ("frontier",), smooth)
    )


def _described(sizing: Sizing, name: str, indices: np.ndarray) -> dict[str, tuple[str, np.ndarray]]:
    columns = {key: values[indices] for key, values in sizing.sizes._asdict().items()}
    columns["schedule"] = np.array(list(sizing.guide.study.schedules))[columns["schedule"]]
    return {f"{name}_{key}": (name, values) for key, values in columns.items()}


def _log_odds(wins: np.ndarray) -> np.ndarray:
    return special.logit((wins.sum(axis=1) + 0.5) / (wins.shape[1] + 1))


def doubts(sizing: Sizing, own: Design, index: int, real: Outcomes) -> xr.Dataset:
    """Accuracy under other populations, and the participants that the target then takes."""
    guide, sizes = sizing.guide, sizing.sizes
    wins = under_doubts(guide, [own, sizing.design(index)], SECONDS * guide.study.plan_goal.effort)
    odds = {name: _log_odds(each[1]) for name, each in wins.items()}
    # The smoothed accuracies are first made to agree with the real analysis at the plan's size.
    anchor = (_log_odds(real.wins) - sizing.mean[index]) * guide.stands_in
    enough = min(sizing.target or 1, sizing.assured(anchor)[index])
    alike = (sizes.schedule == sizes.schedule[index]) & (sizes.trials == sizes.trials[index])
    needed = []
    for each in odds.values():
        good = alike & (sizing.assured(each - odds[AS_ASSUMED] + anchor) >= enough)
        known = sizing.target and good.any() and real.wins.mean(axis=1).min() >= sizing.target
        needed.append(float(sizes.participants[good].min()) if known else np.nan)
    return robustness(guide.question, wins).assign(doubted_participants=("scenario", needed))


def other_analyses(sizing: Sizing) -> xr.Dataset:
    """How the other usual analyses do with the most that the limits allow on the best schedule."""
    guide, sizes, study = sizing.guide, sizing.sizes, sizing.guide.study
    largest = sizing.largest(sizes.schedule == sizes.schedule[sizing.choice()])
    design, rows = sizing.design(largest), {}
    for analysis, names in _OTHERS.items():
        for name in names:
            rule = CRITERIA[analysis][name]
            if (
                (analysis, name) == (guide.question.analysis, guide.question.criterion)
                or (analysis == "individual" and design.between)
                or (rule.higher_wins and study.decisive)
                or (rule.calibrated and len(set(study.right_candidates.values())) < 2)
            ):
                continue
            question = replace(guide.question, analysis=analysis, criterion=name)
            other = Guide(study, question, guide.folder, guide.advance)
            count = other.affordable([design], SECONDS * study.plan_goal.effort / 4, 40, 1000)
            (found,) = other.outcomes([Request([design], count, "others")])
            rows[f"{analysis} {name}"] = objective_of(found.wins[0].mean(axis=1), count, "worst")
    place = sizes.place(study, largest)
    return xr.Dataset(
        labelled("other_worst", ("other",), tuple(np.array(list(rows.values())).T)),
        {"other": list(rows)},
        {"other_participants": place.participants, "other_trials": place.trials},
    )
