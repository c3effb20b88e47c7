"""From fits to scores, and from scores to a choice. To add a criterion, add it to `registry.py`."""

from recovery.criteria.choice import TIE, choose, choose_decisively, weights
from recovery.criteria.criterion import Criterion
from recovery.criteria.registry import BY_NAME, CRITERIA, DEFAULT_CRITERIA, FIT_CRITERIA
from recovery.criteria.scores import Fits, Scores

__all__ = [
    "BY_NAME",
    "CRITERIA",
    "DEFAULT_CRITERIA",
    "FIT_CRITERIA",
    "TIE",
    "Criterion",
    "Fits",
    "Scores",
    "choose",
    "choose_decisively",
    "weights",
]
