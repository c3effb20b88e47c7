"""Result folders that earlier releases wrote. Each has a power and an `anderson` generator."""

import json
import shutil
from pathlib import Path

import pytest
import xarray as xr
from sweeping import chunks

import recovery
from recovery import streams
from recovery.cli.main import main


@pytest.fixture(params=sorted(Path(__file__).parent.glob("run-*.zip")), ids=lambda path: path.stem)
def folder(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def scores(folder):
    with recovery.open_results(folder) as results:
        return results.score.load()


def test_it_opens_and_gives_the_same_table(folder):
    table, before = (folder / "selection.csv").read_bytes(), scores(folder)
    (folder / "selection.csv").unlink()
    assert main(["report", str(folder)]) == 0
    assert (folder / "selection.csv").read_bytes() == table
    xr.testing.assert_identical(scores(folder), before)


def test_a_top_up_keeps_its_fits_but_for_those_whose_data_have_changed(folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    if manifest["random_streams"] != streams.fingerprint():
        pytest.skip("this NumPy draws other random numbers, so a top-up is refused")
    before, stored = scores(folder), chunks(folder)
    recovery.run(folder / "study.yaml", replications=8, output=folder, progress=False).close()
    spans = [path.name.split(".")[1] for path in chunks(folder) if path not in stored]
    assert sorted(spans) == ["0-8", "0-8", "6-8", "6-8"]
    kept = {"generator": "slow", "replication": range(6)}
    xr.testing.assert_identical(scores(folder).sel(kept), before.sel(kept))
