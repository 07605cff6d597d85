"""Decode each photo once, then work out the findings."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from dentalscreen import photos
from dentalscreen.datasets.audit.findings import Audit, ClassSummary, Copies, File, Leak
from dentalscreen.datasets.audit.shortcuts import find_shortcuts, measure
from dentalscreen.datasets.copies import DECODE_SIDE, group_copies
from dentalscreen.datasets.dataset import SPLITS, Dataset, Example, gathered
from dentalscreen.datasets.groups import grouped
from dentalscreen.datasets.matching import Sketch
from dentalscreen.photos.finding import read_file

_PREVIEW_SIDE = 128
_SUMMARISED = ("longer side", "aspect ratio", "bits a pixel", "JPEG step")


@dataclass(frozen=True)
class _Inspection:
    sketch: Sketch
    measures: dict[str, float]
    preview: bytes


def audit_dataset(dataset: Dataset, *, on_photo: Callable[[], object] = lambda: None) -> Audit:
    """Copies are always searched for, even where the data names its groups."""
    seen: dict[str, _Inspection] = {}
    unreadable: dict[str, str] = {}
    inspections = photos.parallel_map(_inspect, dataset.examples)
    for example, inspection in zip(dataset.examples, inspections, strict=True):
        if isinstance(inspection, str):
            unreadable[example.file] = inspection
        else:
            seen[example.file] = inspection
        on_photo()

    numbers = group_copies(
        [seen[e.file].sketch if e.file in seen else None for e in dataset.examples]
    )
    examples = grouped(dataset, numbers).examples
    readable = [example for example in examples if example.file in seen]
    photographs = [same for same in gathered(examples, numbers) if same[0].file in seen]
    copies = [_copies(same, seen) for same in photographs if len(same) > 1]
    return Audit(
        data=dataset.name,
        files=len(examples),
        photographs=len(photographs),
        classes=[
            _class_summary(label, photographs, seen)
            for label in (*dataset.classes, None)
            if any(example.label == label for example in readable)
        ],
        copies=sorted(copies, key=lambda c: (not c.conflict, len(c.splits) < 2, -len(c.files))),
        split_sizes=Counter(example.split for example in examples if example.split),
        leaks=[
            Leak(
                group=str(group[0].group),
                files={split: [e.file for e in group if e.split == split] for split in splits},
            )
            for group in gathered(examples, (example.group for example in examples))
            if len(splits := _splits(group)) > 1
        ],
        unreadable=unreadable,
        shortcuts=find_shortcuts(readable, {file: one.measures for file, one in seen.items()}),
        groups={example.file: str(example.group) for example in examples},
    )


def _inspect(example: Example) -> _Inspection | str:
    """What is needed of a photo, or why it cannot be read."""
    try:
        data = read_file(example.path)
        photo = photos.decode(data, max_side=DECODE_SIDE)
    except photos.UnreadablePhoto as error:
        return str(error)
    preview = photos.encode_preview(photo, max_side=_PREVIEW_SIDE)
    return _Inspection(Sketch.of(photo), measure(data, photo), preview)


def _splits(examples: Sequence[Example]) -> list[str]:
    return [split for split in SPLITS if any(example.split == split for example in examples)]


def _copies(same: Sequence[Example], seen: Mapping[str, _Inspection]) -> Copies:
    # One file of each label and split comes first, so that the first few show any problem.
    kinds = gathered(same, ((example.label, example.split) for example in same))
    ordered = [kind[0] for kind in kinds] + [example for kind in kinds for example in kind[1:]]
    return Copies(
        group=str(same[0].group),
        files=[
            File(file=e.file, label=e.label, split=e.split, preview=seen[e.file].preview)
            for e in ordered
        ],
        exact=len(same) - len({seen[example.file].sketch.digest for example in same}),
        conflict=_conflict(same),
        splits=_splits(same),
    )


def _conflict(same: Sequence[Example]) -> str | None:
    labels = sorted({example.label for example in same if example.label})
    if len(labels) > 1:
        return f"labelled {' and '.join(labels)}"
    claims = {claim for e in same for claim in (*e.conditions.items(), ("teeth", e.teeth))}
    disputed = sorted(name for name, present in claims if present and (name, False) in claims)
    return f"{' and '.join(disputed)} both present and absent" if disputed else None


def _class_summary(
    label: str | None, photographs: Sequence[Sequence[Example]], seen: Mapping[str, _Inspection]
) -> ClassSummary:
    measures = [seen[e.file].measures for same in photographs for e in same if e.label == label]
    return ClassSummary(
        label=label,
        files=len(measures),
        photographs=sum(any(e.label == label for e in same) for same in photographs),
        medians={name: median(one[name] for one in measures) for name in _SUMMARISED},
    )
