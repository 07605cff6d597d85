"""Tell from a sheet's headers what each column holds."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from dentalscreen.errors import InputError
from dentalscreen.photos.formats import EXTENSIONS
from dentalscreen.sheets import Sheet, column_key, yes_or_no
from dentalscreen.survey.roster.unread import may_matter
from dentalscreen.survey.triage import SYMPTOMS, VIEWS

_WHO = ("person", "child", "pupil", "student", "participant", "patient", "subject", "respondent")
_WHERE = ("site", "school", "clinic", "village", "facility")
_NAME_OF = ("nameof", "nameofthe")

# Whole headers, without spaces or punctuation. A role takes one column.
_HEADERS = {
    "id": {"id", "person", "idnumber", "idno", "studyid"}
    | {who + end for who in _WHO for end in ("id", "code", "number", "no")},
    "site": {where + end for where in _WHERE for end in ("", "name", "id", "code")}
    | {start + where for where in _WHERE for start in _NAME_OF},
    "name": {"name", "fullname"}
    | {who + end for who in _WHO for end in ("name", "sname")}
    | {start + who for who in _WHO for start in _NAME_OF},
    "first_name": {"firstname", "givenname", "forename"},
    "last_name": {"lastname", "familyname", "surname"},
    "age": {"age", "ageyears", "ageinyears", "ageyrs"} | {who + "age" for who in _WHO},
    "sex": {"sex", "gender"} | {who + "sex" for who in _WHO},
    "view": {"view", "photoview"},
    "symptoms": {"symptoms", "symptom"},
}
# Words anywhere in a header, since overlooking one of these columns would do harm.
_WORDS = {
    "consent": {"consent", "consented", "consents", "permission"},
    "pain": {"pain", "painful", "toothache"},
    "swelling": {"swelling", "swollen"},
    "fever": {"fever"},
    "sore": {"sore", "sores", "ulcer", "ulcers"},
}
_OPPOSITE = re.compile(
    r"\b((no|without) (consent|pain|swelling|fever|sores?)"
    r"|refus(ed|al)|withdrawn|declined|denied|not given|opt(ed)? out|pain free"
    r"|(de)?negado|recusado|rechazado|retirado|refusé|retiré)\b"
)
_PHOTO_HEADER = re.compile(r"(photo|photograph|image|picture|pic|img|file)s?(file)?(name|path)?\d*")
_OTHER_PICTURES = {"signature", "consent", "card", "portrait", "url"}
_VIEW_WORDS = {view: view for view in VIEWS} | {"frontal": "front"}

ROLES = (
    *("id", "name", "age", "sex", "site", "consent", "refusal", *SYMPTOMS, "symptoms"),
    *("photo", "view", *VIEWS, "ignore"),
)

Named = Mapping[str, list[str]]
"""Columns by role."""


@dataclass(frozen=True)
class Columns:
    """A sheet's columns by role. Only photos, symptoms, consent and refusal can have several."""

    roles: dict[str, list[str]]
    photos: dict[str, str | None]
    """Each photo column, with the view that it holds."""
    unread: list[str]

    def one(self, role: str) -> str | None:
        return next(iter(self.roles.get(role, ())), None)


def parse_column_options(options: Iterable[str]) -> Named:
    """`ROLE=HEADER` for each. `ROLE=` says that no column has the role."""
    named: dict[str, list[str]] = {}
    for option in options:
        role, equals, header = option.partition("=")
        role = column_key(role)
        if not equals or role not in ROLES:
            raise InputError(
                f"--column takes ROLE=HEADER, not '{option}'. The roles are {', '.join(ROLES)}."
            )
        named.setdefault(role, []).extend([column_key(header)] if header.strip() else [])
    return named


def view_in(text: str) -> str | None:
    """The view that a header or file name mentions, if it mentions just one."""
    views = {_VIEW_WORDS[word] for word in _words(text) if word in _VIEW_WORDS}
    return views.pop() if len(views) == 1 else None


def has_id(columns: list[str], named: Named) -> bool:
    if "id" in named:
        return any(column in columns for column in named["id"])
    return any(_closeness(column, "id") for column in columns)


def find_columns(sheet: Sheet, named: Named) -> Columns:
    roles = {role: [c for c in named[role] if c in sheet.columns] for role in named}
    taken = {column for columns in roles.values() for column in columns}
    roles.pop("ignore", None)
    free = [column for column in sheet.columns if column not in taken and column[0] != "_"]
    pictures = [column for column in free if _holds_pictures(sheet, column)]
    free = [column for column in free if column not in pictures]

    photos: dict[str, str | None] = {c: view_in(c) for c in roles.pop("photo", [])}
    photos |= {column: view for view in VIEWS for column in roles.pop(view, [])}
    if "photo" not in named:
        photos |= {c: view_in(c) for c in pictures if not _OTHER_PICTURES & set(_words(c))}
        photos |= {c: view_in(c) for c in free if _is_photo_header(c)}

    for role in _HEADERS:
        if role not in named:
            roles[role] = _best(sheet, role, free)
            free = [column for column in free if column not in roles[role]]
    roles |= {role: _questions(sheet, role, free) for role in _WORDS if role not in named}
    read = {*photos, *(column for columns in roles.values() for column in columns)}
    # KoboToolbox repeats each choice of a question in a column of its own, as `symptoms/none`.
    unread = [c for c in free if read.isdisjoint((c, c.rpartition("/")[0]))]
    _refuse_opposites(sheet, roles, named)
    _refuse_unread_questions(sheet, unread, named)
    return Columns({role: columns for role, columns in roles.items() if columns}, photos, unread)


def _refuse_opposites(sheet: Sheet, roles: Named, named: Named) -> None:
    for role in _WORDS:
        for column in roles[role]:
            # Whoever names a column has seen a remark such as "(given or refused)".
            if _OPPOSITE.search(" ".join(_words(_bare(column) if role in named else column))):
                advice = (
                    f"If it does, add --column 'refusal={column}'. If not, reword the header."
                    if role == "consent"
                    else f"Put the answers under a header where yes means {role}."
                )
                raise InputError(
                    f"In {sheet.name}, a yes under {column} may mean no {role}. {advice}"
                )


def _refuse_unread_questions(sheet: Sheet, unread: list[str], named: Named) -> None:
    # Naming one column for a role must not silence another that plainly has it.
    passed_over = {c for role in _WORDS if named.get(role) for c in _answered(sheet, role, unread)}
    if found := [
        c for c in unread if c in passed_over or may_matter(c, (row.get(c) for row in sheet.rows))
    ]:
        raise InputError(
            f"In {sheet.name}, these columns may ask for consent or about a symptom: "
            f"{', '.join(found)}.\nAdd --column 'ROLE=HEADER' for each, where the role is what a "
            f"yes means: refusal, {', '.join(_WORDS)}.\nAdd --column 'ignore=HEADER' for the rest, "
            "after copying any symptom or refusal in them to a column of yes and no."
        )


def _questions(sheet: Sheet, role: str, columns: list[str]) -> list[str]:
    """Every column that asks for consent, or about one symptom."""
    words = _WORDS[role]
    exact = [c for c in columns if _joined(_leaf(c)) in words]
    mentions = [c for c in columns if words & set(_words(c))]
    undated = [c for c in mentions if "date" not in _words(c)]
    return list(dict.fromkeys([*(exact or undated or mentions), *_answered(sheet, role, columns)]))


def _answered(sheet: Sheet, role: str, columns: list[str]) -> list[str]:
    """Such as `HasPain`, or `photo consent` beside `consent`."""
    return [
        c
        for c in columns
        if any(word in c for word in _WORDS[role])
        and _mostly(sheet, c, lambda cell: yes_or_no(cell) is not None)
    ]


def _best(sheet: Sheet, role: str, columns: list[str]) -> list[str]:
    closeness = {column: _closeness(column, role) for column in columns}
    best = [c for c in columns if closeness[c] and closeness[c] == max(closeness.values())]
    if len(best) > 1:
        raise InputError(
            f"{sheet.name} has several columns that could be the {role}: {', '.join(best)}. "
            f"Choose one with --column {role}={best[0]}"
        )
    return best


def _closeness(column: str, role: str) -> int:
    if column.startswith("_") or "month" in column:  # KoboToolbox's own `_id`; an age in months.
        return 0
    if _joined(column) in _HEADERS[role]:
        # `id` beside `person` could be either's, but `site` beside `school` is the site.
        return 3 if _joined(column) == role != "id" else 2
    leaf = _joined(_leaf(column))
    if role in ("id", "name") and leaf == role and set(_words(column)) & set(_WHERE):
        return 0
    return int(leaf in _HEADERS[role] or (role == "id" and leaf in _WHO))


def _holds_pictures(sheet: Sheet, column: str) -> bool:
    # Most of them, because a remark may end in a file's name too.
    return _mostly(sheet, column, lambda cell: cell.lower().endswith(EXTENSIONS))


def _mostly(sheet: Sheet, column: str, test: Callable[[str], bool]) -> bool:
    passed = [test(cell) for row in sheet.rows if (cell := row.get(column))]
    return sum(passed) * 2 > len(passed)


def _is_photo_header(column: str) -> bool:
    rest = "".join(word for word in _words(column) if word not in _VIEW_WORDS)
    return bool(_PHOTO_HEADER.fullmatch(rest) or (view_in(column) and rest in ("", "view")))


def _bare(column: str) -> str:
    """Without a remark in brackets, or the mark of a repeated header."""
    return re.sub(r"\(.*?\)|#\d+$", "", column.casefold())


def _leaf(column: str) -> str:
    """Without the group that ODK (`child-age`) and KoboToolbox (`child/age`) put first."""
    return re.split("[-/]", _bare(column))[-1]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"#\d+$", "", text.casefold()))


def _joined(column: str) -> str:
    return "".join(_words(_bare(column)))
