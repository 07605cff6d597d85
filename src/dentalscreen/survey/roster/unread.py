"""Tell that a column with no known header may still hold a refusal or a symptom.

What it asks is never guessed: one more word can turn consent into refusal, or fever into a vaccine.
"""

import re
import unicodedata
from collections.abc import Iterable

from dentalscreen.sheets import FOREIGN_NO, FOREIGN_YES

# These give a language away, but are too unclear to be read as an answer.
_FOREIGN_ANSWERS = {
    *FOREIGN_YES,
    *FOREIGN_NO,
    *("o", "s", "j", "ada", "setuju", "evet", "hayır", "tak", "nie", "da", "ne", "nu", "ano"),  # noqa: RUF001
    *("nee", "nej", "nei", "igen", "nem", "kylla", "ei", "oo", "khong", "yebo"),
}
_ALSO_ENGLISH = {"no", "n", "co", "hindi"}
_MOST_KINDS_OF_ANSWER = 3

# Without accents.
_FOREIGN_WORDS = re.compile(
    r"\b(autori[sz]a(tion|cion|cao|do)|consent(ement|imi?ento|so)|einwilligung|einverstandnis"
    r"|idhini|ridhaa|persetujuan|sintomas?"
    r"|douleurs?|dolor(e|es)?|dor|zahnweh|(zahn)?schmerz(en)?|maumivu|nyeri"
    r"|gonflement|hinchazon|inchaco|schwellung|uvimbe|bengkak"
    r"|fievre|fiebre|febb?re|fieber|homa|demam|aphtes?|aftas?|llagas?|vidonda|sariawan)\b"
)
_IN_A_HEADER = re.compile(
    r"hurt|(\b|tooth|jaw)ach(e|ing)|discomfort|tender\b|abscess|\bpus\b|infect|\blump\b|\bswell"
    r"|puffy|temperature|febrile|blister|wound|lesion|symptom|complain|urgent"
    r"|agree|assent|authori[sz]|permit|allowed|approv|\bsigned|\bok to\b|take part|\bopt(ed|s)?\b"
    r"|refus|declin|withdr[ae]w|^yes(#\d+)?$"  # The last stands under a merged header.
)
_IN_AN_ANSWER = re.compile(
    r"\b(pain(ful)?|(tooth)?ache|hurts|abscess|swelling|swollen|fever|ulcers?|sores?"
    r"|refused?|declined|withdrawn|opted out)\b"
)


def may_matter(header: str, cells: Iterable[str]) -> bool:
    """By its answers or, since those may be ticks or digits, by its header."""
    header, answers = _plain(header), [_plain(cell) for cell in cells if cell]
    if not answers:
        return False
    kinds = set(answers)
    foreign = sum(answer in _FOREIGN_ANSWERS for answer in answers)
    either = sum(answer in _ALSO_ENGLISH for answer in answers)
    return bool(
        (foreign and 2 * (foreign + either) > len(answers))
        or _FOREIGN_WORDS.search(header)
        or _IN_A_HEADER.search(header)
        or any(map(_IN_AN_ANSWER.search, kinds))
        or (_in_another_script(header) and len(kinds) <= _MOST_KINDS_OF_ANSWER)
    )


def _in_another_script(text: str) -> bool:
    return any(c.isalpha() and "LATIN" not in unicodedata.name(c, "") for c in text)


def _plain(text: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return bare.casefold().replace("_", " ").strip()
