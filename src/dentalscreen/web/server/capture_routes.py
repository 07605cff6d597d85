"""The routes that the token in the QR code may call. None shows stored details or findings."""

import base64
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response, UploadFile
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from dentalscreen.photos import encode_preview
from dentalscreen.screening import Result
from dentalscreen.survey import Conflict, Person, prepare_photo
from dentalscreen.survey.records import checked_view
from dentalscreen.web.server.access import MAX_UPLOAD_BYTES, MAX_UPLOAD_MB, Role
from dentalscreen.web.server.station import Here, Key

router = APIRouter(tags=["capture"])

_UPLOAD: dict[str, Any] = {
    "max_body_size": MAX_UPLOAD_BYTES,
    "response_model_exclude_unset": True,
    "responses": {
        413: {"description": f"The request is over {MAX_UPLOAD_MB} MB."},
        422: {"description": "The photo is missing or `unreadable`; `detail` says why."},
    },
}
Preview = Annotated[bool, Query(description="Add `preview` to the answer.")]


class Session(BaseModel):
    role: Role


class NewPerson(Person, frozen=True, extra="forbid"):
    """Someone to be screened. `site` and `id` together say who."""

    consent: Literal[True] = Field(description="Nobody is stored without it.")


class Admission(BaseModel):
    key: int
    known: bool
    has_photos: bool


class Answer(Result, frozen=True):
    """The result format of `dentalscreen screen --json`."""

    key: int | None = Field(None, description="The photo's key, if it was stored.")
    preview: str | None = Field(None, description="A small upright JPEG as a data URL, if asked.")


@router.get("/session")
async def session(request: Request) -> Session:
    """What the token may do."""
    return Session(role=request.scope["role"])


@router.post("/screen", response_model=Answer, **_UPLOAD)
async def screen(photo: UploadFile, station: Here, preview: Preview = False) -> Answer | Response:
    """Screen one photo. Nothing is stored."""

    def work() -> Answer | Response:
        result, decoded = station.screener.screen_and_keep(photo.file.read(), name=photo.filename)
        if decoded is None:
            return _unreadable(result)
        return _answer(result, encode_preview(decoded) if preview else None)

    return await station.in_turn(work)


@router.post(
    "/people",
    status_code=201,
    responses={
        200: {"model": Admission, "description": "Known already. Blanks and symptoms were added."},
        409: {"description": "The id is known with other details, or `once` was given."},
        410: {"description": "The person was erased."},
    },
)
def add_person(
    person: NewPerson,
    station: Here,
    request: Request,
    response: Response,
    once: Annotated[
        str | None,
        Query(
            max_length=64,
            description="A random value that says this person is new. A known id is then "
            "refused, unless it was added with the same value since the server started.",
        ),
    ] = None,
) -> Admission:
    """Add a person. Sending the same one again changes nothing."""
    survey, details = station.survey, Person(**person.model_dump(exclude={"consent"}))
    with survey.transaction():
        known = survey.people.find(details.id, details.site)
        if once and known and station.first_comers.get(once) != known:
            raise HTTPException(409, f"The id {details} is already in the survey.")
        try:
            key, new = survey.people.add(details)
        except Conflict:
            if request.scope["role"] == "full":
                raise
            # The survey's own message quotes what it holds on the other person.
            detail = f"The id {details.id} is in the survey with another name, age, sex or site."
            raise HTTPException(409, detail) from None
        if once:
            station.first_comers[once] = key
    response.status_code = 201 if new else 200
    return Admission(key=key, known=not new, has_photos=bool(survey.people.get(key).photos))


@router.post("/people/{key}/photos", response_model=Answer, **_UPLOAD)
async def add_photo(
    key: Key,
    photo: UploadFile,
    station: Here,
    view: Annotated[str | None, Form(description="front, right, left, upper or lower")] = None,
    preview: Preview = False,
) -> Answer | Response:
    """Screen and store a photo. It is on disk before the answer, and a resend doubles nothing."""
    checked_view(view)

    def work() -> Answer | Response:
        content = photo.file.read()
        new = prepare_photo(station.screener, content, name=photo.filename, keep_original=True)
        if new.result.status == "unreadable":
            return _unreadable(new.result)
        stored = station.survey.photos.add(new, person=key, view=view)
        return _answer(new.result, new.preview if preview else None, key=stored.key)

    return await station.in_turn(work)


def _answer(result: Result, preview: bytes | None, **more: Any) -> Answer:
    if preview:
        more["preview"] = "data:image/jpeg;base64," + base64.b64encode(preview).decode()
    return Answer(**result.model_dump(), **more)


def _unreadable(result: Result) -> Response:
    return JSONResponse({**result.model_dump(), "detail": result.reason}, 422)
