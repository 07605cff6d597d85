"""From rows to records, and the urgency that is kept in the rows for sorting."""

import sqlite3
from typing import Any

from dentalscreen.screening.result import Result
from dentalscreen.survey.database import Database
from dentalscreen.survey.records import Person, Review, StoredPerson, StoredPhoto
from dentalscreen.survey.triage import URGENCIES, VIEWS, triage

RANKS = {urgency: rank for rank, urgency in enumerate(URGENCIES)}


def load_photos(
    db: Database, where: str, *parameters: Any, replaced: bool = False
) -> list[StoredPhoto]:
    """`where` is a fixed SQL condition, perhaps followed by an order."""
    rows = db.run(
        "SELECT *, (SELECT answer FROM reviews WHERE reviews.key = photos.review) AS answer "
        f"FROM photos WHERE replaced = {replaced:d} AND {where}",
        *parameters,
    )
    return [_photo(db, row) for row in rows]


def load_people(db: Database, where: str, *parameters: Any) -> list[StoredPerson]:
    required = db.setting("required_views", [])
    rows = db.run(f"SELECT * FROM people WHERE {where}", *parameters)
    return [_person(db, row, required) for row in rows]


def rank_person(db: Database, key: int) -> None:
    """Call after any change to a person, their photos or their reviews."""
    for person in load_people(db, "key = ?", key):
        rank = RANKS[person.triage.urgency]
        db.run("UPDATE people SET rank = ?1 WHERE key = ?2 AND rank != ?1", rank, key)
        db.run("UPDATE photos SET rank = ?1 WHERE person = ?2 AND rank != ?1", rank, key)


def rank_photo(db: Database, photo: StoredPhoto) -> None:
    """A photo has its owner's urgency, or its own if it has no owner."""
    if photo.person is None:
        rank = RANKS[triage([photo.evidence]).urgency]
        db.run("UPDATE photos SET rank = ? WHERE key = ?", rank, photo.key)
    else:
        rank_person(db, photo.person)


def _photo(db: Database, row: sqlite3.Row) -> StoredPhoto:
    return StoredPhoto(
        key=row["key"],
        person=row["person"],
        view=row["view"],
        status=row["status"],
        result=Result.model_validate_json(row["result"]),
        model=row["model"],
        digest=row["digest"],
        added=row["added"],
        review=Review.model_validate_json(row["answer"]) if row["answer"] else None,
        review_key=row["review"],
        folder=db.folder,
        has_original=bool(row["has_original"]),
    )


def _person(db: Database, row: sqlite3.Row, required_views: list[str]) -> StoredPerson:
    details = Person.model_validate_json(row["details"])
    photos = load_photos(db, "person = ?", row["key"])
    photos.sort(key=lambda photo: ((*VIEWS, None).index(photo.view), photo.key))
    outcome = triage((photo.evidence for photo in photos), details.symptoms, required_views)
    return StoredPerson(row["key"], details, photos, outcome, row["added"])
