"""Run a model over labelled photos, keeping everything that scoring needs."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from pathlib import PurePath
from typing import Any

import numpy as np
from pydantic import BaseModel
from rich.console import Console
from rich.progress import track

from dentalscreen.datasets.dataset import TOOTH, Dataset, Example
from dentalscreen.datasets.fingerprints import KnownPhotos
from dentalscreen.errors import InputError
from dentalscreen.evaluation.model_summary import ModelSummary, summarise_model
from dentalscreen.evaluation.outlines import centre_is_marked, teeth_dice
from dentalscreen.evaluation.prediction import REFUSED, Prediction
from dentalscreen.evaluation.robustness import CHANGES
from dentalscreen.photos import Photo, UnreadablePhoto, decode, parallel_map
from dentalscreen.screening import Model, Outputs, Screener


class Run(BaseModel, frozen=True):
    """One model's predictions. Cross-validation has a run for each fold."""

    model: ModelSummary
    predictions: list[Prediction]
    unreadable: dict[str, str] = {}
    """File to cause."""
    kinds_trained_on: list[str] = []


def run_model(
    dataset: Dataset,
    screener: Screener,
    *,
    split: str | None,
    robustness: bool = False,
    trained_files: Collection[str] | None = None,
) -> Run:
    """Predict a split of a data set that has groups, or all of it.

    The photos that the model learnt from are `trained_files` if given, and are otherwise
    recognised by the fingerprints in the model.
    """
    examples = (dataset.subset(split) if split else dataset).examples
    training = screener.model.metadata.training
    known = KnownPhotos(training.fingerprints if training else [])

    def is_trained_on(example: Example) -> bool:
        return example in known if trained_files is None else example.file in trained_files

    def trained_on_by(keys: dict[str, str], wanted: Iterable[Example]) -> set[str]:
        return _keys_with_any(is_trained_on, dataset, keys, wanted)

    kinds = _kinds(dataset)
    groups = {example.file: str(example.group) for example in dataset.examples}
    trained_groups = trained_on_by(groups, examples)

    def predict(example: Example) -> Prediction | UnreadablePhoto:
        try:
            prediction = _predict(screener, example, robustness)
        except UnreadablePhoto as error:
            return error
        trained_on = example.group in trained_groups
        return prediction.model_copy(
            update={"trained_on": trained_on, "kind": kinds.get(example.file)}
        )

    console = Console(stderr=True)
    answers = track(
        parallel_map(predict, examples),
        "Evaluating",
        total=len(examples),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    by_file = {example.file: answer for example, answer in zip(examples, answers, strict=True)}
    return Run(
        model=summarise_model(screener),
        predictions=[answer for answer in by_file.values() if isinstance(answer, Prediction)],
        unreadable={f: str(e) for f, e in by_file.items() if isinstance(e, UnreadablePhoto)},
        kinds_trained_on=sorted(trained_on_by(kinds, examples)),
    )


def _keys_with_any(
    holds: Callable[[Example], bool],
    dataset: Dataset,
    key_of_file: dict[str, str],
    wanted: Iterable[Example],
) -> set[str]:
    """The keys of the `wanted` photos that any photo of the data set which `holds` shares."""
    members: dict[str, list[Example]] = {
        key_of_file[example.file]: [] for example in wanted if example.file in key_of_file
    }
    for example in dataset.examples:
        if (key := key_of_file.get(example.file)) in members:
            members[key].append(example)
    found = parallel_map(lambda examples: any(map(holds, examples)), members.values())
    return {key for key, any_holds in zip(members, found, strict=True) if any_holds}


def _kinds(dataset: Dataset) -> dict[str, str]:
    """`xray-12.jpg` is of the kind `xray`, if another photo without teeth is too."""
    kinds = {
        example.file: re.sub(r"[\W\d_]+$", "", PurePath(example.file).stem)
        for example in dataset.examples
        if example.teeth is False
    }
    counts = Counter(kinds.values())
    return {file: kind if kind and counts[kind] > 1 else "other" for file, kind in kinds.items()}


def _predict(screener: Screener, example: Example, robustness: bool) -> Prediction:
    photo = decode(example.path, max_side=screener.max_side)
    metadata = screener.model.metadata
    check = _outputs(screener.photo_check, photo)
    found = check if screener.model is screener.photo_check else _outputs(screener.model, photo)
    causes = [None, *screener.photo_check.metadata.retake_advice]
    teeth = [outline for outline in example.outlines if outline.category == TOOTH]
    on_lesion = {
        name: centre_is_marked(boxes[0], marks) if scores[0] > 0 else None
        for name, boxes, scores in zip(
            metadata.conditions, found["boxes"], found["box_scores"], strict=True
        )
        if example.conditions.get(name)
        and (marks := [outline for outline in example.outlines if outline.category == name])
    }

    def named(names: list[str], output: str) -> dict[str, Any]:
        return dict(zip(names, found[output].tolist(), strict=True))

    return Prediction(
        file=example.file,
        source=example.source,
        group=str(example.group),
        true_label=example.label,
        true_conditions=dict(example.conditions),
        teeth=example.teeth,
        label=metadata.classes[int(found["label"])],
        class_probabilities=named(metadata.classes, "class_probabilities"),
        probabilities=named(metadata.conditions, "probabilities"),
        present=named(metadata.conditions, "present"),
        uncertain=bool(found["uncertain"]),
        refusal=causes[int(check["retake"])],
        on_lesion=on_lesion,
        teeth_dice=teeth_dice(found["teeth_map"], found["view"], teeth)
        if teeth and "teeth_map" in found
        else None,
        outcome_when=_outcomes_when_changed(screener, photo)
        if robustness and example.label in metadata.classes
        else {},
    )


def _outputs(model: Model, photo: Photo) -> Outputs:
    outputs = model.run(photo.shrunk(model.metadata.input_size).pixels)
    if not np.isfinite(outputs["probabilities"]).all():
        raise InputError(f"{model.path} gives no valid probabilities. Train it again.")
    return outputs


def _outcomes_when_changed(screener: Screener, photo: Photo) -> dict[str, str]:
    return {
        name: screener.screen(change(photo.image)).label or REFUSED
        for name, change in CHANGES.items()
    }
