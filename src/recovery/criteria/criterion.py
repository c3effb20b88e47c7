"""What a criterion is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recovery.criteria.scores import Fits, Scores


@dataclass(frozen=True)
class Criterion:
    function: Callable[[Fits], Scores]
    measure: str
    """The entry of `MEASURES` whose quantities the function reads."""
    label: str
    """In tables and answers."""
    in_methods: str
    """After "compared the curves by"."""
    meaning: str
    """For a reader who has not met it."""
    counts_people: bool = False
    """Whether a score is a number or a share of people, which pooled counts cannot give."""
    calibrated: bool = False
    """Whether the scores still need offsets learned on simulated data, as `pbcm.py` gives them."""

    @property
    def higher_wins(self) -> bool:
        """All other scores are on the scale of a deviance, and so give weights and odds."""
        return self.counts_people

    def score(self, fits: Fits) -> Scores:
        """Scores that are NaN for all candidates wherever the analysis has no answer."""
        with np.errstate(invalid="ignore"):
            value, error = self.function(fits)
        answered = fits.answered & ~np.isnan(value).any(axis=0)
        error = np.broadcast_to(error, value.shape)
        return Scores(np.where(answered, value, np.nan), np.where(answered, error, np.nan))
