"""The survey folder's SQLite file and photo files, shared safely by threads and processes."""

import hashlib
import json
import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from dentalscreen.errors import InputError

FORMAT_VERSION = 1
FILE_NAME = "survey.sqlite"
PREVIEWS, ORIGINALS, EXPORTS = "previews", "originals", "exports"
REPORTS = ("people.csv", "people.xlsx", "photos.csv", "report.html", "report-pages")

_WAIT_FOR_WRITER_SECONDS = 60


def photo_path(folder: Path, kind: str, digest: str) -> Path:
    # Subfolders, because a FAT memory stick holds only some thousand long names in one.
    return folder.joinpath(kind, digest[0], f"{digest[:32]}.jpg")


class Database:
    """With `durable`, a write survives a power cut; without, only the death of the process."""

    def __init__(self, folder: Path, *, create: bool, durable: bool) -> None:
        self.folder = folder
        self.durable = durable
        self._lock = RLock()
        if not (folder / FILE_NAME).is_file():
            if not create:
                raise InputError(f"{folder} is not a survey: it has no {FILE_NAME}.")
            for name in (PREVIEWS, ORIGINALS, EXPORTS, *REPORTS):
                if (folder / name).exists():
                    raise InputError(
                        f"{folder} is not a survey, and a survey would write over the {name} in "
                        "it. Choose a new folder."
                    )
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._explained():
            self._connection = sqlite3.connect(
                folder / FILE_NAME,
                timeout=_WAIT_FOR_WRITER_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        self._connection.row_factory = sqlite3.Row
        self._prepare()
        self.uid: str = self.setting("uid")

    def _prepare(self) -> None:
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.folder} has survey format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Install a later dentalscreen."
            )
        self.run("PRAGMA foreign_keys = ON")
        self.run("PRAGMA secure_delete = ON")
        self.run(f"PRAGMA synchronous = {'FULL' if self.durable else 'NORMAL'}")
        if version == 0:
            self._create()
        self.run("PRAGMA journal_mode = WAL")

    def _create(self) -> None:
        with self.writing():
            if self.value("PRAGMA user_version"):  # Another process got there first.
                return
            if self.value("SELECT count(*) FROM sqlite_master"):
                raise InputError(f"{self.folder / FILE_NAME} is some other program's database.")
            # `executescript` would end the transaction.
            for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";\n"):
                self.run(statement)
            self.set_setting("uid", str(uuid.uuid4()))
            self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def run(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        with self._lock, self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first cell of the first row, or None."""
        rows = self.run(sql, *parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing, with other writers kept waiting. An inner use joins the outer one."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            try:
                self.run("BEGIN IMMEDIATE")
                yield
                self.run("COMMIT")
            finally:
                self._connection.rollback()

    def setting(self, name: str, default: Any = None) -> Any:
        value = self.value("SELECT value FROM settings WHERE name = ?", name)
        return default if value is None else json.loads(value)

    def set_setting(self, name: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def mark_erased(self, *what: str) -> None:
        self.run("INSERT OR IGNORE INTO erased VALUES (?)", self._mark(what))

    def is_erased(self, *what: str) -> bool:
        return bool(self.run("SELECT 1 FROM erased WHERE mark = ?", self._mark(what)))

    def _mark(self, what: tuple[str, ...]) -> str:
        return hashlib.sha256(json.dumps([self.uid, *what]).encode()).hexdigest()

    def write_photo(self, kind: str, digest: str, jpeg: bytes) -> None:
        """Call this inside `writing`, so that an erasure's sweep never meets a file in flight."""
        path = photo_path(self.folder, kind, digest)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".part")
        with partial.open("wb") as file:
            file.write(jpeg)
            if self.durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
        if self.durable and os.name == "posix":
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise OSError(
                f"The survey in {self.folder} cannot be used now ({error}). Nothing stored is "
                "lost: check free space and permissions, then try the same thing again."
            ) from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise
            raise InputError(f"{self.folder / FILE_NAME} is damaged ({error}).") from error
