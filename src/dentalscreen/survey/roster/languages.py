"""Tell that a column asks a question in a language other than English.

What it asks is never guessed: one more word can turn consent into refusal, or fever into a vaccine.
"""

import re
import unicodedata
from collections.abc import Iterable

from dentalscreen.sheets import FOREIGN_NO, FOREIGN_YES

# The last five give a language away, but are too unclear to be read as an answer.
_ANSWERS = FOREIGN_YES | FOREIGN_NO | {"o", "s", "j", "ada", "setuju"}
_SHARED_WITH_ENGLISH = {"no", "n"}
# Without accents.
_CONSENT_OR_SYMPTOM = re.compile(
    r"\b(autori[sz]a(tion|cion|cao|do)|einwilligung|einverstandnis|idhini|ridhaa|persetujuan"
    r"|douleurs?|dolor(es)?|dor|zahnweh|(zahn)?schmerz(en)?|maumivu|nyeri"
    r"|gonflement|hinchazon|inchaco|schwellung|uvimbe|bengkak"
    r"|fievre|fiebre|febre|fieber|homa|demam|aphtes?|aftas?|llagas?|vidonda|sariawan)\b"
)


def is_foreign_question(header: str, cells: Iterable[str]) -> bool:
    """By its answers or, since those may be ticks or digits, by a word in its header."""
    answers = [_plain(cell) for cell in cells if cell]
    foreign = sum(answer in _ANSWERS for answer in answers)
    shared = sum(answer in _SHARED_WITH_ENGLISH for answer in answers)
    answered = foreign > 0 and 2 * (foreign + shared) > len(answers)
    return answered or bool(answers and _CONSENT_OR_SYMPTOM.search(_plain(header)))


def _plain(text: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return bare.casefold().replace("_", " ").strip()
