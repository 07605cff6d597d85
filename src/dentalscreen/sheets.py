"""Read a CSV or XLSX table as people save it: any delimiter, a title above it, empty rows."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from typing import Any

from dentalscreen.errors import InputError

MAX_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 10 * MAX_BYTES
HEADER_SEARCH_ROWS = 50
NO_HEADER = "unnamed_column_"

# French, Spanish, Portuguese, German, Swahili and Indonesian.
FOREIGN_YES = {"oui", "si", "sí", "sim", "ja", "ndiyo", "ndio", "ya", "iya"}
FOREIGN_NO = {"non", "não", "nao", "nein", "hapana", "tidak"}
_YES = {"yes", "y", "1", "1.0", "1,0", "true", "t", "✓", "✔", "√", *FOREIGN_YES}
_NO = {"no", "n", "0", "0.0", "0,0", "false", "f", *FOREIGN_NO}

HeaderTest = Callable[[list[str]], bool]
_Lines = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Row:
    """Trimmed text under each of the sheet's `columns`. `line` is the row number people see."""

    line: int
    cells: dict[str, str]

    def get(self, column: str | None) -> str:
        return self.cells.get(column or "", "")


@dataclass(frozen=True)
class Sheet:
    """A table. Its `columns` are the headers as `column_key` spells them."""

    name: str
    columns: list[str]
    rows: list[Row]

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.name}, row {row.line}: {problem}")


def column_key(header: str) -> str:
    """A header without its letter case and spacing: ` Person  ID` gives `person_id`."""
    return "_".join(header.casefold().split())


def yes_or_no(text: str) -> bool | None:
    """True or False for a clear answer such as Yes, y or 1, and None for anything else."""
    answer = text.strip().casefold()
    return True if answer in _YES else False if answer in _NO else None


def read_sheet(path: Path, *, columns: Iterable[str]) -> Sheet:
    """Read the table whose header has any of `columns`, from the first worksheet that has one."""
    wanted = [column_key(column) for column in columns]
    sheets = read_sheets(path, is_header=lambda keys: any(key in wanted for key in keys))
    if not sheets:
        raise InputError(f"{path.name} has no column named {' or '.join(wanted)}.")
    return sheets[0]


def read_sheets(path: Path | zipfile.Path, *, is_header: HeaderTest) -> list[Sheet]:
    """Read every worksheet with a row whose column keys pass `is_header`. A CSV has one."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB for a sheet.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path.name} cannot be read in this format. Save it as XLSX or CSV.")
    tables = _worksheets if data.startswith(b"PK\x03\x04") else _delimited
    return [
        _sheet(name, lines[start:])
        for name, lines in tables(path.name, data, is_header)
        if (start := _header_at(lines, is_header)) is not None
    ]


def _header_at(lines: _Lines, is_header: HeaderTest) -> int | None:
    top = [[column_key(cell) for cell in cells] for _, cells in lines[:HEADER_SEARCH_ROWS]]
    # The widest candidate wins, because a title can hold a column's name too.
    found = [index for index, keys in enumerate(top) if is_header(keys)]
    return max(found, key=lambda index: sum(map(bool, top[index])), default=None)


def _sheet(name: str, lines: _Lines) -> Sheet:
    (_, header), *body = lines
    keys = [column_key(cell) for cell in header]
    # Cells with no header, as under a merged one, are kept too.
    for place in {place for _, cells in body for place, cell in enumerate(cells) if cell}:
        if place < len(keys) and not keys[place]:
            keys[place] = f"{NO_HEADER}{place + 1}"
    # A repeated header keeps its cells, as `photo`, `photo#2` and so on.
    columns = [
        f"{key}#{keys[:index].count(key) + 1}" if key and key in keys[:index] else key
        for index, key in enumerate(keys)
    ]
    rows = []
    for line, cells in body:
        if cells == header:
            continue
        if any(cells[len(columns) :]):
            raise InputError(
                f"{name}, row {line} has more cells than the header has columns. "
                "Give every column a header, and put quotes around text that has a comma."
            )
        padded = cells + [""] * (len(columns) - len(cells))
        rows.append(Row(line, {c: cell for c, cell in zip(columns, padded, strict=False) if c}))
    return Sheet(name, [column for column in columns if column], rows)


def _filled(rows: Iterable[Iterable[str]]) -> _Lines:
    lines = ((number, [_tidy(cell) for cell in row]) for number, row in enumerate(rows, 1))
    return [(number, cells) for number, cells in lines if any(cells)]


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff")


def _delimited(name: str, data: bytes, is_header: HeaderTest) -> Iterator[tuple[str, _Lines]]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f'{name} is not UTF-8 text. Save it as "CSV UTF-8" or XLSX.') from None

    def rows(source: str, delimiter: str, *, strict: bool) -> _Lines:
        file = io.StringIO(source, newline="")
        return _filled(csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict))

    def header_width(delimiter: str) -> int:
        top = rows(text[: csv.field_size_limit()], delimiter, strict=False)
        start = _header_at(top, is_header)
        return 0 if start is None else len(top[start][1])

    try:
        # Strict, because an unclosed quote would swallow the rows below it.
        yield name, rows(text, max(",;\t|", key=header_width), strict=True)
    except csv.Error as error:
        raise InputError(f"{name} has a stray quotation mark or is not CSV: {error}.") from None


def _worksheets(name: str, data: bytes, _: HeaderTest) -> Iterator[tuple[str, _Lines]]:
    from openpyxl import load_workbook  # Slow to import, and most runs read no workbook.

    try:
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB")
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some writers misstate them.
                title = f"{name} ({sheet.title})" if len(book.worksheets) > 1 else name
                yield title, _filled(map(_shown, row) for row in sheet.iter_rows())
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, SyntaxError, OSError) as error:
        raise InputError(f"{name} cannot be read as an XLSX workbook: {error}.") from None


def _shown(cell: Any) -> str:
    """A cell's text as the spreadsheet shows it: the number 7 in the format 000 is 007."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if type(value) in (int, float) and value == int(value):
        padded = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return str(value)
