"""The numbers depend on the study alone: not on workers, chunks, shards or the order of work."""

import json
import pickle
import shutil

import pandas as pd
import pytest
import xarray as xr
from sweeping import GENERATORS, SMALL, chunks, tables

import recovery
from recovery.aggregate.intervals import wilson
from recovery.commands.run import complete
from recovery.commands.targets import checkpoints

BOTH = SMALL | {"analyses": ["individual", "group"]}


def run(folder, study=BOTH, **keys):
    with recovery.run(study, **{"output": folder, "workers": 1, "progress": False} | keys) as out:
        return out.load()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return folder, run(folder)


def check_same(whole, folder):
    assert tables(folder) == tables(whole[0])
    with recovery.open_results(folder) as results:
        xr.testing.assert_identical(results, whole[1])


def test_results_can_be_pickled(whole, tmp_path):
    shutil.copytree(whole[0], folder := tmp_path / "copy")
    with recovery.open_results(folder) as results:
        unread, loaded = pickle.dumps(results), pickle.dumps(results.load())
    xr.testing.assert_identical(pickle.loads(unread), whole[1])
    shutil.rmtree(folder)
    xr.testing.assert_identical(pickle.loads(loaded), whole[1])


@pytest.mark.parametrize("keys", [{"chunk_size": 7}, {"chunk_size": 33}])
def test_any_chunk_size_gives_the_same_numbers(whole, tmp_path, keys):
    run(tmp_path, **keys)
    check_same(whole, tmp_path)
    assert len(chunks(tmp_path)) > len(chunks(whole[0]))


@pytest.mark.parametrize(
    "smaller",
    [
        {"replications": 15},
        {"trials": 4},
        {"analyses": ["group"]},
        {"candidates": ["exponential2"]},
        {"generators": {"fast": GENERATORS["fast"]}},
    ],
    ids=lambda keys: next(iter(keys)),
)
def test_a_top_up_computes_only_what_is_missing(whole, tmp_path, smaller):
    run(tmp_path, **smaller)
    kept = chunks(tmp_path)
    run(tmp_path)
    check_same(whole, tmp_path)
    after = chunks(tmp_path)
    assert kept.items() < after.items()
    spans = [map(int, path.name.split(".")[1].split("-")) for path in after]
    assert sum(stop - start for start, stop in spans) == 4 * 4 * 40
    run(tmp_path)
    assert chunks(tmp_path) == after


def test_shards_in_any_order_add_up_to_the_whole(whole, tmp_path):
    first = run(tmp_path, shard="2/3", chunk_size=9)
    assert 0.3 < first.fits.sel(state="done").sum() / first.fits.sum() < 0.37
    kept = chunks(tmp_path)
    run(tmp_path, shard="2/3")
    assert chunks(tmp_path) == kept
    run(tmp_path, shard="0/3")
    assert not (tmp_path / "selection.csv").exists()
    run(tmp_path, shard="1/3")
    check_same(whole, tmp_path)


@pytest.mark.parametrize("cells", [1, 3, 5])
def test_cells_may_be_gathered_in_slabs_of_any_size(tmp_path, monkeypatch, cells):
    keys = {"trials": [1, 2, 3], "criteria": ["aic", "pbcm"] if cells == 3 else None}
    at_once = run(tmp_path, SMALL, **keys)
    monkeypatch.setattr("recovery.aggregate.gather._SLAB_REPLICATIONS", 40 * cells)
    monkeypatch.setattr("recovery.aggregate.scores._PEOPLE_AT_ONCE", 100)
    xr.testing.assert_identical(run(tmp_path, SMALL, **keys), at_once)


def test_the_stored_study_file_gives_the_same_numbers(whole, tmp_path):
    run(tmp_path, whole[0] / "study.yaml")
    check_same(whole, tmp_path)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 2}, "seed is 1 there, and 2 here"),
        ({"guess": 0.25}, "guess is 0.0 there"),
        ({"replications": 39}, "it has 40 replications"),
        ({"trials": [4, 9]}, "its trials include 1"),
        ({"schedules": {"hour": [1, 2, 4]}}, "schedules.hour.lags"),
        ({"generators": GENERATORS | {"slow": GENERATORS["slow"] | {"sd": 0.1}}}, "slow.sd.scale"),
    ],
)
def test_another_study_is_refused_and_nothing_is_touched(whole, change, named):
    before = {path: path.read_bytes() for path in whole[0].rglob("*") if path.is_file()}
    with pytest.raises(recovery.InputError, match=named):
        run(whole[0], **change)
    assert {path: path.read_bytes() for path in whole[0].rglob("*") if path.is_file()} == before


def test_a_folder_with_a_users_own_files_is_not_overwritten(tmp_path):
    (tmp_path / "study.yaml").write_text("mine")
    with pytest.raises(recovery.InputError, match="would be overwritten"):
        run(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_unfinished_top_up_is_flagged_and_may_be_given_up(whole, tmp_path):
    run(tmp_path)
    run(tmp_path, replications=80, shard="0/2")
    with pytest.warns(UserWarning, match="before the study was changed"):
        recovery.open_results(tmp_path).close()
    run(tmp_path)
    check_same(whole, tmp_path)


def test_a_folder_records_its_versions_and_refuses_a_later_format(tmp_path):
    run(tmp_path, replications=1)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["versions"][0]["xarray"] == xr.__version__
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(recovery.InputError, match="format version 99"):
        run(tmp_path)


def test_another_command_gets_the_whole_study_in_a_folder_of_its_own(whole, tmp_path):
    study = recovery.load_study(BOTH, workers=1, shard="0/5")
    complete(study, tmp_path, "design", progress=False).close()
    check_same(whole, tmp_path)
    with pytest.raises(recovery.InputError, match="recovery design"):
        run(tmp_path)


PRECISE = SMALL | {"trials": [1, 200], "precision": 0.05, "replications": 1000}


def test_precision_stops_each_cell_at_its_first_narrow_checkpoint(tmp_path):
    results = run(tmp_path, PRECISE)
    table = pd.read_csv(tmp_path / "selection.csv")
    assert max((table.share - table.low).max(), (table.high - table.share).max()) <= 0.05
    assert results.replications.sel(trials=200).max() == 100
    counts = checkpoints(0.05, 1000)
    for generator in GENERATORS:
        cell = results.sel(
            trials=1, generator=generator, analysis="group", criterion="aic"
        ).squeeze()
        before = counts[counts.index(cell.replications.item()) - 1]
        share = (cell.score[:, :before].argmin("candidate") == 0).mean().item()
        low, high = wilson(share, before)
        assert max(share - low, high - share) > 0.05
        assert cell.score[0].count() == cell.replications > 100


def test_precision_gives_the_same_after_a_lower_cap_or_in_shards(tmp_path):
    run(tmp_path / "once", PRECISE)
    assert run(tmp_path / "capped", PRECISE, replications=170).replications.max() == 170
    run(tmp_path / "capped", PRECISE, chunk_size=64)
    for shard in ("1/2", "0/2"):
        run(tmp_path / "shards", PRECISE, shard=shard)
    assert tables(tmp_path / "once") == tables(tmp_path / "capped") == tables(tmp_path / "shards")


def test_a_dry_run_counts_fits_and_writes_nothing(whole, tmp_path):
    estimate = run(tmp_path / "new", dry_run=True)
    assert estimate.fits.values.tolist() == [4 * 40 * 2 * 12, 4 * 40 * 2]
    assert (estimate.missing_fits == estimate.fits).all()
    assert not (tmp_path / "new").exists()
    used = sum(path.stat().st_blocks * 512 for path in whole[0].rglob("*") if path.is_file())
    assert 0.5 < estimate.disk_bytes / used < 2
    more = run(whole[0], dry_run=True, replications=50)
    assert more.missing_fits.values.tolist() == [4 * 10 * 2 * 12, 4 * 10 * 2]
    assert run(whole[0], dry_run=True).core_hours.sum() == 0


def test_a_samplers_numbers_depend_on_neither_chunks_nor_other_candidates(tmp_path):
    keys = {"analyses": ["hierarchical"], "criteria": ["dic"], "replications": 3, "trials": 20}
    alone = run(tmp_path / "alone", SMALL, **keys, candidates=["exponential2"], chunk_size=4)
    together = run(tmp_path / "together", SMALL, **keys)
    assert alone.score.notnull().all()
    assert (alone.score.values == together.score.sel(candidate=["exponential2"]).values).all()


def test_two_workers_give_the_same_numbers(whole, tmp_path):
    run(tmp_path, workers=2, chunk_size=25)
    check_same(whole, tmp_path)
