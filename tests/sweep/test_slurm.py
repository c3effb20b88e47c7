"""Against a real Slurm, whose arrays hold two jobs at most."""

import os
import re
import shlex
import shutil
import time
from pathlib import Path

import pytest
from sweeping import chunks, is_gone, tables, until

import recovery
from recovery.cli.main import main
from recovery.study.execution import Execution
from recovery.sweep.attempts import Attempt, read_attempts
from recovery.sweep.slurm import queue
from recovery.sweep.slurm.submit import submit_last


def job_of(worker):
    return worker.environ()["SLURM_JOB_ID"]


def wait_for_empty_queue(slurm):
    until(lambda: not slurm("squeue", "--noheader"))


def start_again(slurm, job):
    # Slurm would wait two minutes. A start in the second that revoked the job's credential fails.
    time.sleep(3)
    slurm("scontrol", "update", f"JobId={job}", "StartTime=now")
    wait_for_empty_queue(slurm)


def test_a_cancelled_job_is_named_and_the_same_command_finishes(slurm, study, tmp_path, capsys):
    path, curve, expected = study
    folder = tmp_path / "50% of José's runs"
    run = ["run", path, f"output={folder}", "launcher=slurm", "launcher.partition=main"]
    run += ["launcher.time=12:00:00", "launcher.memory=1.5GB", "launcher.options.comment=two words"]
    # The jobs are held, since the sample that sizes them has to pass the curve's gate.
    held = ["launcher.options.hold=true", "launcher.job_length=0.001s", "launcher.max_jobs=3"]
    assert main([*run, *held, "launcher.wait=false"]) == 0
    jobs = [attempt.label for attempt in read_attempts(folder) if attempt.work]
    assert len(jobs) == 3
    assert len({job.partition("_")[0] for job in jobs}) == 2
    shown = slurm("scontrol", "show", "job", jobs[0])
    for setting in ("TimeLimit=12:00:00", "MinMemoryNode=1.50G", "Comment=two words", "Requeue=1"):
        assert setting in shown

    assert main([*run, *held, "launcher.wait=false"]) == 0
    assert sorted(a.label for a in read_attempts(folder) if a.work) == sorted(jobs)
    fits = recovery.status(folder).fits.sum("analysis")
    assert fits.sel(state="running") == fits.sum() == 320

    slurm("scancel", *(a.label for a in read_attempts(folder) if not a.work))
    with curve.closed():
        slurm("scontrol", "release", ",".join(jobs))
        worker = curve.waiting_worker()
        slurm("scancel", job_of(worker))
        until(lambda: is_gone(worker), 20)
    wait_for_empty_queue(slurm)
    capsys.readouterr()
    assert main(["status", str(folder)]) == 1
    failure = re.search(
        r"failed: Slurm job (\S+),.*cancelled\n  log: (.*)", capsys.readouterr().out
    )
    assert failure[1] in jobs
    with open(failure[2]) as log:  # noqa: PTH123
        assert "CANCELLED" in log.read()

    kept = chunks(folder)
    assert kept
    assert main(run) == 0
    assert tables(folder) == expected
    assert kept.items() < chunks(folder).items()


def test_a_pre_empted_job_is_requeued_and_a_last_job_writes_the_tables(slurm, study, tmp_path):
    path, curve, expected = study
    launcher = {"kind": "slurm", "wait": False, "options": {"hold": True}}
    queued = recovery.run(path, output=tmp_path, launcher=launcher)
    (job,) = (label.split()[-1] for label in queued.job.values)
    with curve.closed():
        slurm("scontrol", "release", ",".join(a.label for a in read_attempts(tmp_path)))
        curve.waiting_worker()
        # What Slurm sends at the start of a pre-empted job's grace time.
        slurm("scancel", "--signal=TERM", job)
        until(lambda: slurm("squeue", "--noheader", "--format=%T", f"--jobs={job}") == "PENDING")
    assert "Restarts=1" in slurm("scontrol", "show", "job", job)
    start_again(slurm, job)
    assert tables(tmp_path) == expected
    assert main(["status", str(tmp_path)]) == 0


def test_a_job_at_its_time_limit_is_requeued_and_skips_what_is_stored(slurm, study, tmp_path):
    path, curve, expected = study
    launcher = {"kind": "slurm", "wait": False, "time": 10, "options": {"hold": True}}
    queued = recovery.run(path, output=tmp_path, launcher=launcher)
    (job,) = (label.split()[-1] for label in queued.job.values)
    warning = re.search(r"--signal=(\w+)@50", slurm("scontrol", "write", "batch_script", job, "-"))
    with curve.closed():
        slurm("scontrol", "release", ",".join(a.label for a in read_attempts(tmp_path)))
        worker = curve.waiting_worker()
        slurm("scancel", f"--signal={warning[1]}", job)
        until(lambda: slurm("squeue", "--noheader", "--format=%T", f"--jobs={job}") == "PENDING")
        assert is_gone(worker)
    assert not recovery.status(tmp_path).fits.sel(state="failed").any()
    # As if it had stored everything by then.
    shutil.copytree(
        Path(path).with_name("local") / "chunks", tmp_path / "chunks", dirs_exist_ok=True
    )
    kept = chunks(tmp_path)
    start_again(slurm, job)
    assert "this job is timed-out" in (tmp_path / f"jobs/slurm/{job}.log").read_text()
    assert tables(tmp_path) == expected
    assert kept == chunks(tmp_path)


def test_a_job_that_may_not_be_requeued_says_that_time_ran_out(slurm, tmp_path):
    launcher = {"kind": "slurm", "time": 10, "options": {"no-requeue": True, "export": "NONE"}}
    # A checkout that is not installed is found through this variable.
    launcher["setup"] = f"export PYTHONPATH={shlex.quote(os.environ.get('PYTHONPATH', ''))}"
    started = tmp_path / "started"
    job = submit_last(
        lambda: (started.touch(), time.sleep(60)), [], tmp_path, Execution(launcher=launcher)
    )
    until(lambda: started.exists() or not slurm("squeue", "--noheader"))
    slurm("scancel", "--signal=USR2", job.label)
    wait_for_empty_queue(slurm)
    assert "raise launcher.time" in queue.cause_of(job, queue.states([job])[job.label])


def test_an_earlier_requeue_is_not_blamed_for_a_later_failure(tmp_path):
    start = "submitit INFO - Starting with JobEnvironment(job_id=7)\n"
    requeue = "slurmstepd: error: *** JOB 7 ON node CANCELLED DUE TO JOB REQUEUE ***\n"
    (tmp_path / "7.log").write_text(f"{start}{requeue}{start}OSError: disk full\nsrun: error\n")
    assert queue.cause_of(Attempt(tmp_path, "7", {}, "7.log"), "FAILED") == "OSError: disk full"


def test_ctrl_c_while_waiting_cancels_the_jobs(slurm, study, tmp_path, monkeypatch):
    def interrupt(*_):
        assert slurm("squeue", "--noheader")
        raise KeyboardInterrupt

    monkeypatch.setattr("recovery.sweep.slurm.launch.Cluster.wait", interrupt)
    held = "launcher=slurm", "launcher.options.hold=true"
    assert main(["run", study[0], f"output={tmp_path}", *held]) == 130
    assert not slurm("squeue", "--noheader")


def test_the_keys_win_over_sbatch_variables_which_fill_in_the_rest(slurm, tmp_path, monkeypatch):
    variables = {"PARTITION": "gone", "TIMELIMIT": "5", "JOB_NAME": "other", "MEM_PER_CPU": "10"}
    for name, value in (variables | {"ACCOUNT": "lab", "NO_REQUEUE": "1"}).items():
        monkeypatch.setenv(f"SBATCH_{name}", value)
    launcher = {"kind": "slurm", "partition": "main", "time": "3h", "options": {"hold": True}}
    job = submit_last(print, [], tmp_path, Execution(launcher=launcher))
    shown = slurm("scontrol", "show", "job", job.label)
    with monkeypatch.context() as patch:
        patch.setenv("SQUEUE_ACCOUNT", "another")
        assert queue.states([job])[job.label] == "PENDING"
    slurm("scancel", job.label)
    wait_for_empty_queue(slurm)
    expected = "Partition=main", "TimeLimit=03:00:00", "MinMemoryNode=3G", "Account=lab"
    for setting in (*expected, "Requeue=1", f"JobName={job.queue}"):
        assert setting in shown


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("launcher.partition=mian", "invalid partition"),
        ("launcher.memory=1TB", "node configuration is not available"),
        ("launcher.options.clusters=far", "set SLURM_CLUSTERS=far"),
        ("launcher.options.colour=red", "unrecognized option"),
    ],
)
def test_what_slurm_refuses_is_bad_input(slurm, study, tmp_path, capsys, setting, message):
    assert main(["run", study[0], f"output={tmp_path / 'new'}", "launcher=slurm", setting]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "new").exists()
