import pytest

from recovery.errors import InputError

TEXT = """participant,Age group,lag,correct,resp.rt,practice
a,older,0,1,0.5,TRUE
b,Older,30,1,,FALSE
c,younger,60,0,2,FALSE
d,lag and more,-1,0,slow,FALSE
"""


@pytest.mark.parametrize(
    ("where", "people"),
    [
        ("lag > 0", "bc"),
        ("0 <= LAG < 60", "ab"),
        ('Age group == "older" and lag < 60', "ab"),
        ("`age group` = 'younger' | lag == 0", "ac"),
        ("age_group != 'lag and more' AND not practice", "bc"),
        ("participant in ['a', 'c']", "ac"),
        ("lag not in (-1, 30)", "ac"),
        ("practice == TRUE", "a"),
        ("resp.rt != 'slow' & resp.rt < 1", "a"),
        ("resp.rt == ''", "b"),
        ("lag >= '1min'", "c"),
        ("lag >= 0 and lag != '1min'", "ab"),
        ("lag > correct", "bc"),
    ],
)
def test_rows_are_selected(read_text, where, people):
    assert "".join(read_text(TEXT, where=where, lag_unit="s")["participant"]) == people


def test_a_backslash_is_text(read_text):
    text = "participant,lag,correct,file\na,1,1,stim\\new.png\nb,1,1,C:\\Users\nc,1,0,x\n"
    where = r"""file != "stim\new.png" and file != 'C:\Users'"""
    assert list(read_text(text, where=where)["participant"]) == ["c"]


def test_a_mistyped_label_is_noted(read_text):
    counts = read_text(TEXT, where="lag >= 0 and participant != 'x'")
    assert counts.attrs["notes"][0] == "No row has 'x' in column 'participant'."
    assert counts.attrs["notes"][1].startswith("Left out 1 row not matching")


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("delay > 0", "where names 'delay', but the headers are 'participant', 'Age group'"),
        ("participant == a", "Text goes in quotes"),
        ("lag > 100", "none of its 4 rows"),
        ("resp.rt < 1", "column 'resp.rt', row 5: 'slow' is not a number"),
        ("'Age group' == 'older'", "needs a header"),
        ("lag > 'soon'", "compare numbers"),
        ("lag >", "cannot understand"),
        ("lag() > 0", "needs a header"),
        ("lag < 9 ** 9", "cannot understand"),
        ("(" * 500 + "lag", "cannot understand"),
        ("lag > 0 and " * 500, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_faults(read_text, where, message):
    with pytest.raises(InputError, match=message):
        read_text(TEXT, where=where)


def test_code_is_not_run(read_text, tmp_path):
    with pytest.raises(InputError):
        read_text(TEXT, where=f"open('{tmp_path / 'made'}', 'w')")
    assert not (tmp_path / "made").exists()
