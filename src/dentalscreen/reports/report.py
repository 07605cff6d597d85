"""report.html: the referral list, the figures, and each photo with its findings outlined."""

import os
from base64 import b64encode
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from urllib.parse import quote

from dentalscreen.reports.templating import render
from dentalscreen.screening import CONDITIONS, NOT_A_DIAGNOSIS, NOT_CHECKED, describe
from dentalscreen.survey import (
    MIN_SAMPLE,
    URGENCIES,
    Person,
    StoredPhoto,
    Survey,
    Triage,
    summarise,
)

PHOTOS_PER_PAGE = 1500
"""A school's day fits in one file. More would make a browser on an old laptop crawl."""


@dataclass(frozen=True, slots=True)
class _Line:
    """A person in the lists. Their photos are read again only when their page is written."""

    key: int
    details: Person
    triage: Triage
    reviewed: int
    failed: list[tuple[str | None, str | None, str]]
    """The view, file and advice of each photo that must be taken again."""
    page: int


@dataclass
class _Page:
    people: list[int] = field(default_factory=list)
    photos: list[int] = field(default_factory=list)
    """Those with no owner."""
    load: int = 0


def write_report(survey: Survey, target: Path) -> None:
    """Each file is self-contained. Photos beyond the first page go in `<name>-pages/`."""
    pages = [_Page()]

    def page_for(photos: int) -> _Page:
        if pages[-1].load and pages[-1].load + photos > PHOTOS_PER_PAGE:
            pages.append(_Page())
        pages[-1].load += photos
        return pages[-1]

    lines, models, kinds = [], set(), Counter[str]()
    for person in survey.people:
        page_for(max(1, len(person.photos))).people.append(person.key)
        failed = [(photo.view, photo.result.file, caption(photo)) for photo in person.failed]
        lines.append(
            _Line(person.key, person.details, person.triage, person.reviewed, failed, len(pages))
        )
        models |= {photo.model for photo in person.photos}
    for photo in survey.photos.without_owner():
        page_for(1).photos.append(photo.key)
        kinds.update(_kinds(photo))
        models.add(photo.model)

    folder = target.with_name(f"{target.stem}-pages")
    paths = [target, *(folder / f"{number}.html" for number in range(2, len(pages) + 1))]
    front = {"lines": lines, "kinds": kinds, "summary": summarise(survey)}
    # The front page comes last, so that it never links to a page that is not there yet.
    for number, (page, path) in reversed(list(enumerate(zip(pages, paths, strict=True), 1))):
        render(
            "report.html" if number == 1 else "page.html",
            path,
            survey=survey,
            title=survey.folder.resolve().name,
            today=date.today().isoformat(),
            number=number,
            links=["" if other == path else _link(other, path) for other in paths],
            people=map(survey.people.get, page.people),
            loose=map(survey.photos.get, page.photos),
            has_loose=bool(page.photos),
            models=sorted(models),
            picture=lambda photo: b64encode(survey.photos.thumbnail(photo) or b"").decode(),
            caption=caption,
            levels=URGENCIES,
            conditions=CONDITIONS,
            min_sample=MIN_SAMPLE,
            not_a_diagnosis=NOT_A_DIAGNOSIS,
            not_checked=NOT_CHECKED,
            **front,
        )
    for stale in set(folder.glob("[0-9]*.html")) - set(paths):
        stale.unlink()


def caption(photo: StoredPhoto) -> str:
    """What counts about a photo, in a sentence."""
    if photo.review is None:
        return describe(photo.result)
    if not photo.review.usable:
        return "The dentist could not judge this photo. Take it again."
    return f"The dentist saw {', '.join(photo.evidence.present) or 'none of the three conditions'}."


def _kinds(photo: StoredPhoto) -> list[str]:
    evidence = photo.evidence
    kinds = [*evidence.present, *["uncertain"] * evidence.uncertain]
    return ["all", *(kinds or ["none_seen" if evidence.status == "ok" else evidence.status])]


def _link(to: Path, source: Path) -> str:
    return quote(Path(os.path.relpath(to, source.parent)).as_posix())
