"""From a person's symptoms and photos to an urgency, by the rule table in triage.json.

The phone app reads the same table, and both are held to tests/survey/triage_cases.json.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from dentalscreen.screening.result import CONDITIONS, Result

RULES_FILE = Path(__file__).with_name("triage.json")

Urgency = Literal["urgent", "prompt", "review", "routine", "incomplete", "none_seen"]


class Level(BaseModel, frozen=True):
    """An urgency in words, with its code in WHO's Oral Health Surveys where it has one."""

    title: str
    who_code: int | None
    who: str
    action: str


class _Rule(BaseModel, frozen=True):
    fact: str = ""
    urgency: Urgency
    reason: str


class _Table(BaseModel, frozen=True):
    views: tuple[str, ...]
    symptoms: tuple[str, ...]
    urgencies: dict[Urgency, Level]
    rules: list[_Rule]
    otherwise: _Rule


_TABLE = _Table.model_validate_json(RULES_FILE.read_bytes())
VIEWS = _TABLE.views
SYMPTOMS = _TABLE.symptoms
URGENCIES = _TABLE.urgencies
"""Most urgent first."""


@dataclass(frozen=True)
class Evidence:
    """What one photo tells triage. `status` is a result's, or `missing`."""

    status: str
    view: str | None = None
    uncertain: bool = False
    present: Collection[str] = ()
    strong: Collection[str] = ()

    @classmethod
    def of(cls, result: Result, view: str | None = None) -> Self:
        found = result.conditions
        present = tuple(name for name in found if found[name].present)
        strong = tuple(name for name in found if found[name].strong)
        return cls(result.status, view, result.uncertain, present, strong)


class Triage(BaseModel, frozen=True):
    """A person's urgency, every reason that applies, and how many usable photos it rests on."""

    urgency: Urgency
    reasons: list[str]
    facts: list[str]
    findings: list[str]
    photos: int
    missing_views: list[str]


def failures(photos: list[Evidence]) -> list[Evidence]:
    """The photos that are not usable. A usable photo of the same view settles a failed one."""
    settled = {photo.view for photo in photos if photo.status == "ok" and photo.view}
    return [photo for photo in photos if photo.status != "ok" and photo.view not in settled]


def triage(
    photos: Iterable[Evidence], symptoms: Iterable[str] = (), required_views: Iterable[str] = ()
) -> Triage:
    """The first rule whose fact holds gives the urgency."""
    photos = list(photos)
    usable = [photo for photo in photos if photo.status == "ok"]
    seen_views = {photo.view for photo in usable}
    missing_views = [view for view in required_views if view not in seen_views]
    findings = [name for name in CONDITIONS if any(name in photo.present for photo in usable)]

    facts = set(symptoms)
    for name in findings:
        strong = any(name in photo.strong for photo in usable)
        facts.add(f"strong {name}" if strong else f"weak {name}")
    facts.update(f"{photo.status} photo" for photo in failures(photos))
    if any(photo.uncertain for photo in usable):
        facts.add("uncertain photo")
    if not usable:
        facts.add("no usable photo")
    if missing_views:
        facts.add("missing view")

    matched = [rule for rule in _TABLE.rules if rule.fact in facts]
    rules = matched or [_TABLE.otherwise]
    return Triage(
        urgency=rules[0].urgency,
        reasons=[rule.reason for rule in rules],
        facts=[rule.fact for rule in matched],
        findings=findings,
        photos=len(usable),
        missing_views=missing_views,
    )
