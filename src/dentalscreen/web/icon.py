"""The app's icon: a white tooth."""

from functools import cache
from io import BytesIO

from PIL import Image, ImageDraw

BACKGROUND = "#0b4f5c"


@cache
def icon(side: int) -> bytes:
    """A square PNG. The tooth keeps to the middle, because phones cut the corners off."""
    image = Image.new("RGB", (1000, 1000), BACKGROUND)
    pen = ImageDraw.Draw(image)
    for cusp_or_root in (
        (270, 250, 540, 560),
        (460, 250, 730, 560),
        (310, 300, 480, 770),
        (520, 300, 690, 770),
        (380, 330, 620, 620),
    ):
        pen.ellipse(cusp_or_root, "white")
    pen.ellipse((465, 570, 535, 800), BACKGROUND)
    png = BytesIO()
    image.resize((side, side), Image.Resampling.LANCZOS).save(png, "PNG")
    return png.getvalue()
