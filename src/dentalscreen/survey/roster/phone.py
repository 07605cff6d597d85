"""People from the phone app's export: a ZIP of photos with a JSON list of whom they show."""

import json
import zipfile
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, StrictBool, ValidationError

from dentalscreen.errors import InputError
from dentalscreen.photos import PhotoFile
from dentalscreen.photos.finding import printable
from dentalscreen.sheets import MAX_BYTES
from dentalscreen.survey.records import Person, checked_view, first_problem
from dentalscreen.survey.roster.entries import Claim, Entry
from dentalscreen.survey.roster.forms import ARCHIVE_ERRORS
from dentalscreen.survey.roster.matching import MISSING

MANIFEST = "dentalscreen-phone.json"
FORMAT_VERSION = 1


class _Photo(BaseModel, frozen=True):
    file: str
    view: Annotated[str | None, BeforeValidator(checked_view)] = None


class _Record(Person, frozen=True):
    uid: Annotated[str, Field(min_length=1)]
    consent: StrictBool
    photos: tuple[_Photo, ...] = ()


class _Manifest(BaseModel, frozen=True):
    people: list[_Record]


def from_phone(path: Path, files: dict[str, PhotoFile], site: str) -> list[Entry] | None:
    """None unless `path` is such a ZIP, or the folder it was unpacked to. `files` are by name."""
    root = path if path.is_dir() else zipfile.Path(path)
    if not (root / MANIFEST).is_file():
        return None
    try:
        with (root / MANIFEST).open("rb") as file:
            fields = json.loads(file.read(MAX_BYTES))
        later = fields["format_version"] > FORMAT_VERSION
        records = [] if later else _Manifest.model_validate(fields).people
    except (ValueError, KeyError, TypeError, *ARCHIVE_ERRORS) as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else error
        raise InputError(f"{MANIFEST} in {path} is damaged ({problem}). Export again.") from None
    if later:
        raise InputError(f"{path} comes from a later phone app. Install a later dentalscreen.")

    def claim(photo: _Photo) -> Claim:
        found = files.get(printable((path / photo.file).as_posix()))
        return Claim(photo.file, photo.view, found, None if found else MISSING)

    return [
        Entry(
            Person.model_validate(record.model_dump() | {"site": record.site or site}),
            [claim(photo) for photo in record.photos],
            record.consent,
            record.uid,
        )
        for record in records
    ]
