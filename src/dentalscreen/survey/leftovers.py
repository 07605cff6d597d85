"""The files of a batch that are not screened, and what the survey may already hold of them."""

from dataclasses import dataclass

from dentalscreen.photos import PhotoFile
from dentalscreen.survey.identity import digests
from dentalscreen.survey.records import Conflict
from dentalscreen.survey.store import Survey


@dataclass(frozen=True)
class Owned:
    """A file that the survey holds for someone, under this name and with this content."""

    name: str
    owner: int
    digest: str


@dataclass(frozen=True)
class Spare:
    """Files that a batch lists for nobody."""

    unclaimed: list[str]
    owned: list[Owned]
    erased: int
    """Not named, because even a file's name can say who it was."""


def sort_spare(survey: Survey, files: list[PhotoFile]) -> Spare:
    owned = _owned(survey, files)
    names = {photo.name for photo in owned}
    rest = [file for file in files if file.name not in names]
    suspects = digests(rest) if survey.has_erased_anyone() else ()
    erased = {name for name, digest in suspects if survey.has_erased_photo(digest)}
    return Spare([file.name for file in rest if file.name not in erased], owned, len(erased))


def find_misplaced(survey: Survey, left_out: list[PhotoFile], *, correct: bool) -> list[Owned]:
    """Someone's stored photos that the batch gives to a person without consent, or erased.

    That may be a typing error, and the photo may be all that refers its owner.
    """
    found = _owned(survey, left_out)
    if found and not correct:
        photos = ", ".join(f"{p.name} for {survey.people.get(p.owner).details}" for p in found)
        raise Conflict(
            f"These photos are stored, but now listed for someone without consent or erased: "
            f"{photos}. Nothing was changed. Check the rows. If they are right, add --correct to "
            "remove the photos."
        )
    return found


def withdraw(survey: Survey, left_out: list[PhotoFile], misplaced: list[Owned]) -> None:
    """Remove the misplaced photos, and those that were screened before they had an owner."""
    if left_out and any(survey.photos.without_owner()):
        survey.withdraw((None, digest) for _, digest in digests(left_out))
    survey.withdraw((photo.owner, photo.digest) for photo in misplaced)


def _owned(survey: Survey, files: list[PhotoFile]) -> list[Owned]:
    stored = survey.photos.with_owners() if files else {}
    same_name = digests(file for file in files if file.name in stored)
    return [Owned(name, *stored[name]) for name, digest in same_name if stored[name][1] == digest]
