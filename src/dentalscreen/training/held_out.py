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
    return replace(dataset, examples=tuple(examples))


def evaluate_held_out(dataset: Dataset, model: Model) -> Evaluation | None:
    """On `test`, or on `val` if there is none; `None` for a model of quite other classes."""
    if set(model.metadata.classes).isdisjoint(dataset.classes):
        return None
    return evaluate(dataset, model, split="test" if dataset.subset("test").examples else "val")
