"""However work is divided, each replication is in exactly one piece."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sweeping import SMALL

from recovery import IncompleteRun, load_study
from recovery.aggregate.intervals import wilson
from recovery.commands.targets import always_enough, checkpoints
from recovery.study.execution import Shard
from recovery.sweep.jobs import bundled, divided, every_part, missing_work
from recovery.sweep.shards import designs_in, replications_in
from recovery.sweep.slurm.launch import tasks_for
from recovery.sweep.store import Store, write_chunk
from recovery.sweep.timing import Timing
from recovery.sweep.work import distinct_cells, grid_of, without

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
spans = st.builds(range, st.integers(0, 30), st.integers(0, 30))
GRID = SMALL | {"participants": [4, 40], "analyses": ["group", "hierarchical"], "workers": 2}
NOTHING = Store(Path(__file__).parent)


def everything(study):
    return [(cell, range(study.replications)) for cell in distinct_cells(grid_of(study))]


def units(jobs):
    return Counter(
        (job.part.key(cell), index) for job in jobs for cell, span in job.chunks for index in span
    )


@quick
@given(spans, st.lists(spans, max_size=5))
def test_without_is_set_difference(span, others):
    left = [index for piece in without([span], others) for index in piece]
    assert left == sorted(set(span).difference(*others))


@quick
@given(st.lists(spans.filter(len), max_size=6))
def test_overlapping_chunks_count_once(tmp_path_factory, stored):
    folder, key = tmp_path_factory.mktemp("store"), "0" * 32
    for span in stored:
        write_chunk(folder, key, span, {"index": np.array(span)})
    store, held = Store(folder), set().union(*stored)
    assert {i for gap in store.missing([key], range(3, 25)) for i in gap} == {*range(3, 25)} - held
    for run in without([range(30)], store.missing([key], range(30))):
        assert store.read([key], run)["index"].tolist() == list(run)
    with pytest.raises(IncompleteRun):
        store.read([key], range(31))


@quick
@given(st.integers(1, 50), st.integers(1, 200))
def test_shards_partition_a_study_and_cost_alike(total, replications):
    study = load_study(GRID, replications=replications)
    grid, parts = grid_of(study), every_part(study)
    shards = [replications_in(Shard(number, total), study, grid) for number in range(total)]
    seen = [(cell.identity, index) for shard in shards for cell, span in shard for index in span]
    assert seen == [(cell.identity, index) for cell, span in everything(study) for index in span]

    def cost(cell):
        return sum(part.seconds(cell.design) for part in parts)

    costs = [sum(cost(cell) * len(span) for cell, span in shard) for shard in shards]
    assert np.ptp(costs) < 2.01 * max(map(cost, distinct_cells(grid)))
    designs = [designs_in(Shard(number, total), study, grid) for number in range(total)]
    assert [place for shard in designs for place in shard] == list(grid)


@quick
@given(st.integers(1, 500), st.none() | st.integers(1, 600))
def test_jobs_cover_the_work_once(replications, chunk_size):
    study = load_study(GRID, replications=replications, chunk_size=chunk_size)
    jobs = divided(missing_work(study, NOTHING, everything(study)), study)
    assert set(units(jobs).values()) == {1}
    assert len(units(jobs)) == 8 * 4 * replications
    assert all(job.replications <= chunk_size if chunk_size else job.seconds < 31 for job in jobs)


@pytest.mark.parametrize(("replications", "parts_together"), [(100, 1), (100_000, 4)])
def test_a_large_study_simulates_once_for_all_parts(replications, parts_together):
    study = load_study(replications=replications, analyses=["individual", "group"], workers=2)
    jobs = divided(missing_work(study, NOTHING, everything(study)), study)
    bundles = bundled(jobs, 2)
    assert [job for bundle in bundles for job in bundle] == jobs
    assert all(job.chunks == bundle[0].chunks for bundle in bundles for job in bundle)
    assert np.median([len(bundle) for bundle in bundles]) == parts_together


def test_a_job_is_no_larger_for_more_replications():
    def largest(replications):
        study = load_study(SMALL, replications=replications, workers=1)
        jobs = divided(missing_work(study, NOTHING, everything(study)), study)
        return max(job.replications for job in jobs)

    assert largest(10**5) < 1.1 * largest(10**4)


@pytest.mark.parametrize("pace", [0.01, 1, 30])
def test_slurm_tasks_follow_the_measured_cost(pace):
    launcher = {"kind": "slurm", "time": "20min", "max_jobs": 10}
    study = load_study(GRID, replications=2000, launcher=launcher, workers=1)
    work = missing_work(study, NOTHING, everything(study))
    timings = {job.part.label: Timing(pace, 0, 0, 0, 0, 0) for job in work}
    tasks = tasks_for(work, timings, study)
    assert units(job for task in tasks for job in task) == units(work)
    seconds = [pace * sum(job.seconds for job in task) for task in tasks]
    assert max(seconds) < 0.8 * 20 * 60
    assert {0.01: len(tasks) == 1, 1: len(tasks) == 10, 30: len(tasks) > 100}[pace]


@quick
@given(st.floats(0.002, 0.4), st.integers(1, 10**6))
def test_checkpoints_rise_to_the_cap_and_do_not_depend_on_it(precision, cap):
    counts = checkpoints(precision, cap)
    assert counts[-1] == cap
    assert (np.diff(counts) > 0).all()
    assert counts[:-1] == checkpoints(precision, 2 * cap)[: len(counts) - 1]
    shares = np.linspace(0, 1, 1001)
    high = wilson(shares, always_enough(precision))[1]
    assert (high - shares).max() <= precision * (1 + 1e-4)
