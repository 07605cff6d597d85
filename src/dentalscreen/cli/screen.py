"""`dentalscreen screen`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from dentalscreen.errors import InputError

_SURVEY = "Screening day (these need --out)"


def screen(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH", help="Photos, folders or ZIP archives.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Start or add to a survey folder, with photos.csv and report.html."
        ),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A model to use instead of the default.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each photo.")
    ] = False,
    people: Annotated[
        str | None,
        typer.Option(
            metavar="SHEET",
            help="Whose photos these are: a CSV or XLSX sheet, an ODK Central or KoboToolbox "
            "export, or the word 'folders' for a folder a person.",
            rich_help_panel=_SURVEY,
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=HEADER",
            help="Name one of the sheet's columns, as in 'id=Pupil number'. Can be repeated.",
            rich_help_panel=_SURVEY,
        ),
    ] = None,
    site: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The school or clinic of people for whom no site is given.",
            rich_help_panel=_SURVEY,
        ),
    ] = None,
    require_views: Annotated[
        str | None,
        typer.Option(
            metavar="VIEWS",
            help="The views that each person needs: a list such as front,upper, or all, or none.",
            rich_help_panel=_SURVEY,
        ),
    ] = None,
    correct: Annotated[
        bool,
        typer.Option(
            "--correct",
            help="The sheet corrects the details of people already in the survey.",
            rich_help_panel=_SURVEY,
        ),
    ] = False,
    same_people: Annotated[
        bool,
        typer.Option(
            "--same-people",
            help="Known ids with no site are the same people, though all their photos are new.",
            rich_help_panel=_SURVEY,
        ),
    ] = False,
) -> None:
    """Screen photos for caries, calculus and discoloration.

    Exit status: 0 when every file was read, 1 when some were not, 2 for a wrong call.
    """
    if out is None and (people or column or site or require_views or correct or same_people):
        raise InputError(
            "--people, --column, --site, --require-views, --correct and --same-people describe a "
            "survey. Add --out DIR, the folder to keep it in."
        )

    from dentalscreen.cli.listing import list_results
    from dentalscreen.photos import find_photos
    from dentalscreen.screening import Screener

    warnings.filterwarnings("ignore", module="PIL")  # A result says what matters about a file.
    screener = Screener(model)
    conditions = screener.model.metadata.conditions
    if out is None:
        photos = find_photos(paths)
        if not photos:
            raise InputError(f"No photos were found in {', '.join(map(str, paths))}.")
        unreadable = list_results(
            screener.screen_many(photos),
            total=len(photos),
            conditions=conditions,
            style="json" if as_json else "table",
        )
    else:
        from dentalscreen.reports import closing_lines, write_outputs
        from dentalscreen.survey import Intake

        with Intake(
            paths,
            out,
            screener,
            people=people,
            columns=column,
            site=site,
            required_views=require_views,
            correct=correct,
            same_people=same_people,
        ) as intake:
            unreadable = list_results(
                intake,
                total=intake.total,
                conditions=conditions,
                style="json" if as_json else "problems" if intake.has_people else "table",
            )
            write_outputs(intake.survey)
            for line in closing_lines(intake):
                typer.echo(line, err=as_json)
    if unreadable:
        raise typer.Exit(1)
