"""Figures from made-up predictions, checked by hand and against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from dentalscreen.evaluation import REFUSED, Prediction
from dentalscreen.evaluation.condition_scores import score_condition
from dentalscreen.evaluation.label_scores import score_labels
from dentalscreen.evaluation.robustness import CHANGES, score_robustness

CLASSES = ["caries", "calculus", "healthy"]


def labelled(pairs, *, groups=None, **fields):
    return [
        Prediction(
            file=f"{n}.jpg",
            group=str(groups[n] if groups else n),
            true_label=truth,
            label=truth if outcome == REFUSED else outcome,
            refusal="dark" if outcome == REFUSED else None,
            **fields,
        )
        for n, (truth, outcome) in enumerate(pairs)
    ]


def scored(truths, probabilities, *, groups=None, **fields):
    return [
        Prediction(
            file=f"{n}.jpg",
            group=str(n if groups is None else groups[n]),
            label="healthy",
            true_conditions={"caries": bool(truth)},
            probabilities={"caries": probability},
            present={"caries": probability >= 0.5},
            **fields,
        )
        for n, (truth, probability) in enumerate(zip(truths, probabilities, strict=True))
    ]


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=25)
@given(st.lists(st.tuples(*map(st.sampled_from, (CLASSES, [*CLASSES, REFUSED]))), min_size=1))
def test_label_figures_are_scikit_learns(pairs):
    truth, outcome = zip(*pairs, strict=True)
    scores = score_labels(labelled(pairs), CLASSES)

    assert scores.accuracy.value == pytest.approx(metrics.accuracy_score(truth, outcome))
    balanced = metrics.balanced_accuracy_score(truth, outcome)
    assert scores.balanced_accuracy.value == pytest.approx(balanced)
    expected = metrics.classification_report(truth, outcome, output_dict=True, zero_division=0)
    for name, figures in scores.classes.items():
        precision = figures.precision.value if figures.precision else 0
        assert (precision, figures.recall.value, figures.f1.value) == pytest.approx(
            [expected[name][figure] for figure in ("precision", "recall", "f1-score")]
        )
    assert sum(sum(row.values()) for row in scores.confusion.values()) == len(pairs)


def test_a_refusal_is_an_error_but_not_a_false_all_clear():
    outcomes = ["caries", "caries", REFUSED, "healthy"]
    scores = score_labels(labelled([("caries", outcome) for outcome in outcomes]), CLASSES)

    assert scores.accuracy.value == 0.5
    assert scores.false_all_clear.value == 0.25
    assert scores.confusion == {"caries": {"caries": 2, "calculus": 0, "healthy": 1, REFUSED: 1}}


def test_a_missed_photo_with_two_conditions_is_a_false_all_clear():
    both = labelled([(None, "healthy")], true_conditions={"caries": True, "calculus": True})
    scores = score_labels(labelled([("caries", "caries")]) + both, CLASSES)

    assert (scores.false_all_clear.value, scores.false_all_clear.photos) == (0.5, 2)


def test_one_error_in_a_few_photos_gets_the_exact_interval():
    scores = score_labels(labelled([("caries", "caries")] * 15 + [("caries", "healthy")]), CLASSES)

    assert scores.accuracy.low == pytest.approx(0.6977, abs=1e-4)  # Clopper-Pearson for 15 of 16.
    assert scores.false_all_clear.high == pytest.approx(0.3023, abs=1e-4)


def test_accuracy_is_given_with_and_without_the_uncertain():
    sure = labelled([("caries", "caries")] * 3)
    unsure = labelled([("caries", "healthy"), ("caries", "caries")], uncertain=True)
    scores = score_labels(sure + unsure, CLASSES)

    assert scores.marked_uncertain.value == 0.4
    assert (scores.accuracy_when_sure.value, scores.accuracy_when_uncertain.value) == (1, 0.5)


def test_copies_do_not_narrow_an_interval():
    pairs = [("caries", "caries")] * 14 + [("caries", "healthy")] * 6
    once = score_labels(labelled(pairs), CLASSES).accuracy
    copied = score_labels(labelled(pairs * 10, groups=[*range(20)] * 10), CLASSES).accuracy
    distinct = score_labels(labelled(pairs * 10), CLASSES).accuracy

    assert (copied.low, copied.high) == (once.low, once.high)
    assert (copied.photos, copied.groups) == (200, 20)
    assert distinct.high - distinct.low < (once.high - once.low) / 2


def test_a_perfect_score_on_few_groups_does_not_claim_certainty():
    perfect = score_labels(labelled([("caries", "caries")] * 10), CLASSES)
    one_group = score_labels(labelled([("caries", "caries")] * 10, groups=["a"] * 10), CLASSES)

    assert perfect.accuracy.low == pytest.approx(0.6915, abs=1e-4)  # Clopper-Pearson for 10 of 10.
    assert perfect.false_all_clear.high == pytest.approx(0.3085, abs=1e-4)
    assert one_group.accuracy.low is None


def test_many_rare_classes_give_no_interval_rather_than_a_false_one():
    classes = [f"class {n}" for n in range(60)]
    pairs = [(name, outcome) for name in classes for outcome in (name, REFUSED)]
    balanced = score_labels(labelled(pairs), classes).balanced_accuracy

    assert (balanced.value, balanced.low) == (0.5, None)


def test_intervals_match_a_plain_bootstrap_with_scikit_learn():
    random = np.random.default_rng(1)
    groups = np.arange(160) // 2
    truth = random.random(160) < 0.4
    probability = (0.3 * truth + 0.7 * random.random(160)).round(1)  # Rounded, to make ties.
    names = np.array(["healthy", "caries"])
    pairs = zip(names[truth * 1], names[(probability >= 0.5) * 1], strict=True)
    labels = score_labels(labelled(list(pairs), groups=groups.tolist()), CLASSES)
    auc = score_condition(scored(truth, probability, groups=groups), "caries").auc

    plain = []
    for _ in range(400):
        weight = np.bincount(random.integers(80, size=80), minlength=80)[groups]
        plain.append(
            [
                metrics.roc_auc_score(truth, probability, sample_weight=weight),
                metrics.f1_score(truth, probability >= 0.5, average="macro", sample_weight=weight),
            ]
        )
    for figure, resamples in zip((auc, labels.macro_f1), np.transpose(plain), strict=True):
        expected = np.quantile(resamples, [0.025, 0.975])
        assert (figure.low, figure.high) == pytest.approx(expected, abs=0.015)


def test_condition_figures_by_hand():
    judged = scored([1, 1, 0, 0], [0.95, 0.25, 0.25, 0.05])
    refused = scored([1], [0.99], refusal="dark")
    unknown = labelled([("calculus", "caries")])
    scores = score_condition(judged + refused + unknown, "caries")

    assert scores.sensitivity.value == pytest.approx(1 / 3)
    assert scores.specificity.value == 1
    assert (scores.auc.value, scores.auc.photos) == (0.875, 4)
    assert scores.calibration_error.value == pytest.approx((0.05 + 0.5 + 0.05) / 4)
    assert scores.calibration == [(0.05, 0), (0.25, 0.5), (0.95, 1)]


def test_a_missed_finding_counts_against_the_regions():
    photos = [scored([1], [0.9], on_lesion={"caries": hit})[0] for hit in (True, False, None, None)]
    scores = score_condition(photos, "caries")

    assert (scores.region_on_lesion.value, scores.lesion_pointed_at.value) == (0.5, 0.25)
    assert scores.auc is None


def test_stability_weighs_classes_equally():
    steady = labelled([("caries", "caries")] * 9, outcome_when=dict.fromkeys(CHANGES, "caries"))
    lost = labelled([("calculus", "calculus")], outcome_when=dict.fromkeys(CHANGES, "healthy"))
    robustness = score_robustness(steady + lost)

    assert robustness.same_label["turned"].value == 0.5
    assert robustness.called_healthy["blurred"].value == 0.1
