"""The photos of a survey. A photo is known by its content, so adding it again doubles nothing."""

import hashlib
import random
import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from dentalscreen.photos import encode_preview, strip_metadata
from dentalscreen.screening import CONDITIONS, Result, Screener
from dentalscreen.survey.database import ORIGINALS, PREVIEWS, Database, photo_path
from dentalscreen.survey.loading import load_photos, rank_person, rank_photo
from dentalscreen.survey.records import Erased, NewPhoto, NotFound, StoredPhoto, checked_view

THUMBNAIL_SIDE = 320


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def prepare_photo(
    screener: Screener,
    data: bytes,
    *,
    name: str | None = None,
    keep_original: bool = False,
    digest: str | None = None,
) -> NewPhoto:
    """Screen a file's bytes and make its copies. Slow, and safe on many threads at once."""
    result, photo = screener.screen_and_keep(data, name=name)
    if photo is None:
        return failed_photo(result, screener.model.digest)
    return NewPhoto(
        digest or digest_of(data),
        result,
        screener.model.digest,
        preview=encode_preview(photo),
        thumbnail=encode_preview(photo, max_side=THUMBNAIL_SIDE),
        original=strip_metadata(data) if keep_original else None,
    )


def failed_photo(result: Result, model: str, *, missing: bool = False) -> NewPhoto:
    """A file with no picture is known by its name, since all empty files are alike."""
    name = f"{missing}/{PurePosixPath(result.file or '').name}"
    return NewPhoto(digest_of(name.encode()), result, model, missing=missing)


@dataclass(frozen=True)
class Listing:
    """What else a batch says about a photo."""

    name: str | None = None
    """The name under which a sheet or folder lists it."""
    others: Collection[str] | None = None
    """Every name that the batch lists for the same person."""
    people: Collection[int] = ()
    """Everyone in the batch. A file that it gives to one of them is not another's."""
    copy: int = 0
    """For a photo with no owner: how many files of this content came before it in the batch."""


_ALONE = Listing()


class Photos:
    """`survey.photos`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self,
        photo: NewPhoto,
        *,
        person: int | None = None,
        view: str | None = None,
        listing: Listing = _ALONE,
    ) -> StoredPhoto:
        """Store a photo, or give a stored one this model's result. Its reviews stay."""
        db, view = self._db, checked_view(view)
        with db.writing():
            owner = db.run("SELECT id, lot FROM people WHERE key = ?", person)
            id, lot = owner[0] if owner else ("", None)
            if person is not None and not owner:
                raise NotFound(f"The survey has no person number {person}.")
            row = self._same_photo(photo, person, view, listing)
            if row is None and db.is_erased("photo", photo.digest, id):
                raise Erased("This photo was erased from the survey, with the person it shows.")
            self._write_copies(photo)
            if row is None:
                key = self._insert(photo, listing.name)
            elif row["replaced"]:
                return load_photos(db, "key = ?", row["key"], replaced=True)[0]
            else:
                key = row["key"]
                if (row["model"], row["file"]) != (photo.model, photo.result.file):
                    self._set_result(key, photo)
            if person is not None:
                db.run(
                    "UPDATE photos SET person = ?, lot = ?, view = coalesce(?, view), "
                    "listed_as = coalesce(?, listed_as) WHERE key = ?",
                    *(person, lot, view, listing.name, key),
                )
            if photo.original:
                db.run("UPDATE photos SET has_original = 1 WHERE key = ?", key)
            stored = self.get(key)
            if row is None or row["person"] != stored.person:
                self._replace_failed(stored, listing)
            if row is not None and row["person"] not in (None, stored.person):
                rank_person(db, row["person"])
            rank_photo(db, stored)
            return stored

    def get(self, key: int) -> StoredPhoto:
        for photo in load_photos(self._db, "key = ?", key):
            return photo
        raise NotFound(f"The survey has no photo number {key}.")

    def __iter__(self) -> Iterator[StoredPhoto]:
        """Every photo in the order of arrival, read one at a time."""
        return self._each("SELECT key FROM photos")

    def without_owner(self) -> Iterator[StoredPhoto]:
        """Photos that were screened with no list of people, most urgent first."""
        return self._each("SELECT key FROM photos WHERE person IS NULL ORDER BY rank, key")

    def drawn_before(self, lot: float) -> Iterator[StoredPhoto]:
        """Usable photos that come before `lot` in the random order."""
        return self._each("SELECT key FROM photos WHERE status = 'ok' AND lot < ?", lot)

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM photos WHERE NOT replaced"))

    def owners(self) -> set[int]:
        """The keys of the people who have a usable photo."""
        sql = "SELECT person FROM photos WHERE person IS NOT NULL AND status = 'ok'"
        return {person for (person,) in self._db.run(sql)}

    def with_owners(self) -> dict[str, tuple[int, str]]:
        """The owner's key and the digest of each person's photo, by its file's name."""
        sql = "SELECT file, person, digest FROM photos WHERE person IS NOT NULL AND NOT replaced"
        return {file: (person, digest) for file, person, digest in self._db.run(sql)}

    def thumbnail(self, photo: StoredPhoto) -> bytes | None:
        jpeg: bytes | None = self._db.value(
            "SELECT jpeg FROM thumbnails WHERE digest = ?", photo.digest
        )
        return jpeg

    def earlier_result(self, digest: str, model: str) -> Result | None:
        """What this model said of this content, if its preview is still there too."""
        result = self._db.value(
            "SELECT result FROM photos WHERE digest = ? AND model = ?", digest, model
        )
        preview = photo_path(self._db.folder, PREVIEWS, digest)
        if result and preview.is_file() and preview.stat().st_size:  # A power cut can empty it.
            return Result.model_validate_json(result)
        return None

    def received(self, person: int, listed_as: str) -> bool:
        """Whether an earlier batch brought the photo that a sheet lists under this name."""
        sql = "SELECT 1 FROM photos WHERE person = ? AND listed_as = ? AND status != 'missing'"
        return bool(self._db.run(sql, person, listed_as))

    def _each(self, keys: str, *parameters: float) -> Iterator[StoredPhoto]:
        for (key,) in self._db.run(keys, *parameters):
            yield from load_photos(self._db, "key = ?", key)

    def _same_photo(
        self, photo: NewPhoto, person: int | None, view: str | None, listing: Listing
    ) -> sqlite3.Row | None:
        if person is None:
            sql = "SELECT * FROM photos WHERE digest = ? ORDER BY key LIMIT 1 OFFSET ?"
            return next(iter(self._db.run(sql, photo.digest, listing.copy)), None)
        rows = self._db.run(
            "SELECT * FROM photos WHERE digest = ?1 "
            "AND (person = ?2 OR person IS NULL OR file = ?3) "
            "ORDER BY person IS ?2 DESC, view IS ?4 DESC, file IS ?3 DESC",
            *(photo.digest, person, photo.result.file, view),
        )
        for row in rows:
            if row["person"] == person:
                if view is None or row["view"] in (view, None):
                    return row
            elif not photo.missing and (row["person"] is None or row["person"] in listing.people):
                return row
        return None

    def _write_copies(self, photo: NewPhoto) -> None:
        if photo.preview:
            self._db.write_photo(PREVIEWS, photo.digest, photo.preview)
        if photo.original:
            self._db.write_photo(ORIGINALS, photo.digest, photo.original)
        if photo.thumbnail:
            sql = "INSERT OR IGNORE INTO thumbnails VALUES (?, ?)"
            self._db.run(sql, photo.digest, photo.thumbnail)

    def _insert(self, photo: NewPhoto, listed_as: str | None) -> int:
        key: int = self._db.value(
            "INSERT INTO photos (file, status, result, model, doubt, digest, listed_as, lot) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING key",
            *(*_result_columns(photo), photo.digest, listed_as, random.random()),
        )
        return key

    def _set_result(self, key: int, photo: NewPhoto) -> None:
        self._db.run(
            "UPDATE photos SET (file, status, result, model, doubt) = (?, ?, ?, ?, ?) "
            "WHERE key = ?",
            *(*_result_columns(photo), key),
        )

    def _replace_failed(self, new: StoredPhoto, listing: Listing) -> None:
        """Retire the one failed photo, if any, that a new one stands in for.

        That is the one of the same name, or else one that is no longer listed and is not of
        another view.
        """
        if new.status == "missing":
            return
        if new.person is None:
            self._db.run(
                "DELETE FROM photos "
                "WHERE person IS NULL AND file = ? AND status = 'unreadable' AND key != ?",
                *(new.result.file, new.key),
            )
            return
        failed = self._db.run(
            "SELECT key, view, listed_as FROM photos "
            "WHERE person = ? AND key != ? AND NOT replaced AND listed_as IS NOT NULL "
            "AND NOT coalesce((SELECT json_extract(answer, '$.usable') FROM reviews "
            "WHERE reviews.key = review), status = 'ok') "
            "ORDER BY listed_as IS ? DESC, view IS NULL, key",
            *(new.person, new.key, listing.name),
        )
        for key, view, name in failed:
            dropped = listing.others is not None and name not in listing.others
            if name == listing.name or (dropped and view in (new.view, None)):
                self._db.run("UPDATE photos SET replaced = 1 WHERE key = ?", key)
                return


def _result_columns(photo: NewPhoto) -> tuple[str | None, str, str, str, float]:
    result = photo.result
    found = [result.conditions[name] for name in CONDITIONS if name in result.conditions]
    undecided = result.uncertain or any(c.present and not c.strong for c in found)
    doubt = undecided + max((0.5 - abs(c.probability - 0.5) for c in found), default=0)
    status = "missing" if photo.missing else result.status
    return result.file, status, result.model_dump_json(), photo.model, doubt
