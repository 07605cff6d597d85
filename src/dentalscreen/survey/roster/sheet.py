"""People from a sheet with one row a person, or one row a photo."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from dentalscreen.errors import InputError
from dentalscreen.photos import PhotoFile
from dentalscreen.photos.formats import EXTENSIONS
from dentalscreen.sheets import Row, Sheet, yes_or_no
from dentalscreen.survey.records import Conflict, Person, first_problem
from dentalscreen.survey.roster.columns import Columns, Named, find_columns, view_in
from dentalscreen.survey.roster.entries import Claim, Entry, Roster
from dentalscreen.survey.roster.folders import claims_by_folder
from dentalscreen.survey.roster.forms import is_rejected, is_repeat, read_tables, submission_ids
from dentalscreen.survey.roster.matching import FileIndex
from dentalscreen.survey.triage import SYMPTOMS

_NO_ANSWER = {"", "-", "–", "na", "n/a", "nan", "none", "null"}
_FILLERS = {"and", "mouth", "tooth"}
_CLASS_HEADERS = ("class", "classroom", "grade")
_AGE = re.compile(r"(\d+(?:[.,]\d+)?) ?(y|yrs?|years?)?")
_FOOTER = re.compile(r"(grand |sub)?totals?:?|\W+", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(
    "(?:" + "|".join(f"(?<={re.escape(end)})" for end in EXTENSIONS) + r")[;,|\s]+", re.IGNORECASE
)


@dataclass(frozen=True)
class _Line:
    """A row, with all that is needed to read it."""

    sheet: Sheet
    columns: Columns
    row: Row

    def get(self, role: str) -> str:
        return self.row.get(self.columns.one(role))

    def error(self, problem: str) -> InputError:
        return self.sheet.error(self.row, problem)


def from_sheet(path: Path, files: list[PhotoFile], named: Named, site: str) -> Roster:
    tables = [(sheet, find_columns(sheet, named)) for sheet in read_tables(path, named)]
    # A worksheet of instructions may mention the id, but has no other column of ours.
    tables = [(s, c) for s, c in tables if c.photos or len(c.roles) > 1] or tables[:1]
    headers = {column for sheet, _ in tables for column in sheet.columns}
    if absent := [c for columns in named.values() for c in columns if c not in headers]:
        raise InputError(f"{path.name} has no column {absent[0]}: {', '.join(sorted(headers))}.")

    every = [_Line(sheet, columns, row) for sheet, columns in tables for row in sheet.rows]
    lines = [line for line in every if not is_rejected(line.row)]
    index = FileIndex(files, (id for line in every for id in submission_ids(line.row)))
    roles = {role for _, columns in tables for role in columns.roles}
    roster = Roster(notes=[_describe(sheet, columns) for sheet, columns in tables])
    if not roles & {"consent", "refusal"}:
        roster.notes.append("No consent column was found, so everyone is screened.")
    if not roles & {*SYMPTOMS, "symptoms"}:
        roster.notes.append("No column of symptoms was found, and photos alone make nobody urgent.")
    if rejected := len(every) - len(lines):
        roster.notes.append(f"Left out because the submission was rejected: {rejected} rows.")

    repeated = []
    for person, own in _by_person(lines, site):
        claims = [claim for line in own for claim in _claims(line, index)]
        consent = "consent" not in roles or _answers(own, "consent") == {True}
        consent &= _answers(own, "refusal") <= {False}
        denied = frozenset(symptom for symptom in SYMPTOMS if _answers(own, symptom) == {False})
        roster.entries.append(Entry(person, list(dict.fromkeys(claims)), consent, denied=denied))
        if sum(len(line.columns.photos) > 1 and not is_repeat(line.sheet) for line in own) > 1:
            repeated.append(str(person))
    if repeated:
        roster.notes.append(f"On several rows, and taken as one person: {', '.join(repeated)}.")
    if "site" in roles and (unplaced := sum(not entry.person.site for entry in roster.entries)):
        roster.notes.append(f"People with no site: {unplaced}. Fill it in and add --correct.")
    if not roster.entries:
        raise InputError(f"{path.name} lists nobody.")
    if not any(columns.photos for _, columns in tables):
        _claim_folders(path, roster.entries, files)
    _refuse_shared_files(roster.entries)
    return roster


def _answers(lines: list[_Line], role: str) -> set[bool | None]:
    cells = (line.row.get(column) for line in lines for column in line.columns.roles.get(role, []))
    return {yes_or_no(cell) for cell in cells if cell}


def _describe(sheet: Sheet, columns: Columns) -> str:
    roles = columns.roles | {"photos": list(columns.photos)}
    used = [
        role if found == [role] else f"{role} ({', '.join(found)})"
        for role, found in roles.items()
        if found
    ]
    unread = f" Not read: {', '.join(columns.unread)}." if columns.unread else ""
    return f"Columns read from {sheet.name}: {', '.join(used)}.{unread}"


def _by_person(lines: list[_Line], default_site: str) -> list[tuple[Person, list[_Line]]]:
    read = [(_person(line), line) for line in lines if _is_about_someone(line)]
    sites: dict[str, dict[str, str]] = defaultdict(dict)
    for person, _ in read:
        if person.site:
            sites[person.id].setdefault(person.site.casefold(), person.site)

    people: dict[tuple[str, str], tuple[Person, list[_Line]]] = {}
    for person, line in read:
        if not person.site:  # Details often stand only on a person's first row.
            if len(sites[person.id]) > 1:
                raise line.error(f"{person.id} has no site, and that id is used at several.")
            site = next(iter(sites[person.id].values()), default_site)
            person = person.model_copy(update={"site": site})
        key = person.id, person.site.casefold()
        known, own = people.get(key, (person, []))
        if own and _are_separate_lists(own[0], line):
            raise line.error(
                f"{person.id} is also in {own[0].sheet.name}. Add a site column to tell the two "
                "apart, or put one person's rows on one worksheet."
            )
        if _in_several_classes([*own, line]):
            raise line.error(
                f"{person.id} is in another class on row {own[0].row.line}. Give each person an "
                "id of their own, such as 3A-1."
            )
        try:
            own.append(line)
            people[key] = known.merged(person), own
        except Conflict as error:
            raise line.error(f"{error} See row {own[0].row.line}.") from None
    return list(people.values())


def _are_separate_lists(first: _Line, second: _Line) -> bool:
    return first.sheet is not second.sheet and all(
        line.columns.photos and "site" not in line.columns.roles and not is_repeat(line.sheet)
        for line in (first, second)
    )


def _in_several_classes(lines: list[_Line]) -> bool:
    classes = ({line.row.get(header).casefold() for line in lines} for header in _CLASS_HEADERS)
    return any(len(names - {""}) > 1 for names in classes)


def _is_about_someone(line: _Line) -> bool:
    has_photo = any(line.row.get(column) for column in line.columns.photos)
    if not has_photo and _FOOTER.fullmatch(line.get("id")):
        return False
    roles = (column for columns in line.columns.roles.values() for column in columns)
    return has_photo or any(line.row.get(column) for column in roles)


def _person(line: _Line) -> Person:
    age = line.get("age").casefold()
    years = _AGE.fullmatch(age)
    if not years and age not in (*_NO_ANSWER, "?", "unknown"):
        raise line.error(f"the age '{line.get('age')}' is not a number of years.")
    try:
        return Person(
            id=line.get("id"),
            site=line.get("site"),
            name=line.get("name") or f"{line.get('first_name')} {line.get('last_name')}",
            age=float(years[1].replace(",", ".")) if years else None,
            sex=line.get("sex"),
            symptoms=_symptoms(line),
        )
    except ValidationError as error:
        raise line.error(f"{first_problem(error)}.") from None


def _symptoms(line: _Line) -> tuple[str, ...]:
    found = []
    for symptom in SYMPTOMS:
        for column in line.columns.roles.get(symptom, []):
            answer = line.row.get(column)
            if yes_or_no(answer) is None and answer.casefold() not in _NO_ANSWER:
                raise line.error(
                    f"'{answer}' under {column} is neither yes nor no. Write one of those two "
                    f"words, or name another column with --column {symptom}=HEADER"
                )
            found += [symptom] if yes_or_no(answer) else []
    listed = line.get("symptoms").casefold()
    if listed not in _NO_ANSWER and yes_or_no(listed) is not False:
        found += [word for word in re.findall(r"\w+", listed) if word not in _FILLERS]
    return tuple(found)


def _claims(line: _Line, index: FileIndex) -> list[Claim]:
    submissions = submission_ids(line.row)
    return [
        index.claim(name, view or view_in(line.get("view")) or _named_view(name), submissions)
        for column, view in line.columns.photos.items()
        for name in _BETWEEN_NAMES.split(line.row.get(column))
        if name.casefold() not in _NO_ANSWER
    ]


def _named_view(path: str) -> str | None:
    return view_in(re.split(r"[/\\]", path)[-1])


def _claim_folders(path: Path, entries: list[Entry], files: list[PhotoFile]) -> None:
    """A sheet with no photo column gives details to folders that are named after the ids."""
    folders = claims_by_folder(files)
    for entry in entries:
        id, site = entry.person.id, entry.person.site.casefold()
        entry.claims = folders.get((id, site)) or folders.get((id, "")) or []
    if not any(entry.claims for entry in entries):
        raise InputError(
            f"{path.name} has no column of photo names, and no folder is named after an id in "
            "it. Name the column with --column photo=HEADER"
        )


def _refuse_shared_files(entries: list[Entry]) -> None:
    owners: dict[PhotoFile, set[int]] = defaultdict(set)
    for number, entry in enumerate(entries):
        for claim in entry.claims:
            if claim.file:
                owners[claim.file].add(number)
    problem = "The name is ambiguous: it is listed for more than one person. Correct the sheet."
    for entry in entries:
        entry.claims = [
            replace(claim, problem=problem) if claim.file and len(owners[claim.file]) > 1 else claim
            for claim in entry.claims
        ]
