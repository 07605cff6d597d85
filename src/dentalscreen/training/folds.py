"""Cross-validation with any recipe. Folds can run one at a time, anywhere, and be gathered."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dentalscreen.datasets import Dataset
from dentalscreen.evaluation import Evaluation, Run, run_model, score
from dentalscreen.files import replacing
from dentalscreen.screening import Model, Screener
from dentalscreen.training.fit import is_main_process, run_folder
from dentalscreen.training.options import TrainOptions
from dentalscreen.training.recipes import train_model

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CrossValidation:
    """Each fold's model and predictions are kept in `folder`; a finished fold is not run again."""

    recipe: str
    folds: Sequence[Dataset]
    options: TrainOptions

    @property
    def folder(self) -> Path:
        return self.options.out.with_suffix(".folds")

    def run_fold(self, number: int) -> None:
        """Train and test one fold, counting from 1."""
        dataset, model = self.folds[number - 1], self._model(number)
        results = self._results(number)
        if results.exists():
            _log.warning("Fold %d is already done.", number)
            return
        _log.warning("Fold %d of %d", number, len(self.folds))
        train_model(self.recipe, dataset, replace(self.options, out=model))
        if not is_main_process():
            return
        for outdated in self.folder.glob(f"fold-{number}.*.json"):
            outdated.unlink()
        screener = Screener(model)
        run = run_model(
            dataset, screener, split="test", trained_files=_trained_files(dataset, screener.model)
        )
        with replacing(results) as partial:
            partial.write_text(run.model_dump_json(), "utf-8")

    def run_all(self) -> Evaluation | None:
        """Finish every fold and score them together. `options.out` becomes the first fold's model.

        Only the main process of several devices' processes gets the evaluation.
        """
        numbers = range(1, len(self.folds) + 1)
        for number in numbers:
            self.run_fold(number)
        if not is_main_process():
            return None
        shutil.copyfile(self._model(1), self.options.out)
        runs = [Run.model_validate_json(self._results(number).read_bytes()) for number in numbers]
        split = "by file" if self._splits_groups() else "with copies and people kept together"
        return score(runs, data=self.folds[0].name, protocol=f"{len(runs)} folds, split {split}")

    def _model(self, number: int) -> Path:
        return self.folder / f"fold-{number}.onnx"

    def _results(self, number: int) -> Path:
        """Named after the data and the settings, so that another run's results are never used."""
        run = run_folder(self.folds[number - 1], self.options, self.recipe).name
        return self.folder / f"fold-{number}.{run}.json"

    def _splits_groups(self) -> bool:
        sides = {(example.group, example.split) for example in self.folds[0].examples}
        return len(sides) > len({group for group, _ in sides})


def _trained_files(dataset: Dataset, model: Model) -> set[str] | None:
    """The `train` split, unless the model also inherited photos: only fingerprints show those."""
    training = model.metadata.training
    if training and len(training.fingerprints) > sum(training.photos.values()):
        return None
    return {example.file for example in dataset.subset("train").examples}
