"""`default` and the recipes that start from its models: from a data set to a model file."""

from collections.abc import Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import replace
from typing import Any

import lightning
import numpy as np
import torch

from dentalscreen.datasets import TOOTH, Dataset
from dentalscreen.errors import InputError
from dentalscreen.screening import DEFAULT_MODEL, HEALTHY, Model, ModelMetadata
from dentalscreen.training.default.batches import Epochs, RandomViews, first_batches, plain_batches
from dentalscreen.training.default.calibration import (
    calibrate,
    gather_evidence,
    learn_what_is_usual,
    validation_figures,
)
from dentalscreen.training.default.graph import INPUT_SIZE, ScreeningGraph
from dentalscreen.training.default.lesson import Lesson, Recovery, as_screened
from dentalscreen.training.default.library import (
    TrainingPhoto,
    load_photos,
    map_teeth,
    sampling_shares,
)
from dentalscreen.training.default.network import Network
from dentalscreen.training.default.photo_check import RETAKE_ADVICE
from dentalscreen.training.default.settings import DEFAULT, Settings, Slimming, Stage
from dentalscreen.training.default.slimming import load_slimmed, slim
from dentalscreen.training.export import training_record, write_model
from dentalscreen.training.fit import History, fit, is_main_process, run_folder
from dentalscreen.training.options import TrainOptions

SLIMMING_VIEWS = 640


def train(dataset: Dataset, options: TrainOptions, settings: Settings = DEFAULT) -> None:
    """Learn from `train`, calibrate on `val`, and write `options.out`. `test` is never read."""
    lightning.seed_everything(options.seed, verbose=False)
    if options.start_from is None and not (settings.teaching and _teaches_photo_check(dataset)):
        options = replace(options, start_from=DEFAULT_MODEL)
    if options.start_from:
        dataset = _in_class_order(dataset, Model(options.start_from).metadata.classes)
    run = _Run(dataset, options, settings)
    graph = run.adapt() if options.start_from else run.learn_everything()
    if is_main_process():
        finish(graph, dataset, options, recipe=settings.name, history=run.history)


def finish(
    graph: ScreeningGraph, dataset: Dataset, options: TrainOptions, *, recipe: str, history: History
) -> None:
    """Calibrate the graph and write it."""
    learn_what_is_usual(graph, dataset.subset("train"), options.seed)
    val = dataset.subset("val")
    evidence = gather_evidence(graph, val.examples)
    calibrate(graph, val, evidence)
    metadata = ModelMetadata(
        architecture=graph.architecture,
        classes=list(dataset.classes),
        conditions=list(dataset.conditions),
        input_size=INPUT_SIZE,
        retake_advice=RETAKE_ADVICE,
        training=training_record(
            dataset,
            recipe=recipe,
            seed=options.seed,
            history=history,
            start_from=options.start_from,
        ),
        figures=validation_figures(graph, val, evidence),
    )
    write_model(graph, metadata, options.out)


class _Run:
    """The stages of one training run."""

    def __init__(self, dataset: Dataset, options: TrainOptions, settings: Settings) -> None:
        self.dataset, self.options, self.settings = dataset, options, settings
        self.folder = run_folder(dataset, options, settings)
        self.photos, self.val_photos = load_photos(dataset, "train"), load_photos(dataset, "val")
        if not (self.photos and self.val_photos and dataset.conditions):
            raise InputError("Training needs train and val photos, and a class besides healthy.")
        self.history: History = []

    def learn_everything(self) -> ScreeningGraph:
        settings = self.settings
        graph = ScreeningGraph(
            settings.scout, settings.examiner, self.dataset.classes, pretrained=settings.pretrained
        )
        teacher = self._new_teacher(graph)
        # Few sources outline their teeth. A short first lesson lets the teacher frame the rest.
        self._teach("teacher, first look", teacher, share=0.3)
        map_teeth(self.photos + self.val_photos, teacher)
        self._teach("teacher", teacher)
        self._study(graph, teacher=teacher, scout=graph.scout, imitate_features=True)
        return self._slim(graph)

    def adapt(self) -> ScreeningGraph:
        """Keep an earlier model's scout, and with it the refusal of photos without teeth."""
        assert self.options.start_from
        earlier = ScreeningGraph.load(self.options.start_from)
        map_teeth(self.photos + self.val_photos, earlier.scout)
        same_classes = earlier.class_names == self.dataset.classes
        if self.settings.student is None:
            if not same_classes:
                known = ", ".join(earlier.class_names)
                raise InputError(
                    f"Slimming keeps a model's classes ({known}), and the data has others."
                )
            return self._slim(earlier)
        graph = deepcopy(earlier) if same_classes else _with_classes(earlier, self.dataset.classes)
        if self.settings.teaching:
            teacher = self._new_teacher(graph)
            self._teach("teacher", teacher)
            self._study(graph, teacher=teacher, imitate_features=True)
        else:
            # The earlier model holds the student back from forgetting what the new photos lack.
            self._study(
                graph, teacher=earlier.examiner if same_classes else None, teacher_weight=0.2
            )
        return graph

    def _new_teacher(self, graph: ScreeningGraph) -> Network:
        return Network(
            self.settings.teacher,
            conditions=len(self.dataset.conditions),
            classes=len(self.dataset.classes),
            view_size=graph.examiner.size,
            pretrained=self.settings.pretrained,
        )

    def _teach(self, name: str, teacher: Network, share: float = 1) -> None:
        assert self.settings.teaching
        views = RandomViews(self.photos, self.dataset, teacher.view_size)
        self._fit(name, teacher, views, self.settings.teaching, share)

    def _study(self, graph: ScreeningGraph, scout: Network | None = None, **lesson: Any) -> None:
        assert self.settings.student
        wide_size = scout.size if scout else None
        views = RandomViews(self.photos, self.dataset, graph.examiner.size, wide_size)
        self._fit("student", graph.examiner, views, self.settings.student, scout=scout, **lesson)

    def _slim(self, graph: ScreeningGraph) -> ScreeningGraph:
        for slimming in self.settings.slimmings:
            self._slim_one(graph, slimming)
        return graph

    def _slim_one(self, graph: ScreeningGraph, slimming: Slimming) -> None:
        network = getattr(graph.cpu().to(memory_format=torch.channels_last), slimming.network)
        close, wide = (None, network.size) if network is graph.scout else (network.size, None)
        views, original = RandomViews(self.photos, self.dataset, close, wide), deepcopy(network)
        # A resumed run, and each of several processes, must drop the same channels.
        torch.manual_seed(self.options.seed)
        samples = first_batches(views, min(SLIMMING_VIEWS, 4 * len(self.photos)))
        slim(network, map(as_screened, samples), slimming.share)
        name = f"slim {slimming.network}"
        self._fit(name, network, views, slimming.recovery, kind=Recovery, teacher=original)

    def _fit(
        self,
        name: str,
        network: Network,
        views: RandomViews,
        stage: Stage,
        share: float = 1,
        kind: type[Lesson] = Lesson,
        **lesson: Any,
    ) -> None:
        if self.options.epochs:
            share *= self.options.epochs / self.settings.epochs
        batch_size = min(stage.batch_size, max(4, len(self.photos)))
        stage = replace(stage, batch_size=batch_size)
        with closing(Epochs(views, batch_size, self.options.devices)) as batches:
            self.history += fit(
                kind(network, stage, _class_weights(self.photos, self.dataset), **lesson),
                batches,
                plain_batches(self.val_photos, self.dataset, network.view_size, batch_size),
                stage=name,
                epochs=max(1, round(stage.epochs * share)),
                folder=self.folder,
                devices=self.options.devices,
            )


def _teaches_photo_check(dataset: Dataset) -> bool:
    examples = dataset.subset("train").examples
    outlined = any(outline.category == TOOTH for e in examples for outline in e.outlines)
    return outlined and any(example.teeth is False for example in examples)


def _in_class_order(dataset: Dataset, known: Sequence[str]) -> Dataset:
    """Photos that lack one of an earlier model's classes must not make the model lose it."""
    if not set(dataset.classes) <= set(known):
        return dataset
    conditions = tuple(name for name in known if name != HEALTHY)
    return replace(dataset, classes=tuple(known), conditions=conditions)


def _with_classes(earlier: ScreeningGraph, classes: tuple[str, ...]) -> ScreeningGraph:
    graph = ScreeningGraph(*earlier.backbones, classes, pretrained=False)
    shared = ("scout.", "examiner.", "strangeness.", "teeth_threshold")
    weights = earlier.state_dict().items()
    kept = {n: w for n, w in weights if n.startswith(shared) and ".findings." not in n}
    load_slimmed(graph, kept, strict=False)
    return graph


def _class_weights(photos: Sequence[TrainingPhoto], dataset: Dataset) -> torch.Tensor:
    """Each class counts alike, however often its photos are drawn."""
    examples = [photo.example for photo in photos]
    shares, labels = sampling_shares(examples), np.array([e.label for e in examples])
    drawn = np.array([shares[labels == name].sum() for name in dataset.classes])
    return torch.tensor((drawn.mean() + 1e-3) / (drawn + 1e-3), dtype=torch.float32)
