"""People from folders: `007/front.jpg`, or `North School/007/front.jpg`."""

from collections import defaultdict
from pathlib import PurePosixPath

from pydantic import ValidationError

from dentalscreen.errors import InputError
from dentalscreen.photos import PhotoFile
from dentalscreen.survey.records import Person, first_problem
from dentalscreen.survey.roster.columns import view_in
from dentalscreen.survey.roster.entries import Claim, Entry, Roster
from dentalscreen.survey.triage import VIEWS


def from_folders(files: list[PhotoFile], site: str) -> Roster:
    roster = Roster()
    for (id, above), claims in _group(files).items():
        try:
            roster.entries.append(Entry(Person(id=id, site=above or site), claims))
        except ValidationError as error:
            raise InputError(f"The folder '{id}' is no id: {first_problem(error)}.") from None
    if not roster.entries:
        raise InputError(
            "--people folders needs a folder that holds a folder for each person, "
            "but these photos are not in such folders."
        )
    if sites := sorted({entry.person.site for entry in roster.entries} - {site}):
        roster.notes.append(f"Folders of folders were taken as sites: {', '.join(sites)}.")
    return roster


def claims_by_folder(files: list[PhotoFile]) -> dict[tuple[str, str], list[Claim]]:
    """By id and case-folded site."""
    return {(id, site.casefold()): claims for (id, site), claims in _group(files).items()}


def _group(files: list[PhotoFile]) -> dict[tuple[str, str], list[Claim]]:
    groups = defaultdict(list)
    roots: dict[tuple[str, str], str] = {}
    paths = {file: _parts(file) for file in files}
    with_photos = {_without_view(parts[:-1]) for parts in paths.values()}
    for file, parts in paths.items():
        # The outermost folder with photos of its own is the person's, subfolders and all.
        depth = next((n for n in range(1, len(parts)) if parts[:n] in with_photos), None)
        if depth:
            name = "/".join(parts[depth:])
            site = "/".join(parts[: depth - 1])
            person = parts[depth - 1], site
            if roots.setdefault(person, _root(file)) != _root(file):
                raise InputError(
                    f"There is a folder {person[0]} in both {roots[person]} and {_root(file)}. "
                    "Screen them one at a time, each with its own --site if the people differ."
                )
            groups[person].append(Claim(name, view_in(name), file))
    return groups


def _root(file: PhotoFile) -> str:
    """The folder or archive that the user gave."""
    return file.name.removesuffix(file.relative) or "."


def _without_view(folders: tuple[str, ...]) -> tuple[str, ...]:
    return folders[:-1] if len(folders) > 1 and folders[-1].casefold() in VIEWS else folders


def _parts(file: PhotoFile) -> tuple[str, ...]:
    """An archive counts as a folder, and so does `day.zip` together with the `day/` inside it."""
    root = PurePosixPath(_root(file)).name
    parts, archive = [], root[:-4] if root.lower().endswith(".zip") else None
    for part in PurePosixPath(file.relative).parts:
        is_archive = part.lower().endswith(".zip")
        if part != archive:
            parts.append(part[:-4] if is_archive else part)
        archive = part[:-4] if is_archive else None
    return tuple(parts)
