"""What a survey holds: people, their photos, and a dentist's reviews."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from dentalscreen.errors import InputError
from dentalscreen.screening.result import CONDITIONS, Result
from dentalscreen.survey.database import ORIGINALS, PREVIEWS, photo_path
from dentalscreen.survey.triage import SYMPTOMS, VIEWS, Evidence, Triage, failures

_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Conflict(InputError):
    """The id is known with other details, or belongs to someone else."""


class Erased(InputError):
    """The person or photo was erased from this survey, and is not taken again."""


class NotFound(InputError):
    """The survey has no such person or photo."""


def first_problem(error: ValidationError) -> str:
    """`age: Input should be ...`, without Pydantic's own framing."""
    problem = error.errors()[0]
    return ": ".join([*map(str, problem["loc"][-1:]), problem["msg"].removeprefix("Value error, ")])


def one_line(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return _NOT_TEXT.sub("", text)


def _symptoms(symptoms: tuple[str, ...]) -> tuple[str, ...]:
    if unknown := set(symptoms) - set(SYMPTOMS):
        raise ValueError(f"'{min(unknown)}' is not one of {', '.join(SYMPTOMS)}")
    return tuple(symptom for symptom in SYMPTOMS if symptom in symptoms)


def _sex(text: str) -> str:
    short = {"f": "female", "girl": "female", "m": "male", "boy": "male"}
    return short.get(text.casefold(), text.casefold())


def checked_view(view: str | None) -> str | None:
    if view is not None and view not in VIEWS:
        raise InputError(f"'{view}' is not a view. The views are {', '.join(VIEWS)}.")
    return view


Text = Annotated[str, Field(max_length=200), AfterValidator(one_line)]


class Person(BaseModel, frozen=True):
    """Someone who agreed to be screened. `site` and `id` together say who."""

    id: Text
    site: Text = ""
    name: Text = ""
    age: Annotated[float, Field(ge=0, le=125)] | None = None
    sex: Annotated[Text, AfterValidator(_sex)] = ""
    symptoms: Annotated[tuple[str, ...], AfterValidator(_symptoms)] = ()

    @model_validator(mode="after")
    def _has_an_id(self) -> Self:
        if not self.id:
            raise ValueError("the id is empty")
        return self

    def __str__(self) -> str:
        return f"{self.id} at {self.site}" if self.site else self.id

    def merged(self, later: "Person") -> "Person":
        """Fill in blanks and add symptoms. Raises `Conflict` where the details disagree."""
        known = {}
        for detail in ("name", "age", "sex"):
            old, new = getattr(self, detail), getattr(later, detail)
            if old in ("", None):
                known[detail] = new
            elif new not in ("", None) and str(old).casefold() != str(new).casefold():
                old, new = (f"{v:g}" if detail == "age" else f"'{v}'" for v in (old, new))
                raise Conflict(f"Person {self} has the {detail} {old}, but now comes with {new}.")
        return self.model_copy(
            update={**known, "symptoms": _symptoms(self.symptoms + later.symptoms)}
        )

    def corrected(self, later: "Person", denied: Collection[str] = ()) -> "Person":
        """Take the details that `later` gives. A symptom goes only if it is `denied` outright."""
        given = {k: v for k, v in later if k in ("name", "age", "sex") and v not in ("", None)}
        kept = tuple(symptom for symptom in self.symptoms if symptom not in denied)
        site = self.site or later.site
        return self.model_copy(
            update={**given, "site": site, "symptoms": _symptoms(kept + later.symptoms)}
        )


class Review(BaseModel, frozen=True):
    """A dentist's answer on one photo: all three conditions, or that it cannot be judged."""

    usable: bool = True
    conditions: dict[str, bool] = {}
    reviewer: Text = ""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if set(self.conditions) != set(CONDITIONS if self.usable else ()):
            raise ValueError(
                f"give an answer for each of {', '.join(CONDITIONS)}, "
                "or none for a photo that is not usable"
            )
        return self


@dataclass(frozen=True)
class NewPhoto:
    """A photo on its way into the survey. `prepare_photo` makes one."""

    digest: str
    """Names the content, so that the same photo is never stored twice."""
    result: Result
    model: str
    missing: bool = False
    preview: bytes | None = field(default=None, repr=False)
    thumbnail: bytes | None = field(default=None, repr=False)
    original: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class StoredPhoto:
    """A photo with the model's answer and, beside it, the dentist's."""

    key: int
    person: int | None
    """The owner's key."""
    view: str | None
    status: Literal["ok", "retake", "unreadable", "missing"]
    result: Result
    model: str
    digest: str
    added: str
    review: Review | None
    review_key: int | None
    folder: Path
    has_original: bool

    @property
    def has_picture(self) -> bool:
        return self.status in ("ok", "retake")

    @property
    def preview(self) -> Path | None:
        return photo_path(self.folder, PREVIEWS, self.digest) if self.has_picture else None

    @property
    def original(self) -> Path | None:
        """A full-size copy without metadata. Only uploads have one."""
        return photo_path(self.folder, ORIGINALS, self.digest) if self.has_original else None

    @cached_property
    def model_evidence(self) -> Evidence:
        if self.status == "missing":
            return Evidence("missing", self.view)
        return Evidence.of(self.result, self.view)

    @property
    def evidence(self) -> Evidence:
        """What counts in triage and reports: a review outranks the model."""
        if self.review is None:
            return self.model_evidence
        seen = [name for name in CONDITIONS if self.review.conditions.get(name)]
        status = "ok" if self.review.usable else "retake"
        return Evidence(status, self.view, present=seen, strong=seen)


@dataclass(frozen=True)
class StoredPerson:
    """A person with their photos and the urgency that follows from them."""

    key: int
    details: Person
    photos: list[StoredPhoto]
    triage: Triage
    added: str

    @property
    def updated(self) -> str:
        """When the latest photo arrived, in UTC."""
        return max((photo.added for photo in self.photos), default=self.added)

    @property
    def failed(self) -> list[StoredPhoto]:
        """Photos that are still to be taken again."""
        unsettled = failures([photo.evidence for photo in self.photos])
        return [photo for photo in self.photos if photo.evidence in unsettled]

    @property
    def reviewed(self) -> int:
        """How many of the photos that the urgency rests on a dentist has reviewed."""
        return sum(bool(photo.review and photo.review.usable) for photo in self.photos)
