"""`dentalscreen erase`."""

from pathlib import Path
from typing import Annotated

import typer


def erase(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A survey folder.")],
    person: Annotated[str, typer.Argument(metavar="PERSON", help="The id, as in people.csv.")],
    site: Annotated[
        str | None, typer.Option(metavar="NAME", help="Needed where several sites use the id.")
    ] = None,
    photo: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Remove only this photo, named as in photos.csv."),
    ] = None,
) -> None:
    """Remove a person from a survey for good, with their photos, results and reviews."""
    from dentalscreen.reports import remove_outputs, write_outputs
    from dentalscreen.survey import Survey

    with Survey(folder) as survey:
        if photo is None:
            erased = survey.erase(person, site)
            done = f"Erased {erased or f'{person} earlier'}"
        else:
            owner = survey.remove_photo(photo, person, site)
            done = f"Removed {photo} from {owner.details}, who is now {owner.triage.urgency}"
        remove_outputs(survey)
        write_outputs(survey)
    typer.echo(
        f"{done}. The report and tables are rewritten, and the survey's exports are deleted.\n"
        "Your original photos and sheet, and any copies made elsewhere, are yours to delete."
    )
