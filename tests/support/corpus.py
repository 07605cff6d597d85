"""A small labelled set of drawings, laid out like the real corpus."""

import csv
import json
from pathlib import Path

from dentalscreen.screening import CONDITIONS, HEALTHY
from tests.support.drawings import draw_mouth, draw_no_teeth

SIZE = (320, 240)
SPLITS = ["train"] * 6 + ["val"] * 3 + ["test"] * 3
SOURCES = ["north", "south"]
CATEGORIES = ["tooth", *CONDITIONS]


def write_corpus(folder: Path) -> Path:
    """12 drawings of each class and 12 without teeth, with `labels.csv` and `regions.json`."""
    rows, images, annotations = [], [], []
    for label in (*CONDITIONS, HEALTHY, ""):
        for number, split in enumerate(SPLITS):
            seed = len(rows)
            source = SOURCES[number % 2] if label else "not-teeth"
            file = f"{source}/{seed:03}.jpg"
            if label:
                drawing = draw_mouth(*{label} - {HEALTHY}, seed=seed, size=SIZE)
            else:
                drawing = draw_no_teeth(seed=seed, size=SIZE)
            (folder / source).mkdir(parents=True, exist_ok=True)
            drawing.image.save(folder / file, quality=92)
            rows.append(
                {"file": file, "source": source, "group": f"g{seed}", "split": split}
                | {"label": label, "teeth": int(bool(label))}
                | {name: int(name == label) if label else "" for name in CONDITIONS}
            )
            images.append({"id": seed, "file_name": file, "width": SIZE[0], "height": SIZE[1]})
            for category, boxes in drawing.boxes.items():
                annotations += [_annotation(seed, category, *box) for box in boxes]

    with (folder / "labels.csv").open("w", newline="") as sheet:
        writer = csv.DictWriter(sheet, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    coco = {
        "images": images,
        "categories": [{"id": n, "name": name} for n, name in enumerate(CATEGORIES, 1)],
        "annotations": [{"id": n, **annotation} for n, annotation in enumerate(annotations, 1)],
    }
    (folder / "regions.json").write_text(json.dumps(coco))
    return folder


def _annotation(image_id, category, left, top, right, bottom):
    return {
        "image_id": image_id,
        "category_id": CATEGORIES.index(category) + 1,
        "bbox": [left, top, right - left, bottom - top],
        "segmentation": [[left, top, right, top, right, bottom, left, bottom]],
    }
