"""`dentalscreen train`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from dentalscreen.errors import InputError

if TYPE_CHECKING:
    from dentalscreen.datasets import Dataset
    from dentalscreen.evaluation import Evaluation
    from dentalscreen.training.options import TrainOptions

_FOLDS = "Cross-validation"


def train(
    data: Annotated[Path, typer.Argument(help="Class folders, or a sheet of labels.")],
    out: Annotated[Path, Option(metavar="FILE", dir_okay=False, help="The model file to write.")],
    recipe: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="default, quick (with --from), slim, slim-scout, paper or paper-cached.",
        ),
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Adapt a model file, or 'default'.")
    ] = None,
    extra_labels: Annotated[
        Path | None, Option(metavar="SHEET", help="Further labels, never used for testing.")
    ] = None,
    leave_out: Annotated[
        str | None, Option(metavar="SOURCE", help="Only test on this source, never train on it.")
    ] = None,
    epochs: Annotated[
        int | None, Option(min=1, help="Of the longest stage; the others scale with it.")
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="Of the split and the training.")] = 0,
    devices: Annotated[int, Option(min=1, max=32, help="GPUs to spread over.")] = 1,
    folds: Annotated[
        int | None,
        Option(metavar="K", min=2, help="Test every photo once.", rich_help_panel=_FOLDS),
    ] = None,
    fold: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            help="Run only this fold. The same command without it gathers the folds.",
            rich_help_panel=_FOLDS,
        ),
    ] = None,
    split_by_file: Annotated[
        bool,
        Option(
            "--split-by-file",
            help="Deal files, as the paper does. Copies then leak into training.",
            rich_help_panel=_FOLDS,
        ),
    ] = False,
) -> None:
    """Train a model and test it on held-out photos. Run it again to resume."""
    _check_folds(folds, fold, split_by_file, leave_out)

    from dentalscreen import datasets
    from dentalscreen.screening import DEFAULT_MODEL
    from dentalscreen.training.extra_labels import with_extra_labels
    from dentalscreen.training.folds import CrossValidation
    from dentalscreen.training.held_out import leaving_out
    from dentalscreen.training.options import TrainOptions
    from dentalscreen.training.recipes import choose_recipe, train_model

    start_from = Path(start) if start else None
    if start == "default" or (recipe in ("quick", "slim", "slim-scout") and not start):
        start_from = DEFAULT_MODEL
    recipe = choose_recipe(recipe, start_from)
    options = TrainOptions(
        out=out, seed=seed, epochs=epochs, start_from=start_from, devices=devices
    )
    _check_out(options)

    dataset = datasets.load_dataset(data)
    if not dataset.conditions:
        raise InputError(
            f"{dataset.name} has no class besides healthy. "
            "Put the photos in a folder for each class, or give a sheet with a label column."
        )
    out.parent.mkdir(parents=True, exist_ok=True)  # A bad folder fails before the work, not after.
    if folds:
        splits = datasets.folds(dataset, folds, seed=seed, by_file=split_by_file)
    else:
        split = datasets.with_splits(dataset, seed=seed)
        splits = [leaving_out(split, leave_out) if leave_out else split]
    own_labels = splits[0]  # Without a `test` split, `val` is reported, and extra labels reach it.
    if extra_labels:
        splits = [with_extra_labels(split, extra_labels) for split in splits]

    if not folds:
        train_model(recipe, splits[0], options)
        _test(own_labels, options, leave_out)
    elif fold:
        CrossValidation(recipe, splits, options).run_fold(fold)
    elif evaluation := CrossValidation(recipe, splits, options).run_all():
        _report(evaluation, dataset, out)
        typer.echo(f"Model: {out} (the first fold's)")


def _check_folds(folds: int | None, fold: int | None, by_file: bool, leave_out: str | None) -> None:
    if not folds and (fold or by_file):
        raise InputError("--fold and --split-by-file need --folds K.")
    if folds and fold and fold > folds:
        raise InputError(f"--fold must be from 1 to {folds}.")
    if folds and leave_out:
        raise InputError("Choose --folds or --leave-out: they are two ways to hold photos out.")


def _check_out(options: "TrainOptions") -> None:
    if options.out.suffix != ".onnx":
        raise InputError(f"A model file's name ends in .onnx, and {options.out} does not.")
    if options.start_from and options.start_from.resolve() == options.out.resolve():
        raise InputError(f"{options.out} is the model to start from. Give --out another name.")


def _test(dataset: "Dataset", options: "TrainOptions", source: str | None) -> None:
    from dentalscreen.evaluation import print_comparison
    from dentalscreen.screening import Model
    from dentalscreen.training.fit import is_main_process
    from dentalscreen.training.held_out import evaluate_held_out

    if not is_main_process():
        return
    after = evaluate_held_out(dataset, Model(options.out), source)
    before = options.start_from and evaluate_held_out(dataset, Model(options.start_from), source)
    if after:
        _report(after, dataset, options.out)
    if before and after:
        print_comparison(before, after)
    typer.echo(f"Model: {options.out}")


def _report(evaluation: "Evaluation", dataset: "Dataset", model: Path) -> None:
    from dentalscreen.evaluation import print_summary, write_report

    print_summary(evaluation)
    typer.echo(f"Report: {write_report(evaluation, dataset, model.with_suffix('.report'))}")
