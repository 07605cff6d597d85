"""Train the paper's network in its two phases, and write it as a model file."""

from collections import Counter
from dataclasses import replace

import torch

from dentalscreen.datasets import Dataset
from dentalscreen.errors import InputError
from dentalscreen.screening import Model, ModelMetadata
from dentalscreen.training.export import read_weights, training_record, write_model
from dentalscreen.training.fit import History, fit, is_main_process, run_folder
from dentalscreen.training.options import TrainOptions
from dentalscreen.training.paper.batches import (
    Photos,
    TrainingBatches,
    ValidationBatches,
    load_photos,
)
from dentalscreen.training.paper.graph import Graph
from dentalscreen.training.paper.lesson import Lesson
from dentalscreen.training.paper.network import BACKBONE, Network
from dentalscreen.training.paper.settings import PAPER, STRONGLY_AUGMENTED, Settings

ARCHITECTURE = "paper"


def train(dataset: Dataset, options: TrainOptions, settings: Settings = PAPER) -> None:
    """Learn from the labelled photos of `train`, stop by those of `val`, write `options.out`."""
    classes = [name for name in dataset.classes if any(e.label == name for e in dataset.examples)]
    start = Model(options.start_from).metadata if options.start_from else None
    if start:
        _require_same_network(start, classes)
        settings = replace(settings, size=start.architecture["size"], pretrained=False)
    training, validation = (
        load_photos([e for e in dataset.subset(split).examples if e.label], classes, settings.size)
        for split in ("train", "val")
    )
    _require_enough(training, validation, classes)
    used = replace(dataset, examples=(*training.examples, *validation.examples))
    counts, labels = Counter(example.label for example in training.examples), training.labels
    strong = STRONGLY_AUGMENTED if STRONGLY_AUGMENTED in classes else counts.most_common()[-1][0]

    torch.manual_seed(options.seed)
    network = Network(len(classes), pretrained=settings.pretrained)
    graph = Graph(network, classes, settings.size)
    if options.start_from:
        graph.load_state_dict(read_weights(options.start_from), strict=False)
    network.to(memory_format=torch.channels_last)

    folder = run_folder(used, options, settings)
    scale = (options.epochs or settings.head.epochs) / settings.head.epochs
    history: History = []
    for phase in (settings.head, settings.fine_tuning):
        lesson = Lesson(network, phase, labels, options.seed)
        history += fit(
            lesson,
            TrainingBatches(
                training, lesson, strong_class=classes.index(str(strong)), folder=folder
            ),
            ValidationBatches(validation, lesson),
            stage=phase.name,
            epochs=max(1, round(scale * phase.epochs)),
            folder=folder,
            devices=options.devices,
        )
    if not is_main_process():
        return

    metadata = ModelMetadata(
        architecture={"name": ARCHITECTURE, "backbone": BACKBONE, "size": settings.size},
        classes=classes,
        conditions=[classes[index] for index in graph.conditions],
        input_size=2 * settings.size,
        training=training_record(
            used,
            recipe=settings.name,
            seed=options.seed,
            history=history,
            start_from=options.start_from,
        ),
        figures={"accuracy": float(_kept_epoch(history, settings)["val_accuracy"])},
    )
    write_model(graph, metadata, options.out)


def _kept_epoch(history: History, settings: Settings) -> dict[str, float | str]:
    tuned = [row for row in history if row["stage"] == settings.fine_tuning.name]
    return min(tuned, key=lambda row: float(row["val_loss"]))


def _require_same_network(start: ModelMetadata, classes: list[str]) -> None:
    if start.architecture.get("name") != ARCHITECTURE:
        raise InputError("The paper's recipe can only start from a model that it made.")
    if start.classes != classes:
        raise InputError(
            f"The model has the classes {', '.join(start.classes)}, "
            f"but the data has {', '.join(classes)}. They must be the same."
        )


def _require_enough(training: Photos, validation: Photos, classes: list[str]) -> None:
    if len(classes) < 2:
        raise InputError("The paper's recipe needs photos labelled with at least two classes.")
    if missing := sorted(set(classes) - {example.label for example in training.examples}):
        raise InputError(
            f"No readable photo of {', '.join(missing)} is left to train on once copies and "
            "people are kept together. Add photos of other mouths, or remove the class."
        )
    if not validation.examples:
        raise InputError("No labelled photo is left for validation. Add photos of other mouths.")
