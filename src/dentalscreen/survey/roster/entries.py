"""Who a batch of photos is of, however that was written down."""

from dataclasses import dataclass, field

from dentalscreen.photos import PhotoFile
from dentalscreen.survey.records import Person


@dataclass(frozen=True, slots=True)
class Claim:
    """A photo that is listed for a person: its file, or the reason that there is none."""

    name: str
    view: str | None = None
    file: PhotoFile | None = None
    problem: str | None = None


@dataclass
class Entry:
    """One person of a batch. `uid` is set for a phone's record."""

    person: Person
    claims: list[Claim] = field(default_factory=list)
    consent: bool = True
    uid: str | None = None
    denied: frozenset[str] = frozenset()
    """Symptoms answered with a no, as against left blank."""


@dataclass
class Roster:
    """The people of a batch, and what the user should know about how it was read."""

    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
