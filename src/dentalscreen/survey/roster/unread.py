"""Tell that a column with no known header may still ask for consent or about a symptom.

What it asks is never guessed: one more word can turn consent into refusal, or fever into a vaccine.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable

from dentalscreen.sheets import FOREIGN_NO, FOREIGN_YES, yes_or_no

# These give a language away, but are too unclear to be read as an answer.
_FOREIGN_ANSWERS = {
    *FOREIGN_YES,
    *FOREIGN_NO,
    *("o", "s", "j", "ada", "setuju", "evet", "hayır", "tak", "nie", "da", "ne", "nu", "ano"),  # noqa: RUF001
    *("nee", "nej", "nei", "igen", "nem", "kylla", "ei", "oo", "khong"),
}
_SHARED_WITH_ENGLISH = {"no", "n"}
_TICKS = {"x", "✓", "✔", "√"}
_MOST_KINDS_OF_ANSWER = 3

# Without accents.
_FOREIGN_WORDS = re.compile(
    r"\b(autori[sz]a(tion|cion|cao|do)|einwilligung|einverstandnis|idhini|ridhaa|persetujuan"
    r"|douleurs?|dolor(e|es)?|dor|zahnweh|(zahn)?schmerz(en)?|maumivu|nyeri"
    r"|gonflement|hinchazon|inchaco|schwellung|uvimbe|bengkak"
    r"|fievre|fiebre|febb?re|fieber|homa|demam|aphtes?|aftas?|llagas?|vidonda|sariawan)\b"
)
_ENGLISH_HINTS = re.compile(
    r"hurt|(\b|tooth|jaw)ach(e|ing)|discomfort|tender\b|abscess|\bpus\b|infect|lump|\bswell|puffy"
    r"|temperature|febrile|blister|wound|lesion|symptom|complain"
    r"|agree|assent|authori[sz]|permit|allowed|\bopt(ed|s)?\b|refus|declin|withdr[ae]w"
)


def may_matter(header: str, cells: Iterable[str]) -> bool:
    """By its answers or, since those may be ticks or digits, by its header."""
    header, answers = _plain(header), [_plain(cell) for cell in cells if cell]
    if not answers:
        return False
    foreign = [answer for answer in answers if answer in _FOREIGN_ANSWERS]
    shared = [answer for answer in answers if answer in _SHARED_WITH_ENGLISH]
    ticked = [answer for answer in answers if answer in _TICKS or yes_or_no(answer) is not None]
    return bool(
        (foreign and _most(foreign + shared, answers))
        or _FOREIGN_WORDS.search(header)
        or (_ENGLISH_HINTS.search(header) and _most(ticked, answers))
        or (_in_another_script(header) and len(set(answers)) <= _MOST_KINDS_OF_ANSWER)
    )


def _most(some: Collection[str], answers: Collection[str]) -> bool:
    return 2 * len(some) > len(answers)


def _in_another_script(text: str) -> bool:
    return any(c.isalpha() and "LATIN" not in unicodedata.name(c, "") for c in text)


def _plain(text: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return bare.casefold().replace("_", " ").strip()
