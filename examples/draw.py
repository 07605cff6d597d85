"""Redraw the examples. From the repository's root, run: python -m examples.draw"""

from pathlib import Path

from tests.support import draw_mouth, draw_no_teeth

SIZE = (800, 600)

drawings = {
    "calculus": draw_mouth("calculus", seed=2, size=SIZE),
    "caries": draw_mouth("caries", seed=1, size=SIZE),
    "clean": draw_mouth(seed=0, size=SIZE),
    "closed-lips": draw_no_teeth(seed=1, size=SIZE),
    "discoloration": draw_mouth("discoloration", seed=3, size=SIZE),
}
for name, drawing in drawings.items():
    drawing.image.save(Path(__file__).with_name(f"{name}.jpg"), quality=88)
