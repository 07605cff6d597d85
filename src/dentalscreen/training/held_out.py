"""Test a new model on photos that it never saw."""

from dataclasses import replace

from dentalscreen.datasets import Dataset
from dentalscreen.errors import InputError
from dentalscreen.evaluation import Evaluation, evaluate
from dentalscreen.screening import Model


def leaving_out(dataset: Dataset, source: str) -> Dataset:
    """Move a whole source to `test`, with every photo that shares a group with one of its own."""
    groups = {example.group for example in dataset.examples if example.source == source}
    if not groups:
        sources = sorted({example.source for example in dataset.examples} - {""})
        raise InputError(
            f"{dataset.name} has no source '{source}'. Its sources: {', '.join(sources) or 'none'}."
        )
    examples = (replace(e, split="test") if e.group in groups else e for e in dataset.examples)
    rest = replace(dataset, examples=tuple(examples))
    learnt = {example.label for example in rest.subset("train").examples}
    if lost := sorted({e.label for e in dataset.subset("train").examples if e.label} - learnt):
        raise InputError(f"Without {source}, no photo of {', '.join(lost)} is left to train on.")
    return rest


def evaluate_held_out(dataset: Dataset, model: Model, source: str | None) -> Evaluation | None:
    """On a left-out source alone, else on `test`, else on `val`.

    `None` for a model of quite other classes.
    """
    if set(model.metadata.classes).isdisjoint(dataset.classes):
        return None
    if source:
        others_aside = (
            e if e.source == source else replace(e, split=None) for e in dataset.examples
        )
        found = evaluate(replace(dataset, examples=tuple(others_aside)), model, split="test")
        return found.model_copy(update={"protocol": f"the left-out source {source}"})
    return evaluate(dataset, model, split="test" if dataset.subset("test").examples else "val")
