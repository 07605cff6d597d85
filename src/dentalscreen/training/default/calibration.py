"""Turn a trained graph's scores into probabilities and decisions, using validation photos only."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score

from dentalscreen.datasets.dataset import Dataset, Example
from dentalscreen.photos import decode, parallel_map
from dentalscreen.screening import HEALTHY
from dentalscreen.training.default.graph import INPUT_SIZE, Evidence, ScreeningGraph

FEWEST_OF_EACH = 5
TEETH_REFUSED = 0.01
HEALTHY_REFERRED = 0.01
"""For each condition and photo: five photos and two conditions refer about one in ten at most."""


@torch.no_grad()
def gather_evidence(graph: ScreeningGraph, examples: Sequence[Example]) -> list[Evidence]:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    graph.to(device).eval()
    photos = parallel_map(lambda e: decode(e.path, max_side=INPUT_SIZE).pixels, examples)
    seen = (graph.examine(torch.tensor(pixels, device=device)) for pixels in photos)
    evidence = [Evidence(*(part.cpu() for part in parts)) for parts in seen]
    graph.cpu()
    return evidence


def calibrate(graph: ScreeningGraph, val: Dataset, evidence: Sequence[Evidence]) -> None:
    """Where `val` has too few photos to set a number, the graph keeps the one that it has."""
    examples = val.examples
    teeth = [float(s.shows_teeth) for s, e in zip(evidence, examples, strict=True) if e.teeth]
    if any(example.teeth is False for example in examples) and teeth:
        graph.teeth_threshold.fill_(float(np.clip(np.quantile(teeth, TEETH_REFUSED), 0, 2)))

    healthy = np.array([example.label == HEALTHY for example in examples])
    for index, name in enumerate(val.conditions):
        scores = np.array([float(seen.conditions[index]) for seen in evidence])
        present = np.array([e.conditions.get(name) is True for e in examples])
        absent = np.array([e.conditions.get(name) is False for e in examples])
        if min(present.sum(), absent.sum()) < FEWEST_OF_EACH:
            continue
        known = present | absent
        line = LogisticRegression().fit(scores[known, None], present[known])
        graph.slopes[index] = max(float(line.coef_[0, 0]), 0.1)
        graph.offsets[index] = float(line.intercept_[0])
        odds = scores * float(graph.slopes[index]) + float(graph.offsets[index])
        threshold = _best_threshold(odds[present], odds[absent])
        referring = np.quantile(odds[healthy if healthy.any() else absent], 1 - HEALTHY_REFERRED)
        graph.thresholds[index] = threshold
        graph.strong_thresholds[index] = max(threshold, float(referring), 0)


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
    """The most sensitivity plus specificity, smoothed so that no single photo decides.

    It stays between probabilities of 0.15 and 0.85, where a few dozen photos can still place it.
    """
    candidates = np.linspace(-1.75, 1.75, 71)[:, None]
    found = np.tanh(present - candidates).mean(1)
    false_alarms = np.tanh(absent - candidates).mean(1)
    return float(candidates[np.argmax(found - false_alarms), 0])
