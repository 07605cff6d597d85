"""Reports and exports, written afresh for each request. They need the full token."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Depends
from fastapi import Path as PathParameter
from fastapi.responses import FileResponse

from dentalscreen import reports
from dentalscreen.survey import EXPORTS, NotFound, Survey
from dentalscreen.web.server.station import Here

router = APIRouter(tags=["downloads"])

_WRITERS: dict[str, Callable[[Survey, Path], Any]] = {
    "people.csv": reports.write_people_csv,
    "people.xlsx": reports.write_people_xlsx,
    "photos.csv": reports.write_photos_csv,
    "report.html": reports.write_report,
    "letters.html": reports.write_letters,
    "fhir.json": reports.write_fhir,
    "labels": reports.write_labels,
}


def _workspace(station: Here) -> Iterator[Path]:
    # Under exports/, so that `erase` clears whatever a killed server leaves.
    exports = station.survey.folder / EXPORTS
    exports.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=exports, prefix="download-") as folder:
        yield Path(folder)


@router.get("/downloads/{name}", response_class=FileResponse)
def download(
    name: Annotated[str, PathParameter(json_schema_extra={"enum": [*_WRITERS]})],
    station: Here,
    workspace: Annotated[Path, Depends(_workspace)],
) -> FileResponse:
    """One file, or a ZIP where there are several: the labels, and a report of many pages."""
    if name not in _WRITERS:
        raise NotFound(f"There is no such download. Choose from {', '.join(_WRITERS)}.")
    written = workspace / "written"
    written.mkdir()
    file = written / name
    _WRITERS[name](station.survey, file)
    if file.is_dir() or len(list(written.iterdir())) > 1:
        file = Path(shutil.make_archive(str(workspace / file.stem), "zip", written))
    return FileResponse(file, filename=file.name)
