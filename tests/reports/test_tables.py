from openpyxl import load_workbook

from dentalscreen.reports import write_outputs
from tests.survey.days import rows_of, seen


def test_people_come_most_urgent_first_with_reasons(day, survey):
    write_outputs(survey)
    columns = ("person", "urgency", "who_code", "findings", "usable_photos")
    rows = rows_of(day.out / "people.csv")
    assert [tuple(row[column] for column in columns) for row in rows] == [
        ("7", "urgent", "3", "", "1"),
        ("'=1+1", "prompt", "2", "caries", "2"),
        ("8", "review", "", "caries", "1"),
        ("9", "routine", "1", "discoloration", "1"),
        ("10", "incomplete", "", "", "1"),
        ("11", "incomplete", "", "", "0"),
        ("007", "none_seen", "0", "", "2"),
    ]
    assert (rows[0]["reasons"], rows[1]["name"]) == ("pain reported", "'@SUM(A1)")


def test_the_workbook_holds_the_same_with_ids_as_text(day, survey):
    write_outputs(survey)
    sheet = load_workbook(day.out / "people.xlsx").active
    header, *rows = sheet.values
    shown = [["" if cell is None else str(cell) for cell in row] for row in rows]
    listed = rows_of(day.out / "people.csv")
    assert list(header) == list(listed[0])
    assert shown == [[cell.removeprefix("'") for cell in row.values()] for row in listed]
    assert {(cell.data_type, cell.number_format) for cell in sheet["A"][1:]} == {("s", "@")}


def test_a_photo_s_row_has_the_review_beside_the_model_s_answer(day, survey):
    survey.reviews.add(day.people()["=1+1 at North"].photos[0].key, seen("calculus"))
    write_outputs(survey)
    (row,) = [row for row in rows_of(day.out / "photos.csv") if row["review"]]
    assert (row["label"], row["review"], row["view"]) == ("caries", "calculus", "front")
    assert row["model"] == day.screener.model.digest
