"""Drawings of mouths, a model that recognises them, and a labelled set made of them."""

from tests.support.corpus import write_corpus
from tests.support.drawings import Drawing, draw_mouth, draw_no_teeth, encoded
from tests.support.fixture_model import CLEAR, SLIGHT, TRACE, write_model

__all__ = [
    "CLEAR",
    "SLIGHT",
    "TRACE",
    "Drawing",
    "draw_mouth",
    "draw_no_teeth",
    "encoded",
    "write_corpus",
    "write_model",
]
