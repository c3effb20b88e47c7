"""What the reports of `design` and `plan` share."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import xarray as xr
from rich.console import RenderableType

from recovery.report.csv import write_csv
from recovery.report.terminal import table
from recovery.report.words import method_name, percent
from recovery.search.doubts import AS_ASSUMED
from recovery.search.estimates import SIDES


def shown(answer: xr.Dataset, name: str, **where: str) -> str:
    return percent(*(float(answer[name + side].sel(where)) for side in SIDES))


def gain_in_points(answer: xr.Dataset) -> str:
    gain, low, high = (100 * float(answer[f"gain{side}"]) for side in SIDES)
    return f"{gain:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"


def method_of(answer: xr.Dataset) -> str:
    return method_name(answer.asked_analysis, answer.asked_criterion)


def what_counts(answer: xr.Dataset) -> Iterator[str]:
    """What counts as not right, beyond a wrong answer."""
    if answer.asked_decisive:
        yield f"Only right answers with odds of {answer.asked_decisive:g} to 1 or more count."
    if failed := int(answer.unanswered.sum()):
        total = int(answer.confirmations.sum()) * answer.sizes["judged"]
        yield f"{failed:,} of the confirmation's {total:,} analyses failed, and count as not right."


def guide_of(answer: xr.Dataset) -> str:
    return "a quick stand-in for the analysis" if answer.stand_in else "further simulations"


def estimates(answer: xr.Dataset, name: str, column: str, *more: str) -> pd.DataFrame:
    """A row for each entry of `name`, with its interval and `more` variables."""
    names = {name + side: side[1:] or column for side in SIDES}
    frame = answer[[*names, *more]].to_dataframe(answer[name].dims)
    return frame.rename(columns=names).reset_index()


def write_shared_tables(answer: xr.Dataset, folder: Path) -> None:
    compared = estimates(answer, "confirmed", "accuracy", "confirmations")
    gain = ["difference", *(float(answer[f"gain{side}"]) for side in SIDES)]
    compared.loc[len(compared)] = [*gain, int(answer.confirmations.min())]
    write_csv(compared.rename(columns={"confirmations": "replications"}), folder / "comparison.csv")
    doubted = estimates(answer, "doubted", "accuracy")
    if "doubted_participants" in answer:
        needed = answer.doubted_participants.to_series()[doubted.scenario].to_numpy()
        doubted["participants_needed"] = pd.Series(needed).where(doubted.design == "found")
    write_csv(doubted, folder / "robustness.csv")


def changed_scenarios(answer: xr.Dataset) -> xr.Dataset:
    return answer.drop_sel(scenario=AS_ASSUMED)


def confirmation_table(answer: xr.Dataset, header: list[str]) -> Iterator[RenderableType]:
    designs = answer.design.values
    overall = "worst" if answer.objective == "worst" else "mean"
    rows = [
        [label, *(shown(answer, "recovered", design=each, judged=label) for each in designs)]
        for label in answer.judged.values[:12]
    ]
    rows.append([f"({overall})", *(shown(answer, "confirmed", design=each) for each in designs)])
    counts = " and ".join(f"{n:,}" for n in dict.fromkeys(answer.confirmations.values))
    yield f"Right answers of {method_of(answer)}, in {counts} fresh experiments a generator:\n"
    yield table(["generator", *header], rows, labels=1)
    yield ""


def doubt_rows(answer: xr.Dataset) -> list[list[str]]:
    return [
        [name, *(shown(answer, "doubted", scenario=name, design=x) for x in answer.design.values)]
        for name in answer.scenario.values
    ]
