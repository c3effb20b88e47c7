"""Study files as people type, paste and save them."""

import re

import pytest

from recovery import InputError
from recovery.study.files import read_yaml

TEXT = "name: José\nschedules:\n  a: [5, 60, 1440]\n"
CONTENT = {"name": "José", "schedules": {"a": [5, 60, 1440]}}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
        return read_yaml(tmp_path / "study.yaml")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_from_windows_read_the_same(read, encoding):
    assert read(TEXT.replace("\n", "\r\n"), encoding) == CONTENT


def test_no_break_spaces_from_a_web_page_are_spaces(read):
    assert read(TEXT.replace(" ", "\xa0")) == CONTENT
    assert read("name: 10\xa0min") == {"name": "10\xa0min"}


@pytest.mark.parametrize(
    ("items", "expected"),
    [("5,60,440", [5, 60, 440]), ("1,2,4, 8", [1, 2, 4, 8]), ("0,0.5, 1", [0, 0.5, 1])],
)
def test_commas_that_can_only_separate_need_no_space(read, items, expected):
    assert read(f"a: [{items}]") == {"a": expected}


@pytest.mark.parametrize(
    ("items", "number"),
    [
        ("5, 60, 1,440", "1,440"),
        ("0,5, 2, 10", "0,5"),
        ("30s, 1,5h", "1,5"),
        ("5, 1,209,600", "1,209,600"),
        ("10,080", "10,080"),
    ],
)
def test_a_comma_that_may_be_inside_a_number_is_refused(read, items, number):
    with pytest.raises(InputError, match=f"line 2, column 4: .*is {number} one number or more"):
        read(f"name: x\na: [{items}]")


@pytest.mark.parametrize(
    ("text", "encoding", "cure"),
    [
        (TEXT.replace("  ", "\t"), "utf-8", "indent with spaces"),
        (f"```yaml\n{TEXT}```\n", "utf-8", "remove the lines with ```"),
        (TEXT, "cp1252", "not plain UTF-8 text"),
    ],
)
def test_a_common_slip_gets_its_cure(read, text, encoding, cure):
    with pytest.raises(InputError, match=re.escape(cure)):
        read(text, encoding)
