"""The files of a batch that are not screened, and what the survey may already hold of them."""

from dataclasses import dataclass, field

from dentalscreen.photos import PhotoFile
from dentalscreen.survey.identity import digests, files_of
from dentalscreen.survey.roster import Entry
from dentalscreen.survey.store import Survey


@dataclass
class Spare:
    """Files that a batch lists for nobody."""

    unclaimed: list[str] = field(default_factory=list)
    counted: dict[str, int] = field(default_factory=dict)
    """Those that an earlier batch gave to someone, with that person's key."""
    erased: int = 0
    """Not named, because even a file's name can say who it was."""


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


def withdraw_left_out(
    survey: Survey, entries: list[Entry], enrolled: list[tuple[int, Entry]]
) -> None:
    """Remove stored photos that the batch gives to someone without consent, or erased.

    They were screened with no owner or, by mistake, for one of the `enrolled`.
    """
    listed = set(files_of(entry for _, entry in enrolled))
    files = [file for file in files_of(entries) if file not in listed]
    if not files:
        return
    if any(survey.photos.without_owner()):
        survey.withdraw((None, digest) for _, digest in digests(files))
    stored, keys = survey.photos.with_owners(), {key for key, _ in enrolled}
    owned = ((stored[name][0], digest) for name, digest in digests(_among(files, stored)))
    survey.withdraw((key, digest) for key, digest in owned if key in keys)


def _among(files: list[PhotoFile], stored: dict[str, tuple[int, str]]) -> list[PhotoFile]:
    return [file for file in files if file.name in stored]
