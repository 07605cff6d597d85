"""What the triage rule does to simulated people, assembled from a split's labelled photos.

A healthy person has only photos filed as healthy. An affected person has one photo filed under
the condition, and healthy ones for the rest. Every such set of photos is weighed by its chance,
so the figures have no noise of their own; the intervals resample the photos' groups.
"""

import argparse
import math
from collections import Counter
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np

from benchmarks.measuring import print_table
from dentalscreen.datasets import load_dataset
from dentalscreen.evaluation.intervals import estimate, fewest_groups
from dentalscreen.screening import HEALTHY, Screener
from dentalscreen.survey import Evidence, triage

REFERABLE = ("caries", "calculus")
OUTCOMES = {
    "Referred": lambda person: person.urgency == "prompt",
    "Referred or for review": lambda person: person.urgency in ("prompt", "review"),
    "`none_seen`": lambda person: person.urgency == "none_seen",
    "If weak findings referred too": lambda person: bool(set(person.findings) & set(REFERABLE)),
}


def simulate(photos, label, count):
    """An estimate for each outcome. `photos` are (label, evidence, group)."""
    photos = [photo for photo in photos if photo[0] in (label, HEALTHY if count > 1 else label)]
    # Photos that tell triage the same are one kind, which keeps the sets of photos few.
    kinds = list(dict.fromkeys(photo[:2] for photo in photos))
    kind_of_photo = np.array([[photo[:2] == kind for kind in kinds] for photo in photos], float)
    same_label = np.array([[one[0] == other[0] for one in kinds] for other in kinds], float)
    firsts = [index for index, kind in enumerate(kinds) if kind[0] == label]
    healthy = [index for index, kind in enumerate(kinds) if kind[0] == HEALTHY]
    sets = [
        (first, *rest)
        for first in firsts
        for rest in combinations_with_replacement(healthy, count - 1)
    ]
    orders = np.array([orderings(members[1:]) for members in sets])
    people = [triage(kinds[index][1] for index in members) for members in sets]
    columns = np.array(sets).T

    def chances(weights):
        amounts = weights @ kind_of_photo
        shares = amounts / (amounts @ same_label)
        return orders * math.prod(shares[:, column] for column in columns)

    labels, _, groups = zip(*photos, strict=True)
    for holds in OUTCOMES.values():
        mask = np.array([holds(person) for person in people], float)
        value = round(float(chances(np.ones((1, len(photos))))[0] @ mask), 9)
        trials = fewest_groups(groups, labels)
        found = estimate(value, lambda w, mask=mask: chances(w) @ mask, groups, trials=trials)
        if value == 0 and label == HEALTHY and holds is not OUTCOMES["`none_seen`"]:
            # No photo was flagged: that bound is for one photo, and a person has `count`.
            found = found.model_copy(update={"high": 1 - (1 - found.high) ** count})
        yield f"{found.value:.0%} ({found.low * 100:.0f}–{found.high * 100:.0f})"


def orderings(items):
    return math.factorial(len(items)) / math.prod(map(math.factorial, Counter(items).values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds labels.csv")
    parser.add_argument("--split", default="val")
    parser.add_argument("--model", type=Path, help="a model other than the default")
    options = parser.parse_args()

    labels = (*REFERABLE, HEALTHY)
    split = load_dataset(options.corpus).subset(options.split)
    examples = [example for example in split.examples if example.label in labels]
    screener = Screener(options.model)
    results = screener.screen_many(example.path for example in examples)
    photos = [
        (example.label, Evidence.of(result), example.group or example.file)
        for example, result in zip(examples, results, strict=True)
    ]
    sizes = Counter(example.label for example in examples)
    print(
        f"Model {screener.model.digest} on `{options.split}`: "
        f"{', '.join(f'{sizes[label]} {label}' for label in labels)} photos."
    )
    print_table(
        ["Simulated person", "Photos", *OUTCOMES],
        (
            [label.capitalize(), count, *simulate(photos, label, count)]
            for label in labels
            for count in (1, 5)
        ),
    )


if __name__ == "__main__":
    main()
