import pandas as pd
import pytest

from recovery.datafile import read_counts

WIDE = {"pattern": r"T\d_{lag}s", "trials": 4}


def test_counts_keep_first_appearance_and_sort_lags(read_text):
    counts = read_text(
        "participant,condition,lag,correct,trials\nz,y,10,1,4\na,x,2,2,4\nz,x,1,0,3\nz,y,9,3,4\n"
    )
    assert counts.values.tolist() == [
        ["z", "y", 9, 3, 4],
        ["z", "y", 10, 1, 4],
        ["z", "x", 1, 0, 3],
        ["a", "x", 2, 2, 4],
    ]
    assert list(counts) == ["participant", "condition", "lag", "correct", "trials"]
    assert list(counts.dtypes[2:]) == ["float64", "int64", "int64"]
    assert counts.attrs["notes"] == []


def test_trials_are_added_up_and_gaps_are_noted(read_text):
    counts = read_text("participant,lag,correct\na,1,TRUE\na,1,0\na,2,NA\na,,1\na,1,1\na,2,\n")
    assert counts.values.tolist() == [["a", "all", 1, 2, 3]]
    assert counts.attrs["notes"] == [
        "Left out 1 row with no value in column 'lag' (row 5).",
        "Left out 2 rows with no value in column 'correct' (the first is row 4).",
    ]


def test_cells_without_trials_are_left_out(read_text):
    counts = read_text("participant,lag,correct,trials\na,1,0,0\na,2,1,2\n")
    assert counts.values.tolist() == [["a", "all", 2, 1, 2]]
    assert counts.attrs["notes"] == ["Left out 1 row with no trials (row 2)."]


def test_wide_columns_of_one_lag_are_added_up(save_workbook):
    path = save_workbook(
        data=[
            ["participant", "T1_3S", "T2_0.5S", "T3_3S", "SUM_3S"],
            [1.0, 4, 2, 1, 5],
            ["007", "#NULL!", None, 3, 3],
            ["Mean", 4, 2, 2, 4],
        ]
    )
    counts = read_counts(path, wide=WIDE)
    assert counts.values.tolist() == [
        ["1", "all", 0.5, 2, 4],
        ["1", "all", 3, 5, 8],
        ["007", "all", 3, 3, 4],
    ]
    assert counts.attrs["notes"] == [
        "Left out 1 row of totals or means (row 4).",
        "Left out 2 missing cells (the first is in column 'T1_3S', row 3).",
    ]


@pytest.mark.parametrize(
    ("pattern", "headers", "lags"),
    [
        (".*{lag}", "x0.5,x120", [0.5, 120]),
        ("{lag}", "1,30", [1, 30]),
        ("r_{lag}", "r_30s,r_2min", [30, 120]),
    ],
)
def test_wide_patterns_take_the_whole_lag(read_text, pattern, headers, lags):
    wide = {"pattern": pattern, "trials": 4}
    counts = read_text(f"participant,{headers}\na,1,2\n", wide=wide, lag_unit="seconds")
    assert counts["lag"].tolist() == lags


def test_a_mapped_column_wins_over_a_default_name(read_text):
    columns = {"participant": "condition", "correct": "Is Right"}
    counts = read_text("condition,lag,correct,isRight\na,1,s,1\n", columns=columns)
    assert counts.values.tolist() == [["a", "all", 1, 1, 1]]


def test_ids_stay_text(read_text):
    ids = ["007", "7", "NA", "SD", "1.10", "1.1", "'=a", "'-1", "'t Hart"]
    counts = read_text("participant,lag,correct\n" + "".join(f"{i},1,1\n" for i in ids))
    assert counts["participant"].tolist() == [*ids[:6], "=a", "-1", "'t Hart"]


def test_a_file_without_people_is_pooled(read_text):
    counts = read_text("study,lag,correct,trials\nx,1,9,10\nx,2,5,10\n")
    assert counts.values.tolist() == [["pooled", "all", 1, 9, 10], ["pooled", "all", 2, 5, 10]]
    assert "no participant column" in counts.attrs["notes"][0]


def test_pooling_can_be_asked_for(read_text):
    text = "participant,lag,correct,trials\na,1,9,10\nb,1,5,10\n"
    counts = read_text(text, columns={"participant": "none"})
    assert counts.values.tolist() == [["pooled", "all", 1, 14, 20]]


def test_summary_words_may_be_real_labels(read_text):
    counts = read_text("condition,participant,lag,correct\ntotal,all,1,1\ntotal,all,2,0\n")
    assert counts.values.tolist() == [["all", "total", 1, 1, 1], ["all", "total", 2, 0, 1]]


def test_a_dataframe_is_read_and_left_alone():
    frame = pd.DataFrame(
        {
            "participant": [1.0, 1.0, 2.0],
            "lag": pd.to_timedelta([60, 60, 30], unit="s"),
            "correct": pd.array([True, None, False], dtype="boolean"),
        }
    ).set_index("participant")
    before = frame.copy()
    counts = read_counts(frame, lag_unit="minutes")
    assert counts.values.tolist() == [["1", "all", 1, 1, 1], ["2", "all", 0.5, 0, 1]]
    pd.testing.assert_frame_equal(frame, before)
    assert frame.attrs == {}


@pytest.mark.parametrize("sheet", [None, "Data", "data", 2])
def test_the_sheet_with_data_is_found(save_workbook, sheet):
    table = [["Study"], [], [None, "participant", "lag", "correct"], [None, "a", 1, True]]
    path = save_workbook(Notes=[["About"], ["this file"]], Data=table, Empty=[])
    assert read_counts(path, sheet=sheet).values.tolist() == [["a", "all", 1, 1, 1]]


def test_full_width_numbers_are_numbers(read_text):
    counts = read_text("participant,lag,correct,trials\na,０．５,２,４\n")
    assert counts[["lag", "correct", "trials"]].to_numpy().tolist() == [[0.5, 2, 4]]


def test_na_as_an_id_is_noted_and_a_condition_may_be_n_a(read_text):
    counts = read_text("participant,condition,lag,correct\nNA,n/a,1,1\nNan,n/a,1,0\n")
    assert counts[["participant", "condition"]].to_numpy().tolist() == [
        ["NA", "n/a"],
        ["Nan", "n/a"],
    ]
    assert counts.attrs["notes"] == ["Read 'NA' in column 'participant' as a participant's id."]
