"""Read examples from a sheet with a row for each photo."""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from dentalscreen.datasets.dataset import Example
from dentalscreen.datasets.names import KNOWN_CLASSES, class_name, file_name, split_name
from dentalscreen.datasets.regions import read_outlines
from dentalscreen.errors import InputError
from dentalscreen.screening.result import CONDITIONS, HEALTHY
from dentalscreen.sheets import NO_HEADER, Row, Sheet, column_key, read_sheet, yes_or_no

GROUPS_FILE = "groups.csv"

_HEADERS = {
    "file": ("file", "filename", "file_name", "path", "image", "photo"),
    "label": ("label", "class", "diagnosis", "condition"),
    "person": tuple(
        who + suffix
        for suffix in ("_id", "id", "-id", "_no", "_number", "")
        for who in ("person", "patient", "subject", "participant")
    ),
    "group": ("group", "group_id"),
    "source": ("source",),
    "split": ("split", "subset"),
    "teeth": ("teeth",),
}
_MISSING_VALUES = {"na", "n/a", "nan", "null", "unknown"}
_REGIONS_FILES = ("regions.json", "_annotations.coco.json")
_FILES_TO_PROBE = 20


def read_label_sheet(path: Path) -> list[Example]:
    """The sheet's rows, with their outlines if a COCO file lies beside it."""
    sheet = read_sheet(path, columns=_HEADERS["file"])
    reader = _RowReader(sheet, path.parent)
    examples: dict[str, Example] = {}
    for row in sheet.rows:
        example = reader.example(row)
        if example.file in examples:
            raise _listed_twice(sheet, row, example.file)
        examples[example.file] = example

    for regions in (path.with_name(name) for name in _REGIONS_FILES):
        if regions.is_file():
            outlines = read_outlines(regions)
            return [replace(e, outlines=outlines.get(e.file, ())) for e in examples.values()]
    return list(examples.values())


def read_groups(path: Path) -> dict[str, str]:
    """Each file's group, from the sheet that an audit wrote."""
    rows = read_sheet(path, columns=["file"]).rows
    return {file_name(row.get("file")): row.get("group") for row in rows if row.get("group")}


def read_flags(path: Path, names: Collection[str]) -> dict[str, dict[str, bool]]:
    """Each file's yes and no under the columns that are called `names`."""
    sheet = read_sheet(path, columns=["file"])
    columns = {
        c: name
        for c in sheet.columns
        for name in names
        if class_name(c) == class_name(column_key(name))
    }
    if not columns:
        raise InputError(f"{sheet.name} has no column named {' or '.join(names)}.")
    flags: dict[str, dict[str, bool]] = {}
    for row in sheet.rows:
        file = _file(sheet, row, "file")
        if file in flags:
            raise _listed_twice(sheet, row, file)
        cells = {name: _flag(sheet, row, column) for column, name in columns.items()}
        flags[file] = {name: flag for name, flag in cells.items() if flag is not None}
    return flags


class _RowReader:
    """Knows what each column of one sheet means, and where its photos are."""

    def __init__(self, sheet: Sheet, folder: Path) -> None:
        self._sheet = sheet
        self._columns = {
            field: next((header for header in headers if header in sheet.columns), None)
            for field, headers in _HEADERS.items()
        }
        self._conditions = self._condition_columns()
        self._root = self._photo_folder(folder)

    def example(self, row: Row) -> Example:
        file = self._file(row)
        label, conditions = self._findings(row)
        split = self._text(row, "split")
        if split and not split_name(split):
            raise self._sheet.error(row, f"the split is '{split}'. Use train, val or test.")
        teeth_column = self._columns["teeth"]
        return Example(
            file,
            self._root / file,
            label=label,
            conditions=conditions,
            teeth=_flag(self._sheet, row, teeth_column) if teeth_column else True,
            source=self._text(row, "source"),
            group=self._text(row, "group") or None,
            split=split_name(split) if split else None,
            person=self._text(row, "person").casefold() or None,
        )

    def _file(self, row: Row) -> str:
        return _file(self._sheet, row, self._columns["file"])

    def _text(self, row: Row, field: str) -> str:
        return _value(row, self._columns[field])

    def _findings(self, row: Row) -> tuple[str | None, dict[str, bool]]:
        """The label, if there is just one, and what the label and the columns say is present."""
        flags = {name: _flag(self._sheet, row, c) for c, name in self._conditions.items()}
        known = {name: flag for name, flag in flags.items() if flag is not None}
        if self._columns["label"]:
            parts = re.split(r"[;,|]", self._text(row, "label"))
            labels = [class_name(part) for part in parts if part.strip()]
        else:
            labels = _labels_from(flags)

        for label in labels:
            if not known.setdefault(label, True):
                raise self._sheet.error(row, f"the label is {label}, but that column says no.")
        if known.pop(HEALTHY, False):
            for name in CONDITIONS:
                if known.get(name):
                    raise self._sheet.error(row, f"the photo is both healthy and {name}.")
        return (labels[0] if len(labels) == 1 else None), known

    def _condition_columns(self) -> dict[str, str]:
        """Columns that are named after a class, or hold nothing but yes and no."""
        rows = self._sheet.rows
        labels = {class_name(text) for text in {self._text(row, "label") for row in rows}}
        found = {}
        for column in self._sheet.columns:
            if column in self._columns.values() or column.startswith(NO_HEADER):
                continue
            name, texts = class_name(column), {_value(row, column) for row in rows} - {""}
            only_flags = texts and all(yes_or_no(text) is not None for text in texts)
            if name in CONDITIONS or name in labels or only_flags:
                found[column] = name
        return found

    def _photo_folder(self, beside: Path) -> Path:
        """The sheet's own folder, or else the one folder in it that holds the files."""
        rows = self._sheet.rows
        files = [self._file(row) for row in rows[:: len(rows) // _FILES_TO_PROBE + 1]]
        if not files or any((beside / file).is_file() for file in files):
            return beside
        holders = sorted(
            folder
            for folder in beside.iterdir()
            if folder.is_dir() and any(os.path.isfile(folder / file) for file in files)  # noqa: PTH113
        )
        if len(holders) == 1:
            return holders[0]
        problem = (
            f"is in both {holders[0]} and {holders[1]}"
            if holders
            else f"is not in {beside.resolve()} or a folder directly in it"
        )
        raise InputError(
            f"{self._sheet.name} lists {files[0]}, which {problem}. "
            "Give each file's path from the sheet's folder."
        )


def _labels_from(flags: dict[str, bool | None]) -> list[str]:
    """Beside a screened condition's column, others such as `consent` name no class."""
    if flags.keys() & set(CONDITIONS):
        flags = {name: flag for name, flag in flags.items() if name in KNOWN_CLASSES}
    all_absent = set(flags.values()) == {False} and HEALTHY not in flags
    return [HEALTHY] if all_absent else [name for name, flag in flags.items() if flag]


def _listed_twice(sheet: Sheet, row: Row, file: str) -> InputError:
    return sheet.error(row, f"{file} is listed twice. Keep one row for each photo.")


def _file(sheet: Sheet, row: Row, column: str | None) -> str:
    if file := row.get(column):
        return file_name(file)
    raise sheet.error(row, "it names no file.")


def _flag(sheet: Sheet, row: Row, column: str) -> bool | None:
    text = _value(row, column)
    answer = yes_or_no(text)
    if text and answer is None:
        raise sheet.error(row, f"{column} is '{text}'. Use 1, 0 or an empty cell.")
    return answer


def _value(row: Row, column: str | None) -> str:
    text = row.get(column)
    return "" if text.casefold() in _MISSING_VALUES else text
