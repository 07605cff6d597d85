"""A survey is one folder: a SQLite file, previews, and full-size copies of uploads."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from dentalscreen.errors import InputError
from dentalscreen.screening import CONDITIONS, Model
from dentalscreen.survey.database import ORIGINALS, PREVIEWS, Database, photo_path
from dentalscreen.survey.loading import rank_person
from dentalscreen.survey.people import People
from dentalscreen.survey.photos import Photos
from dentalscreen.survey.records import NotFound, Person, StoredPerson, checked_view, one_line
from dentalscreen.survey.reviews import Reviews
from dentalscreen.survey.triage import VIEWS


class Survey:
    """Open a survey. Threads can share one, and several processes can write at once.

    Each call is all or nothing, and on disk when it returns. With `durable=False` a power cut,
    but nothing less, can undo the last few calls; that suits batches, which can be run again.
    """

    def __init__(
        self, folder: str | os.PathLike[str], *, create: bool = False, durable: bool = True
    ) -> None:
        self.folder = Path(folder)
        self._db = Database(self.folder, create=create, durable=durable)
        self.uid = self._db.uid
        self.people = People(self._db)
        self.photos = Photos(self._db)
        self.reviews = Reviews(self._db, self.photos)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Make several calls all or nothing together."""
        return self._db.writing()

    @property
    def required_views(self) -> list[str]:
        return list(self._db.setting("required_views", []))

    def require_views(self, views: Iterable[str]) -> None:
        """From now on, nobody is `none_seen` without a usable photo of each of these."""
        wanted = {checked_view(view) for view in views}
        with self._db.writing():
            self._db.set_setting("required_views", [view for view in VIEWS if view in wanted])
            for (key,) in self._db.run("SELECT key FROM people"):
                rank_person(self._db, key)

    @property
    def unclaimed(self) -> list[str]:
        """Photos that came with a sheet, but that no sheet has named."""
        return [file for (file,) in self._db.run("SELECT file FROM unclaimed ORDER BY file")]

    def note_unclaimed(self, *, unclaimed: Iterable[str], claimed: Iterable[str]) -> None:
        with self._db.writing():
            for file in claimed:
                self._db.run("DELETE FROM unclaimed WHERE file = ?", file)
            stored = {file for (file,) in self._db.run("SELECT file FROM photos")}
            for file in set(unclaimed) - stored:
                self._db.run("INSERT OR IGNORE INTO unclaimed VALUES (?)", file)

    def erase(self, id: str, site: str | None = None) -> Person | None:
        """Remove a person with their photos and reviews, for good.

        Gives None for someone erased earlier, after finishing what a crash may have left.
        """
        db, id = self._db, one_line(id)
        with db.writing():
            found = self._with_id(id, site)
            mark = ("id", id) if site is None else ("person", id, one_line(site).casefold())
            earlier = db.is_erased(*mark)
            # Without a site, the same command run twice must not erase a namesake.
            if len(found) > 1 or (found and earlier):
                sites = ", ".join(f"'{person.details.site}'" for person in found)
                raise InputError(f"Several people have had the id {id}. Add --site: {sites}.")
            if not found and not earlier:
                raise NotFound(
                    f"The survey has nobody with the id {id}{f' at {site}' * bool(site)}."
                )
            for person in found:
                self._delete(person)
        self.sweep()
        return found[0].details if found else None

    def remove_photo(self, name: str, id: str, site: str | None = None) -> StoredPerson:
        """Take a photo and its reviews from someone whom it does not show. Gives what is left."""
        ending = f"/{name}".casefold()
        with self._db.writing():
            photos = [photo for p in self._with_id(one_line(id), site) for photo in p.photos]
            found = [p for p in photos if f"/{p.result.file}".casefold().endswith(ending)]
            if not found or len({(p.person, p.result.file) for p in found}) > 1:
                files = ", ".join(sorted(str(photo.result.file) for photo in found or photos))
                raise NotFound(
                    f"{id} has {'several photos' if found else 'no photo'} named {name}. "
                    f"Give one of these names in full, and the site if there are several: {files}"
                )
            for photo in found:
                self._delete_photos("key = ?", photo.key)
        self.sweep()
        assert found[0].person
        return self.people.get(found[0].person)

    def _with_id(self, id: str, site: str | None) -> list[StoredPerson]:
        place = None if site is None else one_line(site).casefold()
        return [p for p in self.people.with_id(id) if place in (None, p.details.site.casefold())]

    def _delete(self, person: StoredPerson) -> None:
        db, id = self._db, person.details.id
        db.mark_erased("person", id, person.details.site.casefold())
        db.mark_erased("id", id)
        if origin := db.value("SELECT origin FROM people WHERE key = ?", person.key):
            db.mark_erased("origin", origin)
        sql = "SELECT digest FROM photos WHERE person = ? AND status IN ('ok', 'retake')"
        for (digest,) in db.run(sql, person.key):
            for owner in (id, ""):
                db.mark_erased("photo", digest, owner)
            db.run("DELETE FROM photos WHERE digest = ? AND person IS NULL", digest)
        db.run("DELETE FROM people WHERE key = ?", person.key)

    def withdraw(self, photos: Iterable[tuple[int | None, str]]) -> None:
        """Remove photos, by owner and digest, that show someone who is not to be stored."""
        if sum(self._delete_photos("person IS ? AND digest = ?", *photo) for photo in photos):
            self.sweep()

    def _delete_photos(self, where: str, *parameters: object) -> int:
        with self._db.writing():
            rows = self._db.run(f"DELETE FROM photos WHERE {where} RETURNING person", *parameters)
            for (owner,) in rows:
                rank_person(self._db, owner)
        return len(rows)

    def has_erased_anyone(self) -> bool:
        return bool(self._db.run("SELECT 1 FROM erased LIMIT 1"))

    def has_erased_photo(self, digest: str) -> bool:
        return self._db.is_erased("photo", digest, "")

    def sweep(self) -> None:
        """Delete every picture that no record refers to, and old pages in SQLite's log."""
        db = self._db
        with db.writing():
            db.run("DELETE FROM thumbnails WHERE digest NOT IN (SELECT digest FROM photos)")
            digests = [digest for (digest,) in db.run("SELECT digest FROM photos")]
            for kind in (PREVIEWS, ORIGINALS):
                kept = {photo_path(self.folder, kind, digest) for digest in digests}
                for path in set(self.folder.glob(f"{kind}/?/{'[0-9a-f]' * 32}.*")) - kept:
                    path.unlink()
        if db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise OSError(f"Another program is using {self.folder}. Close it and try again.")


def check_model(model: Model) -> None:
    """Triage needs all three conditions, and can do nothing about others."""
    if set(model.metadata.conditions) != set(CONDITIONS):
        raise InputError(
            f"A survey needs a model of {', '.join(CONDITIONS)}, but {model.path.name} looks for "
            f"{', '.join(model.metadata.conditions)}. Plain `screen`, without --out, takes it."
        )
