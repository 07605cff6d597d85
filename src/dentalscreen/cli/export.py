"""`dentalscreen export`."""

import shutil
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dentalscreen.errors import InputError


class Kind(StrEnum):
    LETTERS = "letters"
    FHIR = "fhir"
    LABELS = "labels"
    REPORT = "report"


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A survey folder.")],
    to: Annotated[
        Kind,
        typer.Option(
            help="A printable letter a person, a FHIR R4 bundle, the reviewed photos as a data "
            "set, or the report and tables again after reviews."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write, instead of the survey's exports folder."),
    ] = None,
    text: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The letters' words, in a translation.")
    ] = None,
) -> None:
    """Write letters, FHIR or labels from a survey."""
    from dentalscreen import reports
    from dentalscreen.survey import EXPORTS, Survey

    if text and to is not Kind.LETTERS:
        raise InputError("--text is for --to letters.")
    if out and to is Kind.REPORT:
        raise InputError("The report is written in the survey folder, so --out does not apply.")
    exports = out or folder / EXPORTS
    with Survey(folder) as survey:
        if to in (Kind.LETTERS, Kind.FHIR) and not survey.people.count():
            raise InputError(f"{folder} has no people. Screen its photos again with --people.")
        if to is Kind.LETTERS:
            target, words = exports / "letters.html", exports / reports.LETTER_TEXT.name
            # A programme may have edited the copy that an earlier export left.
            text = text or (words if words.exists() else reports.LETTER_TEXT)
            count = reports.write_letters(survey, target, text=text)
            typer.echo(f"Letters: {count}. Open {target} in a browser and print it.")
            if text == reports.LETTER_TEXT:
                text = shutil.copyfile(text, words)
            typer.echo(f"To translate them or name a clinic, edit {text} and export again.")
        elif to is Kind.FHIR:
            target = exports / "fhir.json"
            typer.echo(f"People: {reports.write_fhir(survey, target)}. The bundle is {target}")
        elif to is Kind.LABELS:
            target = out or exports / "labels"
            typer.echo(
                f"Reviewed photos: {reports.write_labels(survey, target)}. To train on them:"
            )
            typer.echo(f"dentalscreen train {target} --from default --out adapted.onnx")
        else:
            reports.write_outputs(survey)
            typer.echo(f"The report: {folder / 'report.html'}")
