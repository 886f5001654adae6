"""Rings and small text on an RGB picture. CellProfiler's app lacks Pillow's drawing and fonts."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from ..records.arrays import Array

LETTERS = "0123456789frame "
SHAPES = """
.##. ..#. ###. ###. #..# #### .##. #### .##. .##. ..## .... .... ..... .... ..
#..# .##. ...# ...# #..# #... #... ...# #..# #..# .#.. .... .... ..... .... ..
#..# ..#. ...# ...# #..# ###. #... ...# #..# #..# ###. #.## .##. ####. .##. ..
#..# ..#. ..#. .##. #### ...# ###. ..#. .##. .### .#.. ##.. ...# #.#.# #..# ..
#..# ..#. .#.. ...# ...# ...# #..# .#.. #..# ...# .#.. #... .### #.#.# #### ..
#..# ..#. #... ...# ...# ...# #..# .#.. #..# ...# .#.. #... #..# #.#.# #... ..
.##. .### #### ###. ...# ###. .##. .#.. .##. .##. .#.. #... .### #.#.# .### ..
"""
_GLYPHS = dict(zip(LETTERS, zip(*map(str.split, SHAPES.strip().splitlines()))))


def ring(picture: Array, y: float, x: float, radius: float, colour: Sequence[int]) -> None:
    """Draw a circle, two pixels thick."""
    reach = int(radius) + 2
    rows, columns = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    distance = np.hypot(rows - y % 1, columns - x % 1)
    _stamp(picture, abs(distance - radius + 0.5) <= 1, y - reach, x - reach, colour)


def text(picture: Array, y: float, x: float, words: str, colour: Sequence[int]) -> None:
    """Write words made of `LETTERS`, from their top left corner."""
    lines = (".".join(parts) for parts in zip(*(_GLYPHS[letter] for letter in words)))
    _stamp(picture, np.array([list(line) for line in lines]) == "#", y, x, colour)


def _stamp(picture: Array, shape: Array, y: float, x: float, colour: Sequence[int]) -> None:
    points = np.argwhere(shape) + np.floor([y, x]).astype(int)
    inside = ((points >= 0) & (points < picture.shape[:2])).all(axis=1)
    picture[tuple(points[inside].T)] = colour
