"""Turn a trained graph's scores into probabilities and decisions. `test` is never read."""

import logging
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score

from dentalscreen.datasets.dataset import Dataset, Example
from dentalscreen.photos import decode, parallel_map
from dentalscreen.screening import HEALTHY
from dentalscreen.training.default.damage import askew
from dentalscreen.training.default.graph import (
    INPUT_SIZE,
    UNCERTAIN_WITHIN,
    Evidence,
    ScreeningGraph,
)
from dentalscreen.training.default.library import Pixels, sampling_shares

FEWEST_OF_EACH = 5
USUAL_PHOTOS = 1000
TEETH_REFUSED = 0.01
LEAST_PRIOR_ODDS = 1 / 2
MISS_COST = 1.25
"""In false alarms. Many thresholds do about as well, and of those the lower are safer."""
HEALTHY_REFERRED = 0.01
"""For each condition and photo: five photos and two conditions refer about one in ten at most."""

_log = logging.getLogger(__name__)


@torch.no_grad()
def gather_evidence(
    graph: ScreeningGraph,
    examples: Sequence[Example],
    alter: Callable[[Pixels], Pixels] = np.asarray,
) -> list[Evidence]:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    graph.to(device).eval()
    photos = parallel_map(lambda e: decode(e.path, max_side=INPUT_SIZE).pixels, examples)
    seen = (graph.examine(torch.tensor(alter(pixels), device=device)) for pixels in photos)
    evidence = [Evidence(*(part.cpu() for part in parts)) for parts in seen]
    graph.cpu()
    return evidence


def learn_what_is_usual(graph: ScreeningGraph, train: Dataset, seed: int) -> None:
    """Fit the photo check to photos of teeth, well and badly aimed, if there are enough."""
    examples = [example for example in train.examples if example.teeth]
    if len(examples) < USUAL_PHOTOS:
        return
    rng, shares = np.random.default_rng(seed), sampling_shares(examples)
    first, second = (
        [examples[i] for i in rng.choice(len(examples), USUAL_PHOTOS, False, shares)]
        for _ in range(2)
    )
    evidence = gather_evidence(graph, first) + gather_evidence(
        graph, second, lambda pixels: askew(pixels, rng)
    )
    graph.strangeness.fit([seen.summary for seen in evidence if seen.shows_teeth.min() > 0])


def calibrate(graph: ScreeningGraph, val: Dataset, evidence: Sequence[Evidence]) -> None:
    """Where `val` has too few photos to set a number, the graph keeps the one that it has."""
    _calibrate_photo_check(graph, val, evidence)
    _calibrate_conditions(graph, val, evidence)
    _calibrate_classes(graph, val, evidence)


def _calibrate_photo_check(
    graph: ScreeningGraph, val: Dataset, evidence: Sequence[Evidence]
) -> None:
    teeth = [seen for seen, example in zip(evidence, val.examples, strict=True) if example.teeth]
    if not teeth:
        return
    usual = [float(graph.strangeness(seen.summary, seen.shows_teeth)) for seen in teeth]
    graph.strangeness.limit.clamp_(min=float(np.quantile(usual, 1 - TEETH_REFUSED)))
    if any(example.teeth is False for example in val.examples):
        weakest = np.quantile([float(seen.shows_teeth.min()) for seen in teeth], TEETH_REFUSED)
        graph.teeth_threshold.fill_(float(np.clip(weakest, 0, 2)))


def _calibrate_conditions(
    graph: ScreeningGraph, val: Dataset, evidence: Sequence[Evidence]
) -> None:
    healthy = np.array([example.label == HEALTHY for example in val.examples])
    for index, name in enumerate(val.conditions):
        scores = np.array([float(seen.conditions[index]) for seen in evidence])
        present = np.array([e.conditions.get(name) is True for e in val.examples])
        absent = np.array([e.conditions.get(name) is False for e in val.examples])
        # A few photos beat no calibration at all, but not an earlier model's.
        if min(present.sum(), absent.sum()) < (FEWEST_OF_EACH if graph.offsets[index] else 1):
            _log.warning("Too few val photos with and without %s to set its threshold.", name)
            continue
        known = present | absent
        # How rare a condition is in a data set says little about the people who will be screened.
        weights = {False: 1.0, True: max(1, absent.sum() / present.sum() * LEAST_PRIOR_ODDS)}
        line = LogisticRegression(class_weight=weights).fit(scores[known, None], present[known])
        graph.slopes[index] = max(float(line.coef_[0, 0]), 0.1)
        graph.offsets[index] = float(line.intercept_[0])
        odds = scores * float(graph.slopes[index]) + float(graph.offsets[index])
        threshold = _best_threshold(odds[present], odds[absent])
        referring = np.quantile(odds[healthy if healthy.any() else absent], 1 - HEALTHY_REFERRED)
        graph.thresholds[index] = threshold
        graph.strong_thresholds[index] = max(threshold + UNCERTAIN_WITHIN, float(referring), 0)


def _calibrate_classes(graph: ScreeningGraph, val: Dataset, evidence: Sequence[Evidence]) -> None:
    """A network knows its few photos of a rare class by heart, and so underrates new ones."""
    labelled = [(s, e) for s, e in zip(evidence, val.examples, strict=True) if e.label]
    labels = np.array([val.classes.index(str(e.label)) for _, e in labelled], int)
    counts = np.bincount(labels, minlength=len(val.classes))
    if counts.min() < FEWEST_OF_EACH:
        return
    scores = np.array([seen.classes.tolist() for seen, _ in labelled])

    def balanced_loss(line: NDArray[np.float64]) -> float:
        losses = -log_softmax(scores * line[0] + line[1:], axis=1)[np.arange(len(labels)), labels]
        return float((losses / counts[labels]).sum() + 0.01 * np.square(line - start).sum())

    start = np.eye(1 + len(counts))[0]
    best = minimize(balanced_loss, start).x
    graph.class_slope.fill_(best[0])
    graph.class_offsets.copy_(torch.from_numpy(best[1:]))


def validation_figures(
    graph: ScreeningGraph, val: Dataset, evidence: Sequence[Evidence]
) -> dict[str, float]:
    """Each class's recall and their mean. A refusal counts as an error."""
    truth, answers = [], []
    for example, seen in zip(val.examples, evidence, strict=True):
        if example.label:
            outputs = graph.decide(seen)
            truth.append(example.label)
            answers.append("" if outputs["retake"] else val.classes[int(outputs["label"])])
    names = [name for name in val.classes if name in truth]
    if not names:
        return {}
    recalls = recall_score(truth, answers, labels=names, average=None)
    by_class = {f"val_recall_{n}": float(r) for n, r in zip(names, recalls, strict=True)}
    return {"val_balanced_accuracy": float(recalls.mean()), **by_class}


def _best_threshold(present: NDArray[np.float64], absent: NDArray[np.float64]) -> float:
    """The least costly in misses and false alarms, smoothed so that no single photo decides.

    It stays between probabilities of 0.15 and 0.85, where a few dozen photos can still place it.
    """
    candidates = np.linspace(-1.75, 1.75, 71)[:, None]
    found = np.tanh(present - candidates).mean(1)
    false_alarms = np.tanh(absent - candidates).mean(1)
    return float(candidates[np.argmax(MISS_COST * found - false_alarms), 0])
