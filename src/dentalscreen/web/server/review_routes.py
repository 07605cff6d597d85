"""The routes that read the survey and record reviews. They need the full token."""

from pathlib import Path
from typing import Annotated, Any, Self

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from dentalscreen.screening import Result
from dentalscreen.survey import (
    NotFound,
    Person,
    QueueOrder,
    Review,
    StoredPerson,
    StoredPhoto,
    Summary,
    Triage,
    Urgency,
    summarise,
)
from dentalscreen.web.server.station import Here, Key

router = APIRouter(tags=["review"])

Offset = Annotated[int, Query(ge=0, lt=2**63)]
Limit = Annotated[int, Query(ge=1, le=500)]
_JPEG: dict[str, Any] = {"content": {"image/jpeg": {}}}


class PhotoRecord(BaseModel):
    key: int
    person: int | None = Field(description="The owner's key.")
    view: str | None
    model: str
    result: Result = Field(description="The model's answer. A review never changes it.")
    review: Review | None
    review_key: int | None

    @classmethod
    def of(cls, photo: StoredPhoto) -> Self:
        return cls.model_validate(photo, from_attributes=True)


class PersonRecord(BaseModel):
    key: int
    details: Person
    triage: Triage
    photos: list[PhotoRecord]

    @classmethod
    def of(cls, person: StoredPerson) -> Self:
        return cls.model_validate(person, from_attributes=True)


class PeoplePage(BaseModel):
    total: int
    people: list[PersonRecord]


class QueuePage(BaseModel):
    waiting: int
    reviewed: int
    photos: list[PhotoRecord]


@router.get("/people")
def list_people(
    station: Here, urgency: Urgency | None = None, offset: Offset = 0, limit: Limit = 50
) -> PeoplePage:
    """People, most urgent first."""
    people = station.survey.people
    page = people.page(offset=offset, limit=limit, urgency=urgency)
    total = people.counts()[urgency] if urgency else people.count()
    return PeoplePage(total=total, people=[PersonRecord.of(person) for person in page])


@router.get("/people/{key}")
def get_person(key: Key, station: Here) -> PersonRecord:
    """A person with their photos and urgency."""
    return PersonRecord.of(station.survey.people.get(key))


@router.get("/photos/{key}")
def get_photo(key: Key, station: Here) -> PhotoRecord:
    """The model's answer on a photo, and the dentist's."""
    return PhotoRecord.of(station.survey.photos.get(key))


@router.get("/photos/{key}/preview", response_class=FileResponse, responses={200: _JPEG})
def get_preview(key: Key, station: Here) -> FileResponse:
    """A small copy."""
    return _picture(key, station.survey.photos.get(key).preview)


@router.get("/photos/{key}/image", response_class=FileResponse, responses={200: _JPEG})
def get_image(key: Key, station: Here) -> FileResponse:
    """The largest copy that the survey has: full size for an upload."""
    photo = station.survey.photos.get(key)
    return _picture(key, photo.original or photo.preview)


@router.get("/queue")
def queue(
    station: Here, order: QueueOrder = "priority", offset: Offset = 0, limit: Limit = 50
) -> QueuePage:
    """Usable photos with no review: most urgent and most uncertain first, or drawn by lot."""
    reviews = station.survey.reviews
    photos = [PhotoRecord.of(photo) for photo in reviews.queue(order, offset=offset, limit=limit)]
    return QueuePage(waiting=reviews.waiting(), reviewed=reviews.done(), photos=photos)


@router.put("/photos/{key}/review")
def review(key: Key, review: Review, station: Here) -> PhotoRecord:
    """Record a dentist's answer. It outranks the model's in triage and reports."""
    return PhotoRecord.of(station.survey.reviews.add(key, review))


@router.delete("/photos/{key}/review")
def undo_review(
    key: Key, station: Here, review_key: Annotated[int | None, Query(ge=1, lt=2**63)] = None
) -> PhotoRecord:
    """Undo the latest review, or the one with `review_key`. The one before it counts again."""
    return PhotoRecord.of(station.survey.reviews.undo(key, review_key))


@router.get("/summary")
def summary(station: Here) -> Summary:
    """Progress, the share flagged, and agreement and prevalence from the random sample."""
    return summarise(station.survey)


def _picture(key: int, file: Path | None) -> FileResponse:
    if file is None or not file.is_file():
        raise NotFound(f"The survey has no picture of photo {key}.")
    return FileResponse(file, media_type="image/jpeg")
