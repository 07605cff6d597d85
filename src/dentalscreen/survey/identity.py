"""Stop a batch that would make two people one, or one person two, though no details disagree."""

from collections.abc import Iterable, Iterator

from dentalscreen.photos import PhotoFile, UnreadablePhoto
from dentalscreen.survey.photos import digest_of
from dentalscreen.survey.records import Conflict, StoredPerson
from dentalscreen.survey.roster import Entry
from dentalscreen.survey.store import Survey

_LONGEST_PADDED_ID = 10


def files_of(entries: Iterable[Entry]) -> list[PhotoFile]:
    return [claim.file for entry in entries for claim in entry.claims if claim.file]


def digests(files: Iterable[PhotoFile]) -> Iterator[tuple[str, str]]:
    """The name and digest of each file that can be read, one at a time."""
    for file in files:
        try:
            yield file.name, digest_of(file.read())
        except UnreadablePhoto:
            continue


def check_same_people(survey: Survey, entries: list[Entry]) -> None:
    """Every school counts from 1, so an id with no site or name does not say who someone is.

    A batch is of the known people if it repeats one of their photos, or brings only retakes.
    """
    pairs = [
        (entry, known)
        for entry in entries
        for known in survey.people.with_id(entry.person.id)
        if not known.details.site
    ]
    doubtful = [
        entry.person.id
        for entry, known in pairs
        if any(claim.file for claim in entry.claims)
        and not (entry.person.name and known.details.name)
        and not _fills_gaps(entry, known)
    ]
    continues_a_list = any(
        claim.problem and survey.photos.received(known.key, claim.name)
        for entry, known in pairs
        for claim in entry.claims
    )
    if not doubtful or continues_a_list:
        return
    if not _repeats_a_photo([entry for entry, _ in pairs], [known for _, known in pairs]):
        raise Conflict(
            f"Ids in this batch, such as {doubtful[0]}, are already in the survey with other "
            "photos, and no site or name shows that they are the same people. Nothing was "
            "changed.\n"
            "If they are the same people, add --same-people.\n"
            "If not, screen the earlier photos again with --site FIRST --correct, and then "
            "these with --site SECOND."
        )


def check_leading_zeros(survey: Survey, entries: list[Entry]) -> None:
    """A spreadsheet that opens and saves a CSV turns `007` into `7`, who has the same photos."""
    people = survey.people
    listed = {people.find(entry.person.id, entry.person.site) for entry in entries}
    for entry in entries:
        id, site = entry.person.id, entry.person.site
        if not id.isdigit() or people.find(id, site):
            continue
        keys = (people.find(id.zfill(n + 1), site) for n in range(len(id), _LONGEST_PADDED_ID))
        for known in (people.get(key) for key in keys if key and key not in listed):
            if _repeats_a_photo([entry], [known]):
                raise Conflict(
                    f"Person {entry.person} comes with a photo of {known.details}, so the ids "
                    "seem to have lost their zeros. Nothing was changed. Format the id column "
                    "as text and put the zeros back."
                )


def _fills_gaps(entry: Entry, known: StoredPerson) -> bool:
    extra = [claim for claim in entry.claims if claim.view not in known.triage.missing_views]
    return len(extra) <= len(known.failed) or not known.triage.photos


def _repeats_a_photo(entries: list[Entry], people: list[StoredPerson]) -> bool:
    stored = {photo.digest for person in people for photo in person.photos}
    return any(digest in stored for _, digest in digests(files_of(entries)))
