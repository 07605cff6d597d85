"""Open a sheet, or an ODK Central or KoboToolbox export, whose repeats are further tables."""

import glob
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dentalscreen.errors import InputError
from dentalscreen.sheets import Row, Sheet, read_sheets
from dentalscreen.survey.roster.columns import Named, has_id

ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)

_LINKS = {"parent_key": "key", "_parent_index": "_index"}
"""A repeat's column, and the column of its parent that it points to."""
_SUBMISSION_IDS = ("key", "_uuid", "meta/rootuuid")
_REVIEW_STATES = {"reviewstate": "rejected", "_validation_status": "not approved"}


def read_tables(path: Path, named: Named) -> list[Sheet]:
    """Every table that says whom its rows are about. A repeat's rows get their parent's cells."""

    def read(files: Iterable[Path | zipfile.Path]) -> list[Sheet]:
        links = {*_LINKS, *_LINKS.values()}
        return [
            sheet
            for file in files
            for sheet in read_sheets(
                file, is_header=lambda keys: has_id(keys, named) or bool(links & set(keys))
            )
        ]

    if path.suffix.lower() == ".zip":
        with _unpacking(path) as archive:
            sheets = read(_tables_in(archive))
    else:
        sheets = read([path])
        if sheets and "key" in sheets[0].columns:
            beside = read(sorted(path.parent.glob(f"{glob.escape(path.stem)}-*.csv")))
            sheets += [sheet for sheet in beside if is_repeat(sheet)]

    joined = [_with_parents(sheet, sheets) for sheet in sheets]
    if tables := [sheet for sheet in joined if has_id(sheet.columns, named)]:
        return tables
    wanted = " or ".join(named.get("id") or ["id", "person"])
    raise InputError(
        f"{path.name} has no column named {wanted}. "
        "Say which column holds each person's id with --column id=HEADER"
    )


def odk_export(place: Path) -> Path | None:
    """What to read the people from, if `place` is ODK's ZIP or the folder it was unpacked to."""
    if place.is_dir():
        return next(filter(_lists_submissions, sorted(place.glob("[!.]*.csv"))), None)
    with _unpacking(place) as archive:
        return place if any(map(_lists_submissions, _tables_in(archive))) else None


def _lists_submissions(table: Path | zipfile.Path) -> bool:
    with table.open("rb") as file:
        header = file.readline(100_000)
    return b"SubmissionDate" in header and b"KEY" in header


def is_repeat(sheet: Sheet) -> bool:
    return any(link in sheet.columns for link in _LINKS)


def submission_ids(row: Row) -> list[str]:
    """What the folder of this row's photos may be named after."""
    return [row.get(column).split("/")[0] for column in _SUBMISSION_IDS if row.get(column)]


def is_rejected(row: Row) -> bool:
    return any(
        row.get(column).casefold().replace("_", " ").endswith(state)
        for column, state in _REVIEW_STATES.items()
    )


@contextmanager
def _unpacking(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except ARCHIVE_ERRORS as error:
        raise InputError(f"{path} cannot be unpacked ({error}). Download it again.") from None


def _tables_in(archive: zipfile.ZipFile) -> list[zipfile.Path]:
    return [
        zipfile.Path(archive, name)
        for name in archive.namelist()
        if name.lower().endswith((".csv", ".xlsx"))
        and name.count("/") <= 1
        and not name.startswith(("media/", "__MACOSX/"))
    ]


def _with_parents(sheet: Sheet, sheets: list[Sheet]) -> Sheet:
    link = next((link for link in _LINKS if link in sheet.columns), None)
    if link is None or not sheet.rows:
        return sheet
    key = _LINKS[link]
    others = [other for other in sheets if other is not sheet]
    pointed_to = {row.get(link) for row in sheet.rows}
    parents = [other for other in others if pointed_to <= {row.get(key) for row in other.rows}]
    # KoboToolbox numbers each worksheet's rows from 1, so only the name tells them apart.
    title = f"({sheet.rows[0].get('_parent_table_name')[:31]})"
    parents.sort(key=lambda other: (not other.name.endswith(title), is_repeat(other)))
    if not parents:
        raise InputError(f"{sheet.name} holds repeats of submissions that are not in the export.")
    parent = _with_parents(parents[0], others)

    shared = set(sheet.columns) - {*_LINKS, *_LINKS.values()}
    inherited = {c: f"{c}#2" if c in shared else c for c in parent.columns}
    by_key = {row.get(key): row for row in parent.rows}
    rows = []
    for row in sheet.rows:
        above = {inherited[c]: cell for c, cell in by_key[row.get(link)].cells.items()}
        rows.append(Row(row.line, above | row.cells))
    return Sheet(sheet.name, list(dict.fromkeys([*sheet.columns, *inherited.values()])), rows)
