"""Draw mouths, so that tests and examples need nobody's photo."""

from dataclasses import dataclass
from io import BytesIO

import numpy as np
from PIL import Image, ImageFilter

import dentalscreen.photos  # noqa: F401  (lets Pillow write HEIC)

SKINS = [(214, 152, 130), (176, 116, 96), (128, 80, 66), (98, 60, 50)]
LIP, GUM, THROAT = (176, 84, 90), (212, 112, 118), (46, 13, 18)
ENAMEL, ENAMEL_NECK, ENAMEL_EDGE = (236, 230, 214), (230, 216, 186), (204, 202, 194)
DECAY, TARTAR, STAIN = (60, 38, 17), (218, 194, 116), (184, 136, 70)

# Width and height of each tooth from the midline out, in half-widths of the picture.
UPPER_TEETH = [(0.205, 0.27), (0.155, 0.225), (0.135, 0.25), (0.095, 0.2), (0.075, 0.17)]
UPPER_TEETH += [(0.07, 0.15), (0.045, 0.12)]
LOWER_TEETH = [(0.135, 0.25), (0.14, 0.25), (0.14, 0.26), (0.115, 0.21), (0.1, 0.17)]
LOWER_TEETH += [(0.08, 0.15), (0.055, 0.12)]


@dataclass(frozen=True)
class Drawing:
    image: Image.Image
    boxes: dict[str, list[tuple[int, int, int, int]]]
    """Left, top, right, bottom in pixels, of each `tooth` and each finding."""


def draw_mouth(*findings, seed=0, size=(640, 480), extent=1.0) -> Drawing:
    """A front view showing any of `caries`, `calculus` and `discoloration`.

    `extent` scales the area of the caries lesion.
    """
    if unknown := set(findings) - {"caries", "calculus", "discoloration"}:
        raise ValueError(f"cannot draw {unknown}")
    canvas = _Canvas(seed, size)
    x, y, random = canvas.x, canvas.y, canvas.random
    opening = (np.abs(x / 0.86) ** 2.6 + np.abs(y / 0.43) ** 2.3) ** 0.41

    canvas.paint(1, GUM, 0.98 + 0.05 * np.cos(x * 36) * np.exp(-3 * x**2) + 0.03 * canvas.blotches)
    canvas.paint(_edge(0.07 + 0.3 * x**8 - np.abs(y - 0.04 + 0.1 * x**2), 0.05), THROAT)
    decayed = (random.choice([-1, 1]), random.integers(2))
    for teeth, direction in ((LOWER_TEETH, 1), (UPPER_TEETH, -1)):
        for side in (-1, 1):
            edges = np.cumsum([0] + [width for width, _ in teeth])
            for place, (width, height) in reversed(list(enumerate(teeth))):
                shown = {"discoloration"} if place < 3 else set()
                if direction == 1:
                    shown = {"calculus"} if place < 3 else set()
                elif (side, place) == decayed:
                    shown.add("caries")
                centre = side * (edges[place] + width / 2)
                _tooth(canvas, centre, width, height, direction, shown & set(findings), extent)

    canvas.pixels *= (
        (1 - 0.3 * x**2 - 0.7 * x**4).clip(0.1) * (1 - 0.45 * _edge(opening - 0.98, 0.16))
    )[..., None]
    _face(canvas, opening)
    return Drawing(canvas.developed(), canvas.boxes)


def draw_no_teeth(*, seed=0, size=(640, 480)) -> Drawing:
    """Closed lips."""
    canvas = _Canvas(seed, size)
    canvas.paint(1, THROAT)
    x, y = canvas.x, canvas.y + 0.02 * np.cos(canvas.x * 7)
    _face(canvas, 0.99 + 1.3 * np.abs(y) + 0.3 * np.abs(x / 0.75) ** 2.5)
    return Drawing(canvas.developed(), {})


def encoded(image: Image.Image, file_format="JPEG", **options) -> bytes:
    output = BytesIO()
    image.save(output, file_format, **{"quality": 92, **options})
    return output.getvalue()


class _Canvas:
    """Pixels, and coordinates that run from -1 to 1 across the picture, tilted a little."""

    def __init__(self, seed, size):
        self.random, self.size, self.boxes = np.random.default_rng(seed), size, {}
        self.skin = SKINS[seed % len(SKINS)]
        width, height = size
        rows, columns = np.indices((height, width), np.float32)
        tilt, zoom, dx, dy = self.random.uniform(-1, 1, 4).tolist()
        self.unit = min(width, height * 4 / 3) / 2 * (1.16 + 0.03 * zoom)
        x, y = (columns - width / 2) / self.unit, (rows - height / 2) / self.unit
        self.x, self.y = x + 0.06 * tilt * y + 0.04 * dx, y - 0.06 * tilt * x + 0.04 * dy
        self.blotches, self.speckle = self.noise(22, 16), self.noise(110, 80)
        self.streaks = self.noise(90, 7)
        self.pixels = np.zeros((height, width, 3), np.float32)

    def noise(self, across, down):
        cells = self.random.standard_normal((down, across), np.float32)
        return np.asarray(Image.fromarray(cells).resize(self.size, Image.Resampling.BICUBIC))

    def paint(self, cover, colour, light=1.0, *, window=np.s_[:, :], mark=None):
        under = self.pixels[window]
        colour = np.asarray(colour, np.float32) * np.asarray(light, np.float32)[..., None]
        under += (colour - under) * np.asarray(cover, np.float32)[..., None]
        if mark and (box := Image.fromarray(cover > 0.5).getbbox()):
            top, left = window[0].start, window[1].start
            box = tuple(a + b for a, b in zip(box, (left, top, left, top), strict=True))
            self.boxes.setdefault(mark, []).append(box)

    def window(self, x, y, reach):
        """The rows and columns within `reach` of a point."""
        width, height = self.size
        return tuple(
            slice(max(0, int(mid + (at - reach) * self.unit)), int(mid + (at + reach) * self.unit))
            for mid, at in ((height / 2, y), (width / 2, x))
        )

    def developed(self):
        grain = 1.6 * self.random.standard_normal(self.x.shape, np.float32)[..., None]
        image = Image.fromarray((self.pixels + grain).clip(0, 255).astype(np.uint8))
        return image.filter(ImageFilter.GaussianBlur(self.unit / 700))


def _tooth(canvas, centre, width, height, direction, findings, extent):
    jitter = canvas.random.uniform(-1, 1, 4).tolist()
    bite = (0.035 if direction == 1 else 0.03) - 0.11 * centre**2 + 0.008 * jitter[0]
    window = canvas.window(centre, bite + direction * height / 2, height / 2 + 0.13)
    blotches, speckle = canvas.blotches[window], canvas.speckle[window]
    streaks = canvas.streaks[window]
    # `along` runs from the biting edge (0) to the gum (1), `across` from side (-1) to side (1).
    along = (canvas.y[window] - bite) * direction / height
    across = (canvas.x[window] - centre) / (width * 0.515) + 0.08 * jitter[1] * along
    cusp = 5.0 if abs(centre) < 0.35 else 2.6
    power = np.where(along < 0.36, cusp, 2.1).astype(np.float32)
    lengthwise = np.where(along < 0.36, (0.36 - along) / 0.36, (along - 0.36) / 0.64)
    radius = (np.abs(across) ** power + lengthwise**power) ** (1 / power)
    inside = _edge(1 - radius, 0.035)

    def paint(cover, colour, light=1.0, mark=None):
        canvas.paint(cover, colour, light, window=window, mark=mark)

    paint(0.5 * _edge(1.2 - radius, 0.14) * _edge(along - 0.55, 0.2), (226, 138, 140))
    paint(0.55 * _edge(1.04 - radius, 0.06), (96, 34, 38))
    light = 1 - 0.2 * radius.clip(0, 1) ** 5 - 0.05 * across + 0.01 * streaks + 0.015 * jitter[2]
    paint(inside, ENAMEL, light, "tooth")
    paint(inside * _edge(along - 0.72, 0.4), ENAMEL_NECK, light)
    paint(inside * 0.7 * _edge(0.1 - along, 0.14), ENAMEL_EDGE, light)
    if "discoloration" in findings:
        cover = inside * _edge(along - 0.34 + 0.07 * streaks + 0.06 * blotches, 0.42)
        paint(cover, STAIN, light + 0.025 * speckle, "discoloration")
    if "calculus" in findings:
        crust = along + 0.26 * across**2 + 0.035 * speckle - 0.62
        cover = _edge(crust, 0.04) * _edge(1.17 - radius + 0.04 * speckle, 0.04)
        paint(cover, TARTAR, 0.95 + 0.055 * speckle, "calculus")
    shine = np.exp(-(((across + 0.3) / 0.17) ** 2) - ((along - 0.52 + 0.1 * jitter[3]) / 0.11) ** 2)
    paint(0.8 * _edge(shine * (1 + 0.3 * speckle) - 0.6, 0.4), (255, 253, 246))
    if "caries" in findings:
        away = np.hypot((across - 0.2 * np.sign(centre)) * width / 2, (along - 0.42) * height * 0.8)
        away = away / (0.046 * extent**0.5) + 0.07 * speckle
        paint(0.55 * inside * _edge(1.25 - away, 0.45), (150, 118, 92))
        paint(inside * _edge(1 - away, 0.12), DECAY, 0.62 + 0.5 * away.clip(0, 1), "caries")


def _face(canvas, opening):
    """Lips and skin, wherever `opening` exceeds 1."""
    lip = (opening - 1) / 0.3
    bulge = np.sin(np.pi * lip.clip(0, 1) ** 0.7)
    colour = 0.7 * np.array(LIP) + 0.3 * np.array(canvas.skin)
    canvas.paint(_edge(lip, 0.04), colour, 0.74 + 0.3 * bulge + 0.03 * canvas.streaks)
    wet = bulge**8 * np.exp(-6 * (canvas.x + 0.1) ** 2) * (canvas.streaks + canvas.speckle)
    canvas.paint(0.4 * _edge(wet - 1, 0.8), (250, 214, 212))
    light = 0.98 - 0.12 * canvas.x**2 + 0.012 * canvas.blotches + 0.015 * canvas.speckle
    canvas.paint(_edge(lip - 1, 0.2), canvas.skin, light)


def _edge(distance, softness):
    """0 below `-softness`, 1 above it, and smooth between."""
    step = (distance / (2 * softness) + 0.5).clip(0, 1)
    return step * step * (3 - 2 * step)
