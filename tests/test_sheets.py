import csv
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from dentalscreen import sheets
from dentalscreen.errors import InputError
from dentalscreen.sheets import read_sheet, yes_or_no


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row.cells for row in read_sheet(path, columns=["id"]).rows]


@pytest.mark.parametrize(
    "text",
    [
        'id,full name\n007,"Roy, Zoë"\n7,\n',
        "\ufeffID;Full Name\r\n007;Roy, Zoë\r\n7;\r\n",
        "id\tfull  name\r007\tRoy, Zoë\r7",
        "sep=;\nid;full name\n007;Roy, Zoë\n7;\n",
        'Screening, day 1\n\nid\n,,\n id , full name,\n\n007, "Roy, Zoe\u0308",\n,,\n7,,\n',
        ',id,full name\n,007,"Roy, Zoë"\n,id,full name\n,7,\n',
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path / "a.csv", text) == [
        {"id": "007", "full_name": "Roy, Zoë"},
        {"id": "7", "full_name": ""},
    ]


@given(
    cells=st.lists(st.text('ab,;\t"|\n', min_size=1).filter(str.strip), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t"),
)
def test_any_text_survives_any_delimiter(tmp_path_factory, cells, delimiter):
    path = tmp_path_factory.mktemp("sheet") / "a.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "note"), *enumerate(cells)])
    rows = read_sheet(path, columns=["id"]).rows
    assert [row.get("note") for row in rows] == [cell.strip() for cell in cells]


def test_a_workbook_reads_as_it_is_shown(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("people")
    for row in (["Title"], [], ["Id", "Day"], [7, datetime(2026, 3, 1)], [8.0, 1.5], ["009", True]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    rows = read_sheet(tmp_path / "a.xlsx", columns=["id"]).rows
    assert [(row.line, *row.cells.values()) for row in rows] == [
        (4, "007", "2026-03-01"),
        (5, "8", "1.5"),
        (6, "009", "True"),
    ]


def test_a_repeated_header_keeps_its_cells(tmp_path):
    assert read(tmp_path / "a.csv", "id,photo,Photo\n1,a,b") == [
        {"id": "1", "photo": "a", "photo#2": "b"}
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "no column named id"),
        ("a.csv", "id,name\n1,Zoë".encode("cp1252"), "not UTF-8"),
        ("a.csv", 'id,name\n1,"Ann\n2,Bo\n', "quotation mark"),
        ("a.csv", "id,name\n1,Roy, Ann\n", "row 2 has more cells"),
        ("a.xlsx", b"PK\x03\x04cut off", "cannot be read as an XLSX"),
        ("a.xls", b"\xd0\xcf", "Save it as XLSX"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name, content)


def test_a_huge_sheet_is_refused(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(sheets.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        read_sheet(tmp_path / "a.csv", columns=["id"])


def test_only_a_clear_answer_is_yes_or_no():
    answers = ["Yes", " y", "1", "TRUE", "No", "0", "", "maybe", "yes?"]
    assert list(map(yes_or_no, answers)) == [True] * 4 + [False] * 2 + [None] * 3
