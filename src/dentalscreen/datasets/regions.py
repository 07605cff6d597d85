"""Read marked teeth and lesions from a COCO file."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PositiveFloat, ValidationError

from dentalscreen.datasets.dataset import TOOTH, Outline
from dentalscreen.datasets.names import class_name, file_name
from dentalscreen.errors import InputError


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: PositiveFloat
    height: PositiveFloat


class _Category(BaseModel):
    id: int | str
    name: str


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, float, float, float]
    segmentation: list[list[float]] | dict[str, Any] | None = None


class _Coco(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read_outlines(path: Path) -> dict[str, tuple[Outline, ...]]:
    """Each file's outlines. A run-length mask counts as its box."""
    try:
        coco = _Coco.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path} is not a COCO file. {first['msg']} {place}".strip()) from error

    images = {image.id: image for image in coco.images}
    categories = {category.id: class_name(category.name) for category in coco.categories}
    outlines = defaultdict(list)
    for number, annotation in enumerate(coco.annotations, 1):
        if annotation.image_id not in images or annotation.category_id not in categories:
            raise InputError(f"{path}: annotation {number} names an unlisted image or category.")
        image, category = images[annotation.image_id], categories[annotation.category_id]
        outline = _outline(annotation, image, TOOTH if category == "teeth" else category)
        outlines[file_name(image.file_name)].append(outline)
    return {file: tuple(found) for file, found in outlines.items()}


def _outline(annotation: _Annotation, image: _Image, category: str) -> Outline:
    sides = (image.width, image.height)
    x, y, width, height = annotation.bbox
    left, top, right, bottom = (
        min(max(value / sides[i % 2], 0.0), 1.0)
        for i, value in enumerate((x, y, x + width, y + height))
    )
    polygons = annotation.segmentation if isinstance(annotation.segmentation, list) else []
    return Outline(
        category,
        (left, top, right, bottom),
        tuple(tuple(v / sides[i % 2] for i, v in enumerate(p)) for p in polygons if len(p) >= 6),
    )
