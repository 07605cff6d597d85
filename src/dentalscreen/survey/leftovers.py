"""The files of a batch that are not screened, and what the survey may already hold of them."""

from dataclasses import dataclass, field

from dentalscreen.photos import PhotoFile
from dentalscreen.survey.identity import digests
from dentalscreen.survey.records import Conflict
from dentalscreen.survey.store import Survey


@dataclass
class Spare:
    """Files that a batch lists for nobody."""

    unclaimed: list[str] = field(default_factory=list)
    counted: dict[str, int] = field(default_factory=dict)
    """Those that an earlier batch gave to someone, with that person's key."""
    erased: int = 0
    """Not named, because even a file's name can say who it was."""


@dataclass(frozen=True)
class Misplaced:
    name: str
    owner: int
    digest: str


def sort_spare(survey: Survey, files: list[PhotoFile]) -> Spare:
    stored = survey.photos.with_owners() if files else {}
    digest_by_name = dict(digests(files if survey.has_erased() else _among(files, stored)))
    spare = Spare()
    for name in (file.name for file in files):
        digest = digest_by_name.get(name)
        if name in stored and stored[name][1] == digest:
            spare.counted[name] = stored[name][0]
        elif digest and survey.has_erased(digest):
            spare.erased += 1
        else:
            spare.unclaimed.append(name)
    return spare


def find_misplaced(survey: Survey, left_out: list[PhotoFile], *, correct: bool) -> list[Misplaced]:
    """Someone's stored photos that the batch gives to a person without consent, or erased.

    That may be a typing error, and the photo may be all that refers its owner.
    """
    stored = survey.photos.with_owners() if left_out else {}
    found = [
        Misplaced(name, *stored[name])
        for name, digest in digests(_among(left_out, stored))
        if stored[name][1] == digest
    ]
    if found and not correct:
        photos = ", ".join(f"{p.name} for {survey.people.get(p.owner).details}" for p in found)
        raise Conflict(
            f"These photos are stored, but now listed for someone without consent or erased: "
            f"{photos}. Nothing was changed. Check the rows. If they are right, add --correct to "
            "remove the photos."
        )
    return found


def withdraw(survey: Survey, left_out: list[PhotoFile], misplaced: list[Misplaced]) -> None:
    """Remove the misplaced photos, and those that were screened before they had an owner."""
    if left_out and any(survey.photos.without_owner()):
        survey.withdraw((None, digest) for _, digest in digests(left_out))
    survey.withdraw((photo.owner, photo.digest) for photo in misplaced)


def _among(files: list[PhotoFile], stored: dict[str, tuple[int, str]]) -> list[PhotoFile]:
    return [file for file in files if file.name in stored]
