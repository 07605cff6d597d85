"""Training photos held in memory, each with its masks and the frame around its teeth."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from dentalscreen.datasets.dataset import TOOTH, Dataset, Example, Outline
from dentalscreen.errors import InputError
from dentalscreen.photos import UnreadablePhoto, decode, parallel_map
from dentalscreen.training.default.framing import frame_teeth
from dentalscreen.training.default.network import Network

Pixels = NDArray[np.uint8]

PHOTO_SIDE = 1024
MASK_SIDE = 128
FULL = 255
# How much a mask counts, out of FULL, where it is only a guess.
PREDICTED_TEETH, INSIDE_A_BOX = 128, 40


@dataclass
class TrainingPhoto:
    example: Example
    jpeg: Pixels
    """Compressed, so that a large data set fits in memory."""
    size: tuple[int, int]
    masks: Pixels
    """[1 + conditions, n, n] over the whole photo: teeth, then each condition."""
    trust: Pixels
    """How much each cell of `masks` counts; 0 where nothing is known."""
    frame: NDArray[np.float32]
    """The view that screening would take, in pixels."""

    def pixels(self) -> Pixels:
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR_RGB))

    @property
    def teeth_are_mapped(self) -> bool:
        return bool(self.trust[0, 0, 0])

    def reframe(self) -> None:
        """Frame the teeth, and with them any marked stump that has no outline as a tooth."""
        teeth = torch.from_numpy(self.masks.max(0) / np.float32(FULL))
        self.frame = frame_teeth(teeth, torch.tensor(self.size).float()).numpy()


def load_photos(dataset: Dataset, split: str) -> list[TrainingPhoto]:
    traced = {o.category for e in dataset.examples for o in e.outlines if o.polygons}
    examples = dataset.subset(split).examples
    return list(parallel_map(lambda e: _load(e, dataset.conditions, traced), examples))


@torch.no_grad()
def map_teeth(photos: Sequence[TrainingPhoto], network: Network) -> None:
    """Give the photos that have no outlines of teeth the teeth that `network` sees."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).eval()
    unmapped = [photo for photo in photos if photo.trust[0, 0, 0] != FULL]
    side = (network.view_size,) * 2

    def whole(photo: TrainingPhoto) -> Pixels:
        return np.asarray(cv2.resize(photo.pixels(), side, interpolation=cv2.INTER_AREA))

    with torch.autocast(device.type, enabled=device.type == "cuda"):
        for start in range(0, len(unmapped), 32):
            batch = unmapped[start : start + 32]
            views = torch.from_numpy(np.stack(list(parallel_map(whole, batch)))).to(device)
            teeth = network(views.permute(0, 3, 1, 2).float()).maps[:, 0].float().sigmoid()
            for photo, mask in zip(batch, teeth.cpu().numpy(), strict=True):
                photo.masks[0] = cv2.resize(mask, (MASK_SIDE, MASK_SIDE)) * FULL
                photo.trust[0] = PREDICTED_TEETH
                photo.reframe()


def sampling_shares(examples: Sequence[Example]) -> NDArray[np.float64]:
    """Draw rare pairings of source and finding more often, so that neither predicts the other."""
    kinds = [
        (e.source, e.teeth, frozenset(name for name, present in e.conditions.items() if present))
        for e in examples
    ]
    counts = Counter(kinds)
    weights = np.array([(counts[kind] + 30) ** -0.5 for kind in kinds])
    return np.asarray(weights / weights.sum())


def _load(example: Example, conditions: Sequence[str], traced: set[str]) -> TrainingPhoto:
    try:
        pixels = decode(example.path, max_side=PHOTO_SIDE).pixels
    except UnreadablePhoto as error:
        raise InputError(f"{example.file} cannot be trained on: {error}") from error
    finest = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    _, jpeg = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 96, *finest])

    masks = np.zeros((1 + len(conditions), MASK_SIDE, MASK_SIDE), np.uint8)
    trust = np.zeros_like(masks)
    for index, name in enumerate((TOOTH, *conditions)):
        outlines = [outline for outline in example.outlines if outline.category == name]
        present = bool(outlines) or None if name == TOOTH else example.conditions.get(name)
        if example.teeth is False or present is False:
            trust[index] = FULL
        elif present and outlines:
            masks[index], trust[index] = _draw(outlines), FULL
            boxes = _draw([outline for outline in outlines if not outline.polygons]) > 0
            # A box also holds sound enamel and gum: a poor guide, used only if there is no other.
            trust[index][boxes] = 0 if name in traced else INSIDE_A_BOX

    height, width = pixels.shape[:2]
    frame = np.array([0, 0, width, height], np.float32)
    photo = TrainingPhoto(example, jpeg, (width, height), masks, trust, frame)
    if photo.teeth_are_mapped:
        photo.reframe()
    return photo


def _draw(outlines: Sequence[Outline]) -> Pixels:
    side = 4 * MASK_SIDE
    canvas = np.zeros((side, side), np.uint8)
    for outline in outlines:
        left, top, right, bottom = outline.box
        for polygon in outline.polygons or [(left, top, right, top, right, bottom, left, bottom)]:
            cv2.fillPoly(canvas, [(np.reshape(polygon, (-1, 2)) * side).astype(np.int32)], FULL)
    return np.asarray(cv2.resize(canvas, (MASK_SIDE, MASK_SIDE), interpolation=cv2.INTER_AREA))
