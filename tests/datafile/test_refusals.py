import re

import pandas as pd
import pytest

from recovery.datafile import limits, read_counts
from recovery.errors import InputError

COUNTS = "participant,lag,correct,trials\n\na,1,2,4\n"
WIDE = {"pattern": "t{lag}", "trials": 4}


def refused(message):
    return pytest.raises(InputError, match=re.escape(message))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,2,5,4", "data.csv, column 'correct', row 4: '5' correct is more than"),
        ("a,2,0.75,4", "column 'correct', row 4: '0.75' is not a whole number"),
        ("a,2,75%,4", "column 'correct', row 4: '75%' is a percentage"),
        ("a,2,-99,4", "column 'correct', row 4: a count cannot be negative"),
        ("a,2,1,four", "column 'trials', row 4: 'four' is not a number"),
        ("a,2,1,1e30", "column 'trials', row 4: '1e30' is above the limit"),
        ("a,-2,1,4", "column 'lag', row 4: a lag cannot be negative"),
        ("a,inf,1,4", "column 'lag', row 4: 'inf' is not a number"),
        ("a,30s,1,4", "need lag_unit"),
        ('a,"1,440",1,4', "column 'lag', row 4: '1,440' could be 1440 or 1.44"),
        ("a,1,440,1,4", "row 4: 5 cells, but the header has 4"),
        ("a,2,4", "row 4: 3 cells"),
        ('a,2,1,"4\nb,1,1,4', "row 4: cannot split it into cells"),
        (",2,1,4", "column 'participant', row 4: no label"),
        ("NaN,2,1,4", "column 'participant', row 4: 'NaN' is no id"),
        ("a,10²,1,4", "column 'lag', row 4: '10²' is not a number"),
        ("A,1.0,3,4", "row 4: participant 'a', condition 'all', lag 1 is already in row 3"),
        ("participant,correct,lag,trials", "column 'correct', row 4: 'lag' is not a number"),
    ],
)
def test_a_bad_row_is_named(read_text, row, message):
    with refused(message):
        read_text(COUNTS + row)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        (" \n\n", {}, "empty"),
        ("participant,lag,correct\n", {}, "no data below the header"),
        ("participant,lag,correct\na,,1\n", {}, "no row has both"),
        ("ID;delay;acc\na;1;1\n", {}, "'ID', 'delay', 'acc'. Name the right one with columns.lag="),
        ("ID,lag,correct\na,1,1\nb,2,1\n", {}, "columns.participant=HEADER"),
        ("participant,lag,correct,n\na,1,3,4\n", {}, "columns.trials=HEADER"),
        ("lag,correct,correct\n1,1,0\n", {}, "2 columns are named 'correct'"),
        ("lag;correct\n1.440;1\n", {}, "could be 1440 or 1.44"),
        ("lag\tcorrect\n0,5\t1\n1.440\t1\n", {}, "could be 1440 or 1.44"),
        ("lag,correct,note\n1,1,\n1,000,1,\n", {}, "row 3: 4 cells"),
        ("lag,correct\n3 parsecs,1\n", {"lag_unit": "s"}, "row 2: unknown unit"),
        (COUNTS, {"columns": {"condition": "group"}}, "no column 'group'"),
        (COUNTS, {"columns": {"lags": "x"}}, "did you mean 'lag'"),
        (COUNTS, {"columns": {"correct": "lag", "lag": "lag"}}, "two of the columns options"),
        (COUNTS, {"columns": "ID"}, "columns takes keys"),
        (COUNTS, {"sheet": "Data"}, "applies to workbooks"),
        (COUNTS, {"wide": WIDE}, "matches none of 'participant'"),
        (COUNTS, {"wide": {"pattern": "t{lag}"}}, "wide.trials must"),
        (COUNTS, {"wide": WIDE | {"pattern": "t"}}, "needs {lag}"),
        (COUNTS, {"wide": WIDE | {"pattern": "({lag}"}}, "no regular expression"),
        (COUNTS, {"wide": WIDE, "columns": {"lag": "lag"}}, "does not go with"),
        ("participant,t1\na,5\n", {"wide": WIDE}, "column 't1', row 2: '5' correct is more"),
        ("participant,t1\na,1\na,2\n", {"wide": WIDE}, "already in row 2"),
    ],
)
def test_a_bad_table_or_option_is_explained(read_text, text, options, message):
    with refused(message):
        read_text(text, **options)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", COUNTS.encode("utf-16"), "not UTF-8"),
        ("a.xlsx", COUNTS.encode(), "cannot be opened as a workbook"),
        ("a.sav", b"$FL2", "export it as CSV"),
    ],
)
def test_unreadable_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with refused(message):
        read_counts(tmp_path / name)


def test_paths_that_are_no_file(tmp_path):
    with refused("absent.csv: no such file"):
        read_counts(tmp_path / "absent.csv")
    with refused("not a regular file"):
        read_counts(tmp_path)


def test_workbook_faults_name_the_sheet(save_workbook):
    table = [[], ["participant", "lag", "correct"], ["a", 1, 1], [], ["a", "soon", 1]]
    path = save_workbook(One=table, Two=table)
    with refused("the sheets 'One', 'Two'; choose one with sheet=NAME"):
        read_counts(path)
    with refused("no sheet 'Three'; it has the sheets 'One', 'Two'"):
        read_counts(path, sheet="Three")
    with refused("sheet 'Two', column 'lag', row 5: 'soon'"):
        read_counts(path, sheet="Two")


def test_dataframe_faults_name_the_index_label():
    with refused("the DataFrame, column 'lag', row 7"):
        read_counts(pd.DataFrame({"lag": [1, -1], "correct": [1, 1]}, index=[3, 7]))
    with refused("one value in each row"):
        read_counts(pd.DataFrame({"lag": [[1]], "correct": [1]}))


def test_oversized_input(tmp_path, read_text, monkeypatch):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.MAX_TEXT_MEGABYTES * 10**6 + 1)
    with refused("limit of 250 MB"):
        read_counts(tmp_path / "big.csv")
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert read_text("lag,correct\n" + "1,1\n" * 2)["trials"].tolist() == [2]
    with refused("limit of 2 rows"):
        read_text("lag,correct\n" + "1,1\n" * 3)
