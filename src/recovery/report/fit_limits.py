"""What failed in a fit, or could not be done with its data."""

from collections.abc import Iterator

import xarray as xr

from recovery.inference.verdicts import criteria_of, own_cells, parameters_of
from recovery.plurals import counted

_HIGH_PARETO_K = 0.7
_FEW_DIVERGENCES = 0.002


def limitations(one: xr.Dataset) -> Iterator[str]:
    """For one condition's results."""
    sizes = {name: len(parameters) for name, parameters in parameters_of(one).items()}
    lags, criteria = one.lags.item(), criteria_of(one)
    if unfitted := [name for name, size in sizes.items() if size > lags]:
        smaller = " Curves such as exponential2 and power2 have two." * (lags == 2)
        yield (
            f"Not fitted, for having more parameters than the {counted(lags, 'lag')}: "
            f"{', '.join(unfitted)}.{smaller}"
        )
    if (exact := [name for name, size in sizes.items() if size == lags]) and criteria.keys() - {
        "hierarchical"
    }:
        yield (
            "With as many parameters as there are lags, maximum-likelihood fits are often perfect "
            f"and tie: {', '.join(exact)}."
        )
    if "individual" in criteria and (left_out := one.left_out.item()) > 0:
        everyone = left_out == one.participants.item()
        who = "Everyone has" if everyone else counted(left_out, "person has", "people have")
        yield f"{who} too few lags for the individual comparison; the other analyses use them."
    if one.participants.item() == 1:
        yield (
            "With one participant, nothing is known of how people differ: every analysis "
            "describes that one curve, and the hierarchical one is an ordinary Bayesian fit."
        )
    for analysis in criteria:
        if (bound := one.fia_bound.sel(analysis=analysis).item()) > 0:
            yield (
                f"{analysis} fia may rank nested curves wrongly: it needs {bound:,.0f} trials in "
                "each fit (Heck, Moshagen & Erdfelder, 2014)."
            )
        if "pbcm" in criteria[analysis]:
            scored = one.score.sel(analysis=analysis).notnull().any("curve")
            if scored.any() and not scored.sel(criterion="pbcm"):
                yield f"{analysis} pbcm has no answer: too many of its simulated fits failed."
        for curve in one.curve.values[one.status.sel(analysis=analysis) == "failed"]:
            yield _failure(one.sel(analysis=analysis, curve=curve), analysis, curve)
    if one.free_status.item() == "failed":
        yield "The curve-free model did not converge, so it gives no intervals."
    if "hierarchical" in criteria:
        yield from _of_sampling(
            one.sel(curve=one.status.sel(analysis="hierarchical").values == "ok")
        )


def _failure(fit: xr.Dataset, analysis: str, curve: str) -> str:
    detail = ""
    if analysis == "hierarchical":
        detail = (
            f" (R-hat {fit.r_hat.item():.3f}, {fit.effective_samples.item():.0f} effective "
            f"samples and {fit.divergences.item():.0f} divergences in "
            f"{fit.iterations.item():,.0f} iterations)"
        )
    elif analysis == "individual":
        failed = (fit.participant_status == "failed").sum().item()
        detail = f" for {counted(failed, 'person', 'people')}"
    return (
        f"FAILED: the {analysis} fit of {curve} did not converge{detail}, so that analysis "
        "chooses no curve. Try another seed or narrower priors, or leave it out of candidates."
    )


def _of_sampling(fits: xr.Dataset) -> Iterator[str]:
    names = criteria_of(fits)["hierarchical"]
    if len(rough := fits.curve.values[fits.divergences > _FEW_DIVERGENCES * fits.iterations]):
        yield (
            f"Over {_FEW_DIVERGENCES:.1%} of NUTS iterations diverged for {', '.join(rough)}, so "
            "the far ends of the intervals are less sure."
        )
    if "dic" in names and len(negative := fits.curve.values[fits.p_d < 0]):
        yield f"pD is negative for {', '.join(negative)}, so dic is unreliable."
    own = fits.cell_pareto_k.sel(cell=own_cells(fits))
    if "loo" in names and (high := (own > _HIGH_PARETO_K).sum("cell")).any():
        counts = ", ".join(f"{curve} {n}" for curve, n in high.to_series().items() if n)
        yield (
            f"loo is rough: k-hat is above {_HIGH_PARETO_K} in some of the {own.sizes['cell']:,} "
            f"cells ({counts})."
        )
