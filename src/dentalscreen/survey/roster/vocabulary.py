"""The words that mark a column as asking for consent or about a symptom.

Overlooking such a column would do harm, so they are also known in French, Spanish, Portuguese,
German, Swahili and Indonesian, in that order. They are written without accents.
"""

import re

ENGLISH = {
    "consent": {"consent", "consented", "consents", "permission"},
    "pain": {"pain", "painful", "toothache"},
    "swelling": {"swelling", "swollen"},
    "fever": {"fever"},
    "sore": {"sore", "sores", "ulcer", "ulcers"},
}
_TRANSLATED = {
    "consent": "consentement autorisation consentimiento autorizacion autorizado permiso "
    "consentimento autorizacao einwilligung einverstandnis idhini ridhaa persetujuan",
    "pain": "douleur douleurs dolor dolores duele dor dores "
    "schmerz schmerzen zahnschmerzen maumivu nyeri",
    "swelling": "gonflement enflure hinchazon inchaco schwellung uvimbe bengkak",
    "fever": "fievre fiebre febre fieber homa demam",
    "sore": "ulcere ulceres aphte aphtes ulcera ulceras llaga llagas afta aftas ferida feridas "
    "geschwur kidonda vidonda sariawan",
}
QUESTION_WORDS = {role: ENGLISH[role] | set(_TRANSLATED[role].split()) for role in ENGLISH}

DATE_WORDS = {"date", "fecha", "data", "datum", "tarehe", "tanggal"}

_WITHOUT = "no|without|sans|pas de|sin|sem|ohne|keine?|bila|hakuna|tanpa|tidak"
_ASKED = "|".join(word for words in QUESTION_WORDS.values() for word in words)
OPPOSITE = re.compile(
    rf"\b(({_WITHOUT}) ({_ASKED})|refused|withdrawn|declined|denied|not given|pain free"
    r"|refus|refuse|retire|retirado|rechazado|denegado|negado|recusado|verweigert|widerrufen)\b"
)
"""A header under which a yes means no."""
