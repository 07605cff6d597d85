"""people.csv, people.xlsx and photos.csv."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dentalscreen.files import replacing
from dentalscreen.screening import CONDITIONS
from dentalscreen.survey import URGENCIES, StoredPerson, StoredPhoto, Survey

Cell = str | int | float | None

_PEOPLE_WIDTHS = {
    **{"person": 12, "site": 18, "name": 24, "age": 6, "sex": 8, "urgency": 12, "who_code": 11},
    **{"findings": 28, "symptoms": 16, "reasons": 60, "action": 44},
    **{"usable_photos": 15, "reviewed_photos": 17, "failed_photos": 15, "missing_views": 20},
}
_PHOTO_COLUMNS = (
    *("file", "person", "site", "view", "status", "reason", "label", "uncertain", "findings"),
    *(f"{name}_probability" for name in CONDITIONS),
    *("model", "review", "reviewer"),
)


def write_people_csv(survey: Survey, target: Path) -> None:
    write_csv(target, list(_PEOPLE_WIDTHS), map(_person_row, survey.people))


def write_people_xlsx(survey: Survey, target: Path) -> None:
    from openpyxl import Workbook  # Slow to import, and a survey of bare photos needs none.
    from openpyxl.cell import Cell as TypedCell
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("people")
    sheet.freeze_panes = "B2"
    for number, width in enumerate(_PEOPLE_WIDTHS.values(), 1):
        sheet.column_dimensions[get_column_letter(number)].width = width

    def text(value: Cell) -> TypedCell:
        cell = WriteOnlyCell(sheet, value or None)
        cell.data_type, cell.number_format = "s", "@"  # Or `=1+1` would be a formula.
        return cell

    sheet.append(list(_PEOPLE_WIDTHS))
    for person in survey.people:
        row = _person_row(person)
        sheet.append([*map(text, row[:3]), row[3], text(row[4]), *row[5:]])
    sheet.auto_filter.ref = f"A:{get_column_letter(len(_PEOPLE_WIDTHS))}"
    with replacing(target) as partial:
        book.save(partial)


def write_photos_csv(survey: Survey, target: Path) -> None:
    def rows() -> Iterator[list[Cell]]:
        for person in survey.people:
            for photo in person.photos:
                yield _photo_row(photo, person.details.id, person.details.site)
        for photo in survey.photos.without_owner():
            yield _photo_row(photo, "", "")

    write_csv(target, _PHOTO_COLUMNS, rows())


def write_csv(target: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    with replacing(target) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: Cell) -> Cell:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell


def _person_row(person: StoredPerson) -> list[Cell]:
    details, triage = person.details, person.triage
    level, age = URGENCIES[triage.urgency], details.age
    return [
        *(details.id, details.site, details.name),
        int(age) if age is not None and age.is_integer() else age,
        *(details.sex, triage.urgency, level.who_code),
        *map("; ".join, (triage.findings, details.symptoms, triage.reasons)),
        *(level.action, triage.photos, person.reviewed, len(person.failed)),
        "; ".join(triage.missing_views),
    ]


def _photo_row(photo: StoredPhoto, person: str, site: str) -> list[Cell]:
    result, review = photo.result, photo.review
    verdict = None
    if review:
        verdict = "; ".join(photo.evidence.present) or "none seen" if review.usable else "unusable"
    return [
        *(result.file, person, site, photo.view, photo.status, result.reason, result.label),
        ("yes" if result.uncertain else "no") if photo.status == "ok" else None,
        "; ".join(photo.model_evidence.present),
        *(result.conditions[c].probability if result.conditions else None for c in CONDITIONS),
        *(photo.model, verdict, review.reviewer if review else None),
    ]
