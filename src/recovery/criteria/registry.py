"""Each analysis's criteria, of which the first is its headline. A new one is one entry here."""

from dataclasses import replace

from recovery.criteria import bayes, fia, hierarchical
from recovery.criteria import maximum_likelihood as ml
from recovery.criteria.criterion import Criterion

_INDIVIDUAL = {
    "aic": Criterion(
        ml.aic,
        measure="fit",
        label="AIC",
        in_methods="AIC (Akaike, 1974)",
        meaning="The deviance, plus 2 for each parameter.",
    ),
    "deviance": Criterion(
        ml.deviance,
        measure="fit",
        label="deviance",
        in_methods="deviance",
        meaning="The misfit alone: -2 log likelihood, with no penalty for flexibility.",
    ),
    "bic": Criterion(
        ml.bic,
        measure="fit",
        label="BIC",
        in_methods="BIC (Schwarz, 1978)",
        meaning="The deviance, plus the log of the number of trials for each parameter.",
    ),
    "votes": Criterion(
        ml.votes,
        measure="fit",
        label="votes",
        in_methods="the number of participants whose AIC favoured each",
        meaning="The number of participants whose AIC is best for the curve. Higher wins.",
        counts_people=True,
    ),
    "fia": Criterion(
        fia.fia,
        measure="fit_in_box",
        label="FIA",
        in_methods="the Fisher information approximation (Myung & Pitt, 2009)",
        meaning="The deviance, plus a penalty for how many different patterns the curve can "
        "produce.",
    ),
    "evidence": Criterion(
        bayes.evidence,
        measure="marginal",
        label="evidence",
        in_methods="the marginal likelihood",
        meaning="-2 log of the data's probability under the curve, averaged over its priors.",
    ),
    "bms": Criterion(
        bayes.bms,
        measure="marginal",
        label="BMS",
        in_methods="random-effects Bayesian model selection (Stephan et al., 2009)",
        meaning="The expected share of people who follow the curve. Higher wins.",
        counts_people=True,
    ),
    "pbcm": Criterion(
        ml.deviance,
        measure="fit",
        label="PBCM",
        in_methods="deviances with offsets learned on simulated data (Wagenmakers et al., 2004; "
        "Cohen et al., 2008)",
        meaning="The deviance, plus a handicap learned from simulated data.",
        calibrated=True,
    ),
}

_HIERARCHICAL = {
    "evidence": replace(
        _INDIVIDUAL["evidence"], function=hierarchical.evidence, measure="posterior_evidence"
    ),
    "dic": Criterion(
        hierarchical.dic,
        measure="posterior",
        label="DIC",
        in_methods="DIC (Spiegelhalter et al., 2002)",
        meaning="The mean posterior deviance, plus an effective number of parameters.",
    ),
    "aicm": Criterion(
        hierarchical.aicm,
        measure="posterior",
        label="AICM",
        in_methods="AICM (Raftery et al., 2007)",
        meaning="AIC, estimated from the mean and the variance of the posterior deviance.",
    ),
    "bicm": Criterion(
        hierarchical.bicm,
        measure="posterior",
        label="BICM",
        in_methods="BICM (Raftery et al., 2007)",
        meaning="BIC, estimated from the mean and the variance of the posterior deviance.",
    ),
    "waic": Criterion(
        hierarchical.waic,
        measure="posterior",
        label="WAIC",
        in_methods="WAIC (Watanabe, 2010)",
        meaning="An estimate of how badly the curve would predict new counts from the same people.",
    ),
    "pbcm": replace(_INDIVIDUAL["pbcm"], function=hierarchical.mean_deviance, measure="posterior"),
}

_LOO = Criterion(
    hierarchical.loo,
    measure="posterior",
    label="LOO",
    in_methods="leave-one-out cross-validation (Vehtari et al., 2017)",
    meaning="How badly the curve predicts each count from all the others.",
)

CRITERIA = {
    "individual": _INDIVIDUAL,
    "group": {name: each for name, each in _INDIVIDUAL.items() if not each.counts_people},
    "hierarchical": _HIERARCHICAL,
    "ideal": {"evidence": replace(_HIERARCHICAL["evidence"], measure="ideal")},
}
"""For simulated data."""

FIT_CRITERIA = {
    "individual": CRITERIA["individual"],
    "group": CRITERIA["group"],
    "hierarchical": _HIERARCHICAL | {"loo": _LOO},
}
"""For real data, whose truth is unknown, and whose posterior draws are all kept."""

BY_NAME = {name: each for named in FIT_CRITERIA.values() for name, each in named.items()}
"""For wording, which is the same in every analysis that has the criterion."""

DEFAULT_CRITERIA = {
    "individual": ("aic", "bic", "votes"),
    "group": ("aic", "bic"),
    "hierarchical": ("evidence", "dic", "aicm", "waic"),
    "ideal": ("evidence",),
}
