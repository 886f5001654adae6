"""Views into a volume: slabs of slices, and upright sections through two sisters."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..analysis.outcome import Outcome
from ..imaging.display import dots
from ..records.arrays import Array
from ..records.divisions import Division

MOST_SLABS = 8
SIDE = 96  # pixels of a section
HALF_THICKNESS = 0.5  # radii


def slabs_of(result: Outcome) -> list[list[float]]:
    """Return the start and stop in z of each slab, about a radius thick. In 2D there is none."""
    if len(result.shape) == 2 or not (result.has_pixels or len(result.cells)):
        return []
    z = result.cells.position[:, 0]
    low, high = (0, result.shape[0]) if result.has_pixels else (z.min(), z.max() + 1)
    count = min(math.ceil((high - low) * result.aspect[0] / result.radius), MOST_SLABS)
    edges = np.linspace(low, high, count + 1)
    starts = np.unique(edges.round().astype(int) if result.has_pixels else edges).tolist()
    return [list(pair) for pair in zip(starts, starts[1:])]


def section_of(division: Division, side: float, result: Outcome) -> dict[str, Any]:
    """Return the upright square that holds both sisters: its middle, and its direction in xy."""
    first, second = (np.array(cell.position) for cell in division.cells[1:])
    (z, y, x), (dz, dy, dx) = ((first + second) / 2).tolist(), (second - first).tolist()
    angle = math.atan2(dy, dx)
    side = max(side, abs(dz) * result.aspect[0] + 4 * result.radius)
    return {"x": x, "y": y, "z": z, "dx": math.cos(angle), "dy": math.sin(angle), "side": side}


def cut_section(volume: Array, section: dict[str, Any], result: Outcome) -> Array:
    """Return the brightest across its thickness, with z running down."""
    along = ((np.arange(SIDE) + 0.5) / SIDE - 0.5) * section["side"]
    across = np.linspace(-1, 1, 5)[:, None] * HALF_THICKNESS * result.radius
    y = section["y"] + along * section["dy"] + across * section["dx"]
    x = section["x"] + along * section["dx"] - across * section["dy"]
    rows, columns = (
        np.clip(np.rint(at), 0, size - 1).astype(int) for at, size in zip((y, x), volume.shape[1:])
    )
    wall = volume[:, rows, columns].astype(np.float32)
    wall = np.where((abs(rows - y) < 1) & (abs(columns - x) < 1), wall, wall.min()).max(axis=1)
    # Slices blend into each other, and into the background beyond the stack.
    z = section["z"] + along / result.aspect[0]
    weights = np.maximum(1 - abs(z[:, None] - np.arange(len(wall))), 0)
    return weights @ (wall - wall.min()) + wall.min()


def dotted_section(where: Array, section: dict[str, Any], result: Outcome) -> Array:
    """Return the same for points alone."""
    z, y, x = (where - [section[axis] for axis in "zyx"]).T
    near = abs(y * section["dx"] - x * section["dy"]) <= result.radius
    flat = np.column_stack([z * result.aspect[0], x * section["dx"] + y * section["dy"]])
    corner = np.full(2, -section["side"] / 2)
    return dots(flat[near], result.radius, corner, section["side"] / SIDE, (SIDE, SIDE))
