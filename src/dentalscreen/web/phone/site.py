"""Put the phone app's files together."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dentalscreen.errors import InputError
from dentalscreen.screening import Model, Screener
from dentalscreen.survey import check_model
from dentalscreen.web.icon import BACKGROUND, icon
from dentalscreen.web.pages import STATIC, render, templates
from dentalscreen.web.phone.libraries import fetch_libraries, subresource_integrity

_WORKER = "service-worker.js"
_ICON_SIDES = (192, 512)
_MODEL_FILES = ("photo-check.onnx", "model.onnx")


def build_site(folder: Path, screener: Screener, *, required_views: Sequence[str] = ()) -> int:
    """Write the app into a new or empty folder, or over an earlier build. Returns its bytes."""
    check_model(screener.model)
    _check_is_ours(folder)
    models = dict(zip(_MODEL_FILES, (screener.photo_check, screener.model), strict=True))
    if screener.photo_check is screener.model:
        del models[_MODEL_FILES[0]]
    page = render(
        "capture",
        "phone",
        models=[_described(file, model) for file, model in models.items()],
        requiredViews=required_views,
    )
    files = {
        "index.html": page.encode(),
        "manifest.json": json.dumps(_manifest(), indent=2).encode(),
        **{f"icon-{side}.png": icon(side) for side in _ICON_SIDES},
        **{file: model.path.read_bytes() for file, model in models.items()},
        **_scripts_and_styles(),
        **fetch_libraries(),
    }
    # First, so that a build that was cut short is still known as ours.
    files = {_WORKER: _service_worker(files), **files}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name in set(_MODEL_FILES) - set(models):
        (folder / name).unlink(missing_ok=True)
    return sum(map(len, files.values()))


def _check_is_ours(folder: Path) -> None:
    worker = folder / _WORKER
    if worker.is_file() and b"dentalscreen" in worker.read_bytes():
        return
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(
            f"{folder} holds other files, which would be published with the app. "
            "Give a new or empty folder, or one that build-app wrote."
        )


def _described(file: str, model: Model) -> dict[str, Any]:
    fields = model.metadata.model_dump(include={"classes", "conditions", "input_size"})
    return {"file": file, "advice": list(model.metadata.retake_advice.values()), **fields}


def _scripts_and_styles() -> dict[str, bytes]:
    return {
        f"static/{part}/{path.name}": path.read_bytes()
        for part in ("shared", "phone")
        for path in sorted((STATIC / part).iterdir())
    }


def _manifest() -> dict[str, Any]:
    return {
        "name": "dentalscreen",
        "description": "Screen photos of teeth, offline",
        "start_url": "./",
        "display": "standalone",
        "theme_color": BACKGROUND,
        "background_color": "#ffffff",
        "icons": [
            {"src": f"icon-{side}.png", "sizes": f"{side}x{side}", "purpose": "any maskable"}
            for side in _ICON_SIDES
        ],
    }


def _service_worker(files: dict[str, bytes]) -> bytes:
    hashes = {name: subresource_integrity(content) for name, content in files.items()}
    version = subresource_integrity(json.dumps(hashes).encode())[-22:-2]
    # Many hosts redirect index.html to its folder, and some add lines to HTML as they serve it.
    del hashes["index.html"]
    worker = templates.get_template(_WORKER).render(files={"./": "", **hashes}, version=version)
    return worker.encode()
