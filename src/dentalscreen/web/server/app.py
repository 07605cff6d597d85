"""The station's routes, pages and answers to failure, put together."""

from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from dentalscreen.errors import InputError
from dentalscreen.screening import NOT_A_DIAGNOSIS, Screener
from dentalscreen.survey import MIN_SAMPLE, Conflict, Erased, NotFound, Survey, check_model
from dentalscreen.web.icon import icon
from dentalscreen.web.pages import STATIC, render
from dentalscreen.web.server import capture_routes, download_routes, review_routes
from dentalscreen.web.server.access import HEALTH_PATH, Gate, Tokens, require_full_token
from dentalscreen.web.server.station import Here, Station

_MAX_JSON_BYTES = 100_000
_STATUSES = {
    NotFound: 404,
    Conflict: 409,
    Erased: 410,
    InputError: 422,
    UnicodeError: 422,
    OSError: 503,
}

_open = APIRouter()


def create_app(survey: Survey, screener: Screener, tokens: Tokens) -> ASGIApp:
    check_model(screener.model)
    app = FastAPIOffline(
        title="dentalscreen",
        version=version("dentalscreen"),
        description=f"Screens photos of teeth. {NOT_A_DIAGNOSIS}",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # The default is a public website.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        max_body_size=_MAX_JSON_BYTES,
        form_limits={"max_files": 1, "max_fields": 10, "max_part_size": _MAX_JSON_BYTES},
    )
    app.state.station = Station(survey, screener)

    # `Gate` checks the token. This only describes it to OpenAPI.
    bearer = Depends(HTTPBearer(auto_error=False))
    app.include_router(capture_routes.router, prefix="/api", dependencies=[bearer])
    for router in (review_routes.router, download_routes.router):
        app.include_router(
            router, prefix="/api", dependencies=[bearer, Depends(require_full_token)]
        )
    app.include_router(_open)
    app.mount("/static", StaticFiles(directory=STATIC))

    for kind in (*_STATUSES, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    # Around the app, or its own size limit would answer a photo without a token with 413.
    return Gate(app, tokens)


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return JSONResponse({"detail": " ".join(map(_in_words, error.errors()))}, 422)
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return JSONResponse({"detail": str(error)}, status)


def _in_words(problem: dict[str, Any]) -> str:
    place, *path = problem["loc"]
    field = ".".join(part for part in path if isinstance(part, str)) or place
    cause = problem["msg"].removeprefix("Value error, ")
    # Pydantic's words for the two commonest slips name Python types, not the remedy.
    if field == "photo":
        cause = "send it as a file in a multipart form, as with curl -F photo=@FILE"
    elif problem["type"] == "model_attributes_type":
        cause = "send a JSON object, with 'Content-Type: application/json'"
    return f"{field}: {cause}."


@_open.get(HEALTH_PATH, tags=["health"])
async def health() -> dict[str, str]:
    """Answers once the model and the survey are open. It needs no token."""
    return {"status": "ok"}


@_open.get("/", include_in_schema=False)
def capture_page(station: Here) -> HTMLResponse:
    return HTMLResponse(render("capture", "station", requiredViews=station.survey.required_views))


@_open.get("/review", include_in_schema=False)
def review_page() -> HTMLResponse:
    return HTMLResponse(render("review", "station"))


@_open.get("/summary", include_in_schema=False)
def summary_page() -> HTMLResponse:
    return HTMLResponse(render("summary", "station", minSample=MIN_SAMPLE))


@_open.get("/icon-192.png", include_in_schema=False)
def page_icon() -> Response:
    return Response(icon(192), media_type="image/png")
