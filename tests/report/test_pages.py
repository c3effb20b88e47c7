"""What the pages say: each command's own answer, and methods that match its settings."""

import html
import re
from importlib import metadata

import pytest
import xarray as xr
from invented import written
from sweeping import GENERATORS, SMALL

import recovery
from recovery.cli.main import main
from recovery.criteria import CRITERIA
from recovery.curves.builtin import BUILT_IN
from recovery.fitting.hierarchical.nuts_run import FULL
from recovery.report.design_answer import design_answer
from recovery.report.fit_answer import answer, contrasts
from recovery.report.page import glossary, methods
from recovery.report.page.references import REFERENCES, cited_in
from recovery.report.plan_answer import plan_answer


def part(folder, name):
    page = (folder / "report.html").read_text("utf-8")
    section = re.search(rf'<section id="{name}".*?</section>', page, re.DOTALL)[0]
    return html.unescape(re.sub("<[^>]*>", "", re.sub("</?code>", "`", section)))


def test_a_fits_page_opens_with_its_answers(folder_of):
    folder = folder_of("hierarchical fit")
    with recovery.open_results(folder) as results:
        sentences = contrasts(results)
        for label in ("pilot", "worse"):
            said = answer(results.sel(condition=label))
            sentences += [said.function, said.fate, *said.trust, *said.limitations]
    assert all(sentence in part(folder, "answer") for sentence in sentences)
    wanted = "curves people weights predictive-checks curve-free diagnostics likelihood-ratios"
    saved = {path.stem for path in (folder / "report-figures").iterdir()}
    assert {"conditions", *(f"2-worse-{name}" for name in wanted.split())} <= saved
    assert "12 participants gave 7,680 answers, at 8 lags" in part(folder, "methods")
    assert (
        f"under {FULL.most_r_hat}, with over {FULL.least_effective_samples} effective samples and "
        f"at most {FULL.most_divergent:.0%} divergent"
    ) in part(folder, "methods")


@pytest.mark.parametrize(("command", "said"), [("design", design_answer), ("plan", plan_answer)])
def test_a_searchs_page_opens_with_its_answer_and_can_be_rebuilt(folder_of, command, said):
    folder = folder_of(command)
    sentences = said(xr.load_dataset(folder / f"{command}.nc", engine="h5netcdf"))
    assert all(sentence in part(folder, "answer") for sentence in sentences)
    assert "We searched for" in part(folder, "methods")
    first = (folder / "report.html").read_bytes()
    (folder / "report.html").unlink()
    assert main(["report", str(folder)]) == 0
    assert (folder / "report.html").read_bytes() == first


def test_a_partial_page_says_so_first(tmp_path):
    recovery.run(SMALL, output=tmp_path, workers=1, shard="0/3")
    assert main(["report", str(tmp_path)]) == 1
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.index("PARTIAL: this run has not finished") < page.index('id="answer"')
    recovery.run(SMALL, output=tmp_path, workers=1).close()
    assert "PARTIAL" not in (tmp_path / "report.html").read_text("utf-8")


def test_the_methods_hold_what_a_pre_registration_needs(tmp_path):
    mixed = {"mixture": [each | {"share": 0.5} for each in GENERATORS.values()], "truth": "power2"}
    written(
        tmp_path,
        seed=4711,
        guess=0.25,
        overdispersion=0.05,
        generators=GENERATORS | {"both": mixed},
        schedules={"day": {"lags": [1, 10, "1d"], "weights": [1, 1, 2]}},
        sessions=[{"window": [1, 60]}, {"window": ["20h", "28h"], "dropout": 0.1}],
        analyses=["group", "hierarchical"],
        criteria=["aic", "dic"],
        priors="paper",
    )
    text = part(tmp_path, "methods")
    for expected in [
        "Aim.",
        "'slow' was power2 (medians: scale 0.8, rate 0.3; SDs: scale 0.3, rate 0.3)",
        "a mixture of 50% power2",
        "beta-binomial, with an intraclass correlation of 0.05, and the guessing rate was 0.25",
        "lags of 1, 10 and 1440 minutes, with trials weighted by 1, 1 and 2",
        "10% before 1200 minutes",
        "exponential2, scale exp(-rate t)",
        "inverse Wishart",
        "Each of the 6 cells was simulated 40 times",
        "seed 4711",
        f"JAX {metadata.version('jax')}",
        "Spiegelhalter, D. J.",
    ]:
        assert expected in text
    assert "Schwarz" not in text


def test_every_criterion_is_explained_and_every_citation_has_its_reference():
    criteria = {analysis: list(names) for analysis, names in CRITERIA.items()}
    names = {"loo", *(name for each in criteria.values() for name in each)}
    assert len(glossary.explained([*criteria, *names])) == len(criteria) + len(names)
    text = " ".join(methods.analyses(criteria | {"group": ["loo"]}, "default"))
    citations = set(re.findall(r"[(;] ?([A-Z][^();]*, \d{4})", text))
    assert citations <= set(REFERENCES)
    assert len(cited_in([text])) == len(citations) > 8


def test_a_users_curve_is_not_given_a_built_in_ones_formula():
    assert "power, our own function" in methods.candidates(["/home/lab/mine.py:power"])


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_curves_formula_names_its_parameters(name):
    formula = methods.candidates([name]).split(f"{name}, ")[1]
    words = set(re.findall(r"[A-Za-z_]+", re.sub(r"\w+\(", "(", formula)))
    assert words - {"t", "time_scale"} == set(BUILT_IN[name].parameters)
