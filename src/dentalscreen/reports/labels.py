"""Reviewed photos as a data set for `train --from`. No name, id or file name goes with them."""

import shutil
import uuid
from pathlib import Path

from dentalscreen.errors import InputError
from dentalscreen.reports.tables import Cell, write_csv
from dentalscreen.screening import CONDITIONS, HEALTHY
from dentalscreen.survey import Survey

_COLUMNS = ("file", "source", "group", "label", "teeth", *CONDITIONS)
_OUR_PHOTOS = f"photos/{'[0-9a-f]' * 32}.jpg"


def write_labels(survey: Survey, folder: Path) -> int:
    """Write `labels.csv` and `photos/`, with a group a person. Returns the number of photos."""
    sheet = folder / "labels.csv"
    if sheet.exists() and not any(folder.glob(_OUR_PHOTOS)):
        raise InputError(f"{sheet} belongs to another data set. Choose a new folder.")
    namespace = uuid.UUID(survey.uid)
    rows: list[list[Cell]] = []
    for photo in survey.photos:
        source = photo.original or photo.preview
        if not (source and photo.review and photo.review.usable):
            continue
        file = f"photos/{uuid.uuid5(namespace, f'photo/{photo.key}').hex}.jpg"
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / file)
        group = uuid.uuid5(namespace, f"group/{photo.person or photo.digest}").hex
        seen = list(photo.evidence.present) or [HEALTHY]
        # A review names no main condition, so a photo with several has no single class.
        label = seen[0] if len(seen) == 1 else None
        rows.append([file, "survey", group, label, 1, *(int(c in seen) for c in CONDITIONS)])
    if not rows:
        raise InputError("No photo has a dentist's review yet. Review with `dentalscreen serve`.")
    write_csv(sheet, _COLUMNS, rows)
    for stale in set(folder.glob(_OUR_PHOTOS)) - {folder / str(row[0]) for row in rows}:
        stale.unlink()
    return len(rows)
