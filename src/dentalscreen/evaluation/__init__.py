"""Measure a model on labelled photos, with intervals. docs/evaluation.md defines each figure."""

from dentalscreen.evaluation.evaluating import evaluate
from dentalscreen.evaluation.intervals import Estimate
from dentalscreen.evaluation.prediction import REFUSED, Prediction
from dentalscreen.evaluation.report import write_report
from dentalscreen.evaluation.run import Run, run_model
from dentalscreen.evaluation.scoring import Evaluation, score
from dentalscreen.evaluation.terminal import print_comparison, print_summary

__all__ = [
    "REFUSED",
    "Estimate",
    "Evaluation",
    "Prediction",
    "Run",
    "evaluate",
    "print_comparison",
    "print_summary",
    "run_model",
    "score",
    "write_report",
]
