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
) -> None:
    """Remove a person from a survey for good, with their photos, results and reviews."""
    from dentalscreen.reports import remove_outputs, write_outputs
    from dentalscreen.survey import Survey

    with Survey(folder) as survey:
        erased = survey.erase(person, site)
        remove_outputs(survey)
        write_outputs(survey)
    typer.echo(
        f"Erased {erased or person}{'' if erased else ' earlier'}. The report and tables are "
        "rewritten, and the survey's exports are deleted.\n"
        "Your original photos and sheet, and any copies made elsewhere, are yours to delete."
    )
