import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sweeping import SMALL

from recovery import InputError, load_study
from recovery.cli.overrides import parse_arguments


def study(*arguments, **file):
    ((_, content),) = parse_arguments(arguments).expand(SMALL | file)
    return load_study(content)


def test_overrides_reach_any_key_without_a_plus():
    changed = study("generators.slow.median.rate=0.5", "trials=[5,20]", "overdispersion=0.1")
    assert changed.generators["slow"].median == (0.8, 0.5)
    assert (changed.trials, changed.overdispersion) == ((5, 20), 0.1)
    assert SMALL["generators"]["slow"]["median"]["rate"] == 0.3


def test_a_preset_or_a_mapping_replaces_the_files_set():
    assert list(study("schedules=averell").schedules) == ["averell"]
    assert study("schedules={a:[30s,2min,1h]}").schedules["a"].lags == (0.5, 2, 60)


def test_labels_may_have_dots_and_accents():
    changed = study("schedules.1.5 é=[1,2,3]", schedules={"1.5 é": [4, 5, 6]})
    assert {label: each.lags for label, each in changed.schedules.items()} == {"1.5 é": (1, 2, 3)}


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.text("aé ${}[](),:=*%\\#", min_size=1))
def test_paths_are_taken_literally(path):
    assert parse_arguments([f"output={path}"]).overrides == {"output": [path]}


def test_a_sweep_is_the_product_of_its_values():
    points = dict(parse_arguments(["-m", "guess=0,0.25", "seed=range(1,3)"]).expand({}))
    assert len(points) == 4
    assert points["guess=0.25,seed=2"] == {"guess": 0.25, "seed": 2}


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("2h", 120), ("90", 90), ("45m", 45), ("12:00:00", 720), ("1-12", 2160), ("1-00:30:00", 1470)],
)
def test_times_as_people_and_slurm_write_them(text, minutes):
    assert study(f"launcher.time={text}", "launcher=slurm").execution.launcher.time == minutes


def test_launcher_keys_of_the_file_and_of_the_command_line_add_up():
    file = {"kind": "local", "partition": "long", "memory": "4GB"}
    launcher = study("launcher=slurm", "launcher.account=007", launcher=file).execution.launcher
    assert (launcher.kind, launcher.partition, launcher.account) == ("slurm", "long", "007")
    assert launcher.memory == "4096M"
    assert not study("launcher.wait=false", launcher="slurm").execution.launcher.wait
    options = ["launcher.options.mail_type=END,FAIL", "launcher.options.exclusive=true"]
    launcher = study("launcher=slurm", *options).execution.launcher
    assert launcher.options == {"mail-type": "END,FAIL", "exclusive": True}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["schedules.a=[5, 60, 1,440]"], "is 1,440 one number or more"),
        (["trials=[5,1,000]"], "is 1,000 one number or more"),
        (["replications=1,000"], "no thousands separator"),
        (["-m", "seed=range(3,1)"], "is an empty range"),
        (["-m", "seed=range(0,5,0)"], "cannot read the value"),
    ],
)
def test_values_that_would_be_misread_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        parse_arguments(arguments)
