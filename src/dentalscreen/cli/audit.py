"""`dentalscreen audit`."""

from pathlib import Path
from typing import Annotated

import typer


def audit(
    data: Annotated[
        Path,
        typer.Argument(
            metavar="DATA", help="Class folders, a sheet, or a folder with a labels.csv."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write groups.csv, audit.json and audit.html here."),
    ] = None,
) -> None:
    """Find copies, conflicting labels, leaks, unreadable files and shortcuts in a data set."""
    from rich.console import Console
    from rich.progress import Progress

    from dentalscreen.datasets import load_dataset
    from dentalscreen.datasets.audit import audit_dataset, prepare_folder, summary, write_audit

    dataset = load_dataset(data)
    if out:
        prepare_folder(out)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        reading = progress.add_task("Reading photos", total=len(dataset.examples))
        progress.add_task("Comparing them", total=None)
        findings = audit_dataset(dataset, on_photo=lambda: progress.advance(reading))

    for heading, sentence in summary(findings).items():
        typer.echo(f"{heading + ':':<20}{sentence}")
    if out:
        typer.echo(f"{'Report:':<20}{write_audit(findings, out)}")
    else:
        typer.echo("Add --out DIR to see which files these are.")
