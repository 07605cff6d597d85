"""A dentist's reviews, and the queues of photos that wait for one."""

import math
from collections.abc import Iterator
from typing import Literal

from dentalscreen.errors import InputError
from dentalscreen.survey.database import Database
from dentalscreen.survey.loading import load_photos, rank_photo
from dentalscreen.survey.photos import Photos
from dentalscreen.survey.records import Review, StoredPhoto

QueueOrder = Literal["priority", "random"]

_WAITING = "status = 'ok' AND review IS NULL"
_ORDERS = {"priority": "rank, doubt DESC, key", "random": "lot, key"}


class Reviews:
    """`survey.reviews`. Every review of a photo is kept, and the latest counts."""

    def __init__(self, db: Database, photos: Photos) -> None:
        self._db = db
        self._photos = photos

    def add(self, photo: int, review: Review) -> StoredPhoto:
        """Record a review. Sending the same one again changes nothing."""
        with self._db.writing():
            stored = self._photos.get(photo)
            if stored.preview is None:
                raise InputError(f"Photo {photo} is {stored.status}, so it cannot be reviewed.")
            if stored.review != review:
                sql = "INSERT INTO reviews (photo, answer) VALUES (?, ?)"
                self._db.run(sql, photo, review.model_dump_json())
            return self._use_latest(photo)

    def undo(self, photo: int, review_key: int | None = None) -> StoredPhoto:
        """Take back the latest review. With its `review_key`, a repeated call does no more."""
        with self._db.writing():
            key = review_key or self._photos.get(photo).review_key
            self._db.run("DELETE FROM reviews WHERE key = ? AND photo = ?", key, photo)
            return self._use_latest(photo)

    def queue(
        self, order: QueueOrder = "priority", *, offset: int = 0, limit: int = 50
    ) -> list[StoredPhoto]:
        """Usable photos with no review.

        `priority` puts the most urgent people first, and among them the most uncertain photos.
        `random` goes person by person, in an order drawn by lot that ignores all results.
        """
        where = f"{_WAITING} ORDER BY {_ORDERS[order]} LIMIT ? OFFSET ?"
        return load_photos(self._db, where, limit, offset)

    def waiting(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM photos WHERE {_WAITING}"))

    def done(self) -> int:
        sql = "SELECT count(*) FROM photos WHERE review IS NOT NULL AND NOT replaced"
        return int(self._db.value(sql))

    def random_sample(self) -> Iterator[StoredPhoto]:
        """The photos of everyone in the random order, up to the first person not fully reviewed.

        Reviews further down were chosen by urgency or by hand, and would bias any estimate.
        """
        end = self._db.value(f"SELECT min(lot) FROM photos WHERE {_WAITING}")
        return self._photos.drawn_before(math.inf if end is None else end)

    def _use_latest(self, photo: int) -> StoredPhoto:
        self._db.run(
            "UPDATE photos SET review = (SELECT max(key) FROM reviews WHERE photo = ?1) "
            "WHERE key = ?1",
            photo,
        )
        stored = self._photos.get(photo)
        rank_photo(self._db, stored)
        return stored
