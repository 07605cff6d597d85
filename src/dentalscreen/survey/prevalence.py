"""Figures for a district: the share flagged, and what a dentist's random sample adds."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from dentalscreen.screening.result import CONDITIONS
from dentalscreen.survey.store import Survey
from dentalscreen.survey.triage import URGENCIES, Evidence, Urgency

MIN_SAMPLE = 30
"""People that a dentist must review at random, unless that is everyone, before an estimate."""

NOT_GIVEN = "not given"
_AGE_STARTS = (0, 6, 12, 15, 20, 35, 45, 65)
_AGE_BANDS = ("0–5", "6–11", "12–14", "15–19", "20–34", "35–44", "45–64", "65 and over")
_Z = 1.959964


@dataclass(frozen=True)
class Share:
    """`count` of `total`, with Wilson's 95% interval."""

    count: int
    total: int
    value: float | None
    low: float
    high: float


def share(count: int, total: int) -> Share:
    if total == 0:
        return Share(0, 0, None, 0, 1)
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return Share(count, total, count / total, max(0, centre - half), min(1, centre + half))


@dataclass(frozen=True)
class Agreement:
    """Photos of the random sample, by who saw the condition."""

    both: int
    model_only: int
    dentist_only: int
    neither: int
    agreement: Share
    sensitivity: Share
    specificity: Share


Shares = dict[str, Share]
"""By condition."""


@dataclass(frozen=True)
class Summary:
    """Shares are of the people with a usable photo, and a review outranks the model in them."""

    people: int
    urgencies: dict[Urgency, int]
    photos: int
    reviewed: int
    waiting: int
    flagged: Shares
    by_site: dict[str, Shares]
    by_age: dict[str, Shares]
    sampled_people: int
    sampled_photos: int
    agreement: dict[str, Agreement]
    estimate: Shares | None
    """The share in which the dentist saw each condition. None until the sample allows it."""


@dataclass
class _Tally:
    people: int = 0
    findings: Counter[str] = field(default_factory=Counter)

    def add(self, findings: list[str]) -> None:
        self.people += 1
        self.findings.update(findings)

    def shares(self) -> Shares:
        return {name: share(self.findings[name], self.people) for name in CONDITIONS}


def summarise(survey: Survey) -> Summary:
    sample, sampled = [], set()
    for photo in survey.reviews.random_sample():
        if photo.review and photo.review.usable:
            sample.append((photo.model_evidence, photo.evidence))
            sampled.add(photo.person)
    sampled.discard(None)
    urgencies = dict.fromkeys(URGENCIES, 0)
    everyone, confirmed = _Tally(), _Tally()
    sites: dict[str, _Tally] = defaultdict(_Tally)
    ages: dict[str, _Tally] = defaultdict(_Tally)
    site_names: dict[str, str] = {}
    unflagged = set()
    for person in survey.people:
        urgencies[person.triage.urgency] += 1
        if not person.triage.photos:
            continue
        site = site_names.setdefault(person.details.site.casefold(), person.details.site)
        for tally in (everyone, sites[site or NOT_GIVEN], ages[_age_band(person.details.age)]):
            tally.add(person.triage.findings)
        if person.key in sampled:
            confirmed.add(person.triage.findings)
        if not any(photo.model_evidence.present for photo in person.photos):
            unflagged.add(person.key)

    waiting = survey.reviews.waiting()
    large_enough = len(sampled) >= MIN_SAMPLE or (sampled and not waiting)
    # Only people in whom the model saw nothing can show what it misses.
    shows_misses = sampled & unflagged or not unflagged
    return Summary(
        people=sum(urgencies.values()),
        urgencies=urgencies,
        photos=survey.photos.count(),
        reviewed=survey.reviews.done(),
        waiting=waiting,
        flagged=everyone.shares(),
        by_site={site: sites[site].shares() for site in sorted(sites, key=str.casefold)},
        by_age={band: ages[band].shares() for band in (*_AGE_BANDS, NOT_GIVEN) if band in ages},
        sampled_people=len(sampled),
        sampled_photos=len(sample),
        agreement={name: _agreement(sample, name) for name in CONDITIONS},
        estimate=confirmed.shares() if large_enough and shows_misses else None,
    )


def _age_band(age: float | None) -> str:
    return NOT_GIVEN if age is None else _AGE_BANDS[bisect_right(_AGE_STARTS, age) - 1]


def _agreement(sample: list[tuple[Evidence, Evidence]], name: str) -> Agreement:
    pairs = Counter((name in model.present, name in dentist.present) for model, dentist in sample)
    both, model_only = pairs[True, True], pairs[True, False]
    dentist_only, neither = pairs[False, True], pairs[False, False]
    return Agreement(
        *(both, model_only, dentist_only, neither),
        agreement=share(both + neither, len(sample)),
        sensitivity=share(both, both + dentist_only),
        specificity=share(neither, neither + model_only),
    )
