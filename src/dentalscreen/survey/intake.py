"""Screen a batch of photos into a survey. Run again, it does only what is left."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from dentalscreen.errors import InputError
from dentalscreen.photos import UnreadablePhoto, find_photos, parallel_map
from dentalscreen.screening import Result, Screener
from dentalscreen.survey.database import EXPORTS, ORIGINALS, PREVIEWS
from dentalscreen.survey.identity import check_leading_zeros, check_same_people, files_of
from dentalscreen.survey.leftovers import find_misplaced, sort_spare, withdraw
from dentalscreen.survey.photos import Listing, digest_of, failed_photo, prepare_photo
from dentalscreen.survey.records import (
    Conflict,
    Erased,
    NewPhoto,
    NotFound,
    Person,
    checked_view,
    one_line,
)
from dentalscreen.survey.roster import Claim, Entry, read_roster
from dentalscreen.survey.store import Survey, check_model
from dentalscreen.survey.triage import VIEWS

AnyPath = str | os.PathLike[str]

_CONFLICTS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class _Job:
    claim: Claim
    person: int | None = None
    listing: Listing = Listing()  # noqa: RUF009  # It is frozen.


class Intake:
    """Creating one checks the input and enrols the people; iterating screens the photos.

    `people` is a sheet, a form export or `folders`. `columns` are `ROLE=HEADER`. `site` is for
    people who have none. `required_views` is `all`, `none` or views with commas. With `correct`,
    the sheet's details replace those of known people. `same_people` says that known ids with no
    site are the same people, though all their photos are new.
    """

    def __init__(
        self,
        paths: Iterable[AnyPath],
        out: AnyPath,
        screener: Screener,
        *,
        people: AnyPath | None = None,
        columns: Iterable[str] | None = None,
        site: str | None = None,
        required_views: str | None = None,
        correct: bool = False,
        same_people: bool = False,
    ) -> None:
        check_model(screener.model)
        self._screener = screener
        views = None if required_views is None else parse_views(required_views)
        roots = [Path(path) for path in paths]
        sheet = None if people is None else os.fspath(people)
        if sheet and sheet.lower().endswith(".zip") and not _lies_in(Path(sheet), roots):
            roots.append(Path(sheet))
        files = find_photos(roots, exclude=[Path(out, f) for f in (PREVIEWS, ORIGINALS, EXPORTS)])
        roster, ownerless = read_roster(
            roots, files, people=sheet, columns=columns or (), site=one_line(site or "")
        )
        if not files and not roster.entries:
            raise InputError(f"There are no photos in {', '.join(map(str, roots))}.")

        self.has_people = bool(roster.entries)
        self.notes = roster.notes
        self.without_consent = [entry.person for entry in roster.entries if not entry.consent]
        self.renamed: list[tuple[Person, Person]] = []
        """People from a phone whose id was taken, and how they are stored."""
        self.extended: set[int] = set()
        """Keys of people who had photos before, and now have more."""
        self.with_erased_id: list[Person] = []
        self.erased = self.screened = self.reused = 0

        accounted_for = {*files_of(roster.entries), *ownerless}
        self.survey = Survey(out, create=True, durable=False)
        try:
            spare = sort_spare(self.survey, [f for f in files if f not in accounted_for])
            self.unclaimed = spare.unclaimed
            self.erased += spare.erased
            with self.survey.transaction():
                by_id = [entry for entry in roster.entries if entry.consent and not entry.uid]
                check_leading_zeros(self.survey, by_id)
                if not same_people:
                    check_same_people(self.survey, by_id)
                if views is not None:
                    self.survey.require_views(views)
                enrolled = self._enrol(roster.entries, correct)
                self._jobs = self._jobs_for(enrolled)
                listed = set(files_of(entry for _, entry in enrolled))
                left_out = [file for file in files_of(roster.entries) if file not in listed]
                self.removed = find_misplaced(self.survey, left_out, correct=correct)
                self.survey.note_unclaimed(
                    unclaimed=self.unclaimed, claimed=(file.name for file in accounted_for)
                )
            withdraw(self.survey, left_out, self.removed)
        except BaseException:
            self.survey.close()
            raise
        keys = {key for key, _ in enrolled}
        self.unlisted = [photo for photo in spare.owned if photo.owner in keys]
        """Photos that the batch no longer lists for one of its people."""
        self._jobs += [_Job(Claim(file.name, file=file)) for file in ownerless]
        self.total = len(self._jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.survey.close()

    def __iter__(self) -> Iterator[Result]:
        """A result for each photo, once it is stored. A missing photo's is `unreadable`."""
        copies: Counter[str] = Counter()
        known = self.survey.photos.owners()
        for job, photo in zip(self._jobs, parallel_map(self._prepare, self._jobs), strict=True):
            listing = job.listing
            if job.person is None:
                listing = Listing(copy=copies[photo.digest])
                copies[photo.digest] += 1
            try:
                self.survey.photos.add(
                    photo, person=job.person, view=job.claim.view, listing=listing
                )
            except (Erased, NotFound):  # NotFound: erased while this batch was running.
                self.erased += 1
                continue
            if photo.preview is None:
                self.reused += photo.result.status != "unreadable"
            else:
                self.screened += 1
                if job.person in known:
                    self.extended.add(job.person)
            yield photo.result

    def _prepare(self, job: _Job) -> NewPhoto:
        claim, model = job.claim, self._screener.model.digest
        if claim.problem or claim.file is None:
            result = Result(file=claim.name, status="unreadable", reason=claim.problem)
            return failed_photo(result, model, missing=True)
        name = claim.file.name
        try:
            data = claim.file.read()
        except UnreadablePhoto as error:
            return failed_photo(Result(file=name, status="unreadable", reason=str(error)), model)
        digest = digest_of(data)
        if earlier := self.survey.photos.earlier_result(digest, model):
            return NewPhoto(digest, earlier.model_copy(update={"file": name}), model)
        return prepare_photo(self._screener, data, name=name, digest=digest)

    def _enrol(self, entries: list[Entry], correct: bool) -> list[tuple[int, Entry]]:
        keys: list[tuple[int, Entry]] = []
        conflicts = []
        for entry in entries:
            try:
                if entry.consent:
                    keys.append((self._add(entry, correct), entry))
                else:
                    self._check_not_stored(entry)
            except Erased:
                self.erased += len(entry.claims)
                self.with_erased_id.append(entry.person)
            except Conflict as error:
                conflicts.append(str(error))
        if conflicts:
            raise Conflict(_explain(conflicts))
        return keys

    def _jobs_for(self, keys: list[tuple[int, Entry]]) -> list[_Job]:
        everyone = {key for key, entry in keys if not entry.uid}
        jobs = []
        for key, entry in keys:
            names = {claim.name for claim in entry.claims}
            listing = Listing(others=names, people=everyone)
            jobs += [
                _Job(claim, key, replace(listing, name=claim.name))
                for claim in entry.claims
                # A running list names photos that an earlier day's folder has already brought.
                if not (claim.problem and self.survey.photos.received(key, claim.name))
            ]
        return jobs

    def _add(self, entry: Entry, correct: bool) -> int:
        people = self.survey.people
        if entry.uid is None:
            return people.add(entry.person, correct=correct, denied=entry.denied).key
        key = people.add_from_phone(entry.person, entry.uid).key
        if (stored := people.get(key).details).id != entry.person.id:
            self.renamed.append((entry.person, stored))
        return key

    def _check_not_stored(self, entry: Entry) -> None:
        people, person = self.survey.people, entry.person
        sites = {known.details.site.casefold() for known in people.with_id(person.id)}
        may_be_known = sites & {person.site.casefold(), ""} if person.site else sites
        if people.find_from_phone(entry.uid) if entry.uid else may_be_known:
            raise Conflict(
                f"Person {person} is in the survey, but now comes without consent. If it was "
                "withdrawn, run `dentalscreen erase` on them first."
            )


def _lies_in(path: Path, roots: list[Path]) -> bool:
    return any(path.resolve().is_relative_to(root.resolve()) for root in roots)


def parse_views(text: str) -> list[str]:
    """From `all`, `none`, or views with commas."""
    words = text.casefold().replace(",", " ").split()
    views = {"all": list(VIEWS), "none": []}.get(" ".join(words), words)
    for view in views:
        checked_view(view)
    return views


def _explain(conflicts: list[str]) -> str:
    more = len(conflicts) - _CONFLICTS_SHOWN
    return "\n".join(
        [
            *conflicts[:_CONFLICTS_SHOWN],
            *([f"And {more} more."] if more > 0 else []),
            "Nothing was changed. Give someone else another id or site. "
            "For the same person with another name, age, sex or site, add --correct.",
        ]
    )
