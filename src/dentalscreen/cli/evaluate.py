"""`dentalscreen evaluate`"""

from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    data: Annotated[Path, typer.Argument(help="Class folders, or a sheet of labels.")],
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A model other than the default.")
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="train, val, test or all. By default test, if the data has one."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write JSON and an HTML report here.")
    ] = None,
    robustness: Annotated[
        bool,
        typer.Option(
            "--robustness", help="Also screen eight changed copies of each labelled photo."
        ),
    ] = False,
) -> None:
    """Measure a model on labelled photos, with 95% intervals."""
    from dentalscreen import datasets, evaluation

    dataset = datasets.load_dataset(data)
    if out:
        out.mkdir(parents=True, exist_ok=True)  # A bad folder fails before the work, not after.
    result = evaluation.evaluate(dataset, model, split=split, robustness=robustness)
    page = out and evaluation.write_report(result, dataset, out)
    evaluation.print_summary(result)
    if page:
        typer.echo(f"Report: {page}")
