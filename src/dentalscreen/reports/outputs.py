"""The files that stand in a survey's folder, and what to tell the user when a batch ends."""

from collections.abc import Iterator, Sequence

from dentalscreen.files import PARTIAL_FILES
from dentalscreen.reports.report import write_report
from dentalscreen.reports.tables import write_people_csv, write_people_xlsx, write_photos_csv
from dentalscreen.survey import EXPORTS, REPORTS, URGENCIES, Intake, Survey

_NAMES_SHOWN = 10


def write_outputs(survey: Survey) -> None:
    """Bring the tables and the report up to date."""
    if survey.people.ever_added():
        write_people_csv(survey, survey.folder / "people.csv")
        write_people_xlsx(survey, survey.folder / "people.xlsx")
    write_photos_csv(survey, survey.folder / "photos.csv")
    write_report(survey, survey.folder / "report.html")


def remove_outputs(survey: Survey) -> None:
    """Delete every view of the survey. Translations of the letter hold nobody's data, and stay."""
    made = [survey.folder / name for name in (*REPORTS, EXPORTS)]
    inside = [path for folder in made for path in folder.rglob("*")]
    for path in (*made, *inside, *survey.folder.glob(PARTIAL_FILES)):
        if path.is_file() and path.suffix != ".toml":
            path.unlink()


def closing_lines(intake: Intake) -> Iterator[str]:
    """Plain text: how the people were read, what was left out, and where the results are."""
    survey = intake.survey
    yield from intake.notes
    for why, people in (
        ("No clear consent", intake.without_consent),
        ("The id was erased and cannot be used again", intake.with_erased_id),
    ):
        if people:
            yield f"{why}, so not screened or stored: {_some(people)}."
        if unwell := [str(person) for person in people if person.symptoms]:
            yield f"Of those, these reported a symptom and need care today: {', '.join(unwell)}."
    for person, stored in intake.renamed:
        yield f"Someone else already had the id {person}, so this phone's is kept as {stored}."
    if intake.extended:
        known = [survey.people.get(key).details for key in sorted(intake.extended)]
        yield f"Photos were added to people already in the survey: {_some(known)}."
    if intake.unclaimed:
        yield f"Unclaimed photos, not screened: {_some(intake.unclaimed)}."
    for photo in intake.removed:
        owner = survey.people.get(photo.owner)
        yield f"Removed {photo.name} from {owner.details}, who is now {owner.triage.urgency}."
    if intake.unlisted:
        kept = [f"{p.name} for {survey.people.get(p.owner).details}" for p in intake.unlisted]
        yield f"Not listed now, but still counted from an earlier batch: {_some(kept)}."
        yield "Remove one that shows someone else with: dentalscreen erase DIR PERSON --photo NAME"
    if intake.erased:
        yield f"Photos left out because the person was erased: {intake.erased}."
    yield f"Photos screened now: {intake.screened}. Screened before: {intake.reused}."
    if any((counts := survey.people.counts()).values()):
        yield f"\nPeople in the survey: {sum(counts.values())}"
        for urgency, level in URGENCIES.items():
            yield f"{counts[urgency]:>6}  {urgency:<11} {level.action}"
        yield f"\nThe list, most urgent first: {survey.folder / 'people.xlsx'}"
    yield f"The report: {survey.folder / 'report.html'}"


def _some(names: Sequence[object]) -> str:
    shown = ", ".join(map(str, names[:_NAMES_SHOWN]))
    return f"{shown} and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else shown
