"""The analyses and criteria, each in a sentence for a reader who has not met them."""

from collections.abc import Iterable

from recovery.criteria import BY_NAME

_ANALYSES = {
    "individual": "Fit each participant separately, and add up the scores.",
    "group": "Pool everyone's answers at each lag, and fit once. Pooling can bend the curve.",
    "hierarchical": "Fit everyone at once, each with their own parameters from one population.",
    "ideal": "An observer who knows the generators. No analysis can beat it, and none can be it.",
}


def explained(terms: Iterable[str]) -> dict[str, str]:
    wanted = set(terms)
    analyses = {name: text for name, text in _ANALYSES.items() if name in wanted}
    return analyses | {x.label: x.meaning for name, x in BY_NAME.items() if name in wanted}
