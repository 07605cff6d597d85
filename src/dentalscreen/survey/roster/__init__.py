"""Work out whom each photo shows: from a sheet, a form export, folders or a phone's ZIP."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from dentalscreen.errors import InputError
from dentalscreen.photos import PhotoFile
from dentalscreen.survey.roster.columns import parse_column_options
from dentalscreen.survey.roster.entries import Claim, Entry, Roster
from dentalscreen.survey.roster.folders import from_folders
from dentalscreen.survey.roster.forms import ARCHIVE_ERRORS, odk_export
from dentalscreen.survey.roster.phone import MANIFEST, from_phone
from dentalscreen.survey.roster.sheet import from_sheet

__all__ = ["Claim", "Entry", "Roster", "read_roster"]

FOLDERS = "folders"
_HAS_PASSWORD = 0x1


def read_roster(
    paths: list[Path],
    files: list[PhotoFile],
    *,
    people: str | None,
    columns: Iterable[str],
    site: str,
) -> tuple[Roster, list[PhotoFile]]:
    """The people, and the photos outside any list of people, which belong to nobody.

    A phone's ZIP and ODK's are read unasked, because they say who gave consent.
    """
    named = parse_column_options(columns)
    by_name = {file.name: file for file in files}
    roster, exports = Roster(), []
    for place, inside in _containers(paths, files).items():
        if (entries := from_phone(place, by_name, site)) is not None:
            roster.entries += entries
            exports += inside
        elif people is None and (form := odk_export(place)):
            _extend(roster, from_sheet(form, inside, named, site))
            exports += inside

    taken = {*exports, *(claim.file for entry in roster.entries for claim in entry.claims)}
    rest = [file for file in files if file not in taken]
    if people is None:
        if (named or site) and not roster.entries:
            raise InputError("--column and --site describe people, so they need --people.")
        return roster, rest
    if people == FOLDERS:
        _extend(roster, from_folders(rest, site))
    else:
        _extend(roster, from_sheet(Path(people), rest, named, site))
    return roster, []


def _opens(archive: str) -> bool:
    """One that does not is reported among the photos, as unreadable."""
    try:
        with zipfile.ZipFile(archive) as opened:
            return not any(entry.flag_bits & _HAS_PASSWORD for entry in opened.infolist())
    except (*ARCHIVE_ERRORS, ValueError):
        return False


def _extend(roster: Roster, more: Roster) -> None:
    roster.entries += more.entries
    roster.notes += more.notes


def _containers(paths: list[Path], files: list[PhotoFile]) -> dict[Path, list[PhotoFile]]:
    """Each archive and unpacked export, with the photos in it."""
    places: dict[str, list[PhotoFile]] = {path.as_posix(): [] for path in paths}
    for file in files:
        if "." in places and file.name == file.relative:
            places["."].append(file)
        folder = file.name
        while folder := folder.rpartition("/")[0]:
            places.setdefault(folder, []).append(file)
    return {
        Path(name): inside
        for name, inside in places.items()
        if Path(name, MANIFEST).is_file()
        or f"{name}/media".removeprefix("./") in places
        or (name.lower().endswith(".zip") and _opens(name))
    }
