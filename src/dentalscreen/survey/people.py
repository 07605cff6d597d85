"""The people of a survey. Two people are never merged silently."""

import random
import sqlite3
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

from dentalscreen.survey.database import Database
from dentalscreen.survey.loading import RANKS, load_people, rank_person
from dentalscreen.survey.records import Conflict, Erased, NotFound, Person, StoredPerson
from dentalscreen.survey.triage import URGENCIES, Urgency

_MOST_URGENT_FIRST = "ORDER BY rank, site, length(id), id"  # So that 9 comes before 10.


class Arrival(NamedTuple):
    """The key of a person who was added, and whether the survey had not known them."""

    key: int
    new: bool


class People:
    """`survey.people`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self, person: Person, *, correct: bool = False, denied: Collection[str] = ()
    ) -> Arrival:
        """Add a person, or fill in a known one's blanks and add to their symptoms.

        Other details raise `Conflict`, unless `correct` says that they replace the stored ones.
        Only then are the `denied` symptoms taken back.
        """
        with self._db.writing():
            if self._db.is_erased("person", person.id, person.site.casefold()):
                raise Erased(f"Person {person} was erased from this survey. Use another id.")
            if key := self.find(person.id, person.site):
                known = self.get(key).details
                updated = known.corrected(person, denied) if correct else known.merged(person)
                self._update(key, updated)
                return Arrival(key, new=False)
            namesakes = self.with_id(person.id)
            if namesakes and not (person.site and all(p.details.site for p in namesakes)):
                if correct and person.site:
                    self._update(namesakes[0].key, namesakes[0].details.corrected(person, denied))
                    return Arrival(namesakes[0].key, new=False)
                raise Conflict(
                    f"Person {person.id} comes once with a site and once without "
                    f"({person.site or namesakes[0].details.site}), so may be one person or two. "
                    "Give both a site, in the sheet or with --site."
                )
            return self._insert(person, None)

    def add_from_phone(self, person: Person, uid: str) -> Arrival:
        """Add a phone's record, which `uid` alone identifies.

        If someone else has the id, the person is stored as `007 (2)`; `get` shows the id in use.
        """
        with self._db.writing():
            if self._db.is_erased("origin", uid):
                raise Erased(f"Person {person} was erased from this survey.")
            if key := self.find_from_phone(uid):
                edited = person.model_copy(update={"site": ""})  # A new site could be another's.
                self._update(key, self.get(key).details.corrected(edited))
                return Arrival(key, new=False)
            ids = (person.id if n == 1 else f"{person.id[:190]} ({n})" for n in count(1))
            free = next(id for id in ids if not self._taken(id, person.site))
            return self._insert(person.model_copy(update={"id": free}), uid)

    def find(self, id: str, site: str = "") -> int | None:
        key: int | None = self._db.value(
            "SELECT key FROM people WHERE id = ? AND site = ?", id, site.casefold()
        )
        return key

    def find_from_phone(self, uid: str) -> int | None:
        key: int | None = self._db.value("SELECT key FROM people WHERE origin = ?", uid)
        return key

    def with_id(self, id: str) -> list[StoredPerson]:
        """Everyone with this id, at whatever site."""
        return load_people(self._db, "id = ? ORDER BY site", id)

    def get(self, key: int) -> StoredPerson:
        for person in load_people(self._db, "key = ?", key):
            return person
        raise NotFound(f"The survey has no person number {key}.")

    def page(
        self, *, offset: int = 0, limit: int = 50, urgency: Urgency | None = None
    ) -> list[StoredPerson]:
        """Some people, most urgent first."""
        where = f"(?1 IS NULL OR rank = ?1) {_MOST_URGENT_FIRST} LIMIT ?2 OFFSET ?3"
        return load_people(self._db, where, RANKS[urgency] if urgency else None, limit, offset)

    def counts(self) -> dict[Urgency, int]:
        """How many people have each urgency."""
        rows = self._db.run("SELECT rank, count(*) FROM people GROUP BY rank")
        by_rank = {row[0]: row[1] for row in rows}
        return {urgency: by_rank.get(RANKS[urgency], 0) for urgency in URGENCIES}

    def __iter__(self) -> Iterator[StoredPerson]:
        """Everyone, most urgent first, read one at a time."""
        return self._each(self._db.run(f"SELECT key FROM people {_MOST_URGENT_FIRST}"))

    def by_site(self) -> Iterator[StoredPerson]:
        """Everyone, by site and id."""
        return self._each(self._db.run("SELECT key FROM people ORDER BY site, length(id), id"))

    def ever_added(self) -> bool:
        """False for a survey of bare photos."""
        return bool(self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'people'"))

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM people"))

    def _each(self, keys: list[sqlite3.Row]) -> Iterator[StoredPerson]:
        for (key,) in keys:
            yield from load_people(self._db, "key = ?", key)

    def _taken(self, id: str, site: str) -> bool:
        return bool(self.find(id, site)) or self._db.is_erased("person", id, site.casefold())

    def _insert(self, person: Person, origin: str | None) -> Arrival:
        key = self._db.value(
            "INSERT INTO people (id, site, origin, details, lot) VALUES (?, ?, ?, ?, ?) "
            "RETURNING key",
            *(person.id, person.site.casefold(), origin, person.model_dump_json(), random.random()),
        )
        rank_person(self._db, key)
        return Arrival(key, new=True)

    def _update(self, key: int, person: Person) -> None:
        if self._db.run(
            "UPDATE people SET details = ?1, site = ?2 WHERE key = ?3 AND details != ?1 "
            "RETURNING key",
            *(person.model_dump_json(), person.site.casefold(), key),
        ):
            rank_person(self._db, key)
