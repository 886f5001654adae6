"""Haar-like features: the mean of a box, or the difference of two, in any channel and frame.

A box is (view, plane, y, x, half height, half width), in radii. A view is one place in one frame:
for a pixel, its own place in the frame before, its frame and the next. -1 is no box at all.
"""

from __future__ import annotations

import numpy as np
from numba import njit

from ..records.arrays import Array
from .planes import REACH, WIDEST, Layout

BOX = 6
kernel = njit(nogil=True, cache=True, fastmath=True, error_model="numpy")


def random_features(count: int, planes: int, views: int, rng: np.random.Generator) -> Array:
    """Return features (count, 2, BOX). Near and small boxes are the likelier."""
    boxes, shape = np.empty((count, 2, BOX), np.float32), (count, 2)
    boxes[..., 0] = rng.integers(views, size=shape)
    boxes[..., 1] = rng.integers(planes, size=(count, 1))
    away, angle = REACH * rng.random(shape) ** 1.5, rng.uniform(0, 2 * np.pi, shape)
    boxes[..., 2], boxes[..., 3] = away * np.sin(angle), away * np.cos(angle)
    boxes[..., 4:] = (
        WIDEST * rng.uniform(0.1, 1, (count, 2, 1)) ** 1.5 * rng.uniform(0.6, 1, (*shape, 2))
    )
    kind = rng.random(count)
    boxes[kind < 0.25, 1, 2:] = boxes[kind < 0.25, 0, 2:]  # the same box in two views
    boxes[kind > 0.9, 1, 0] = -1
    boxes[(kind > 0.8) & (kind <= 0.9), 1, 1] = rng.integers(planes)  # two channels
    return boxes


@kernel
def _lay(boxes: Array, turn: Array, place: Array, steps: Array, weights: Array) -> None:
    """Fill in each box's first corner, height and width as flat steps, and one over its area.

    `boxes` is (BOX, box). `turn` takes radii to pixels: turning the boxes, not the image, is what
    augments the samples. `place` is the address of each view, then the two strides.
    """
    yy, yx, xy, xx, scale = turn[0], turn[1], turn[2], turn[3], turn[4]
    rows, step = place[-2], place[-1]
    tall, wide = (boxes[5], boxes[4]) if abs(yx) > abs(yy) else (boxes[4], boxes[5])
    view, plane, y, x = boxes[0], boxes[1], boxes[2], boxes[3]
    for b in range(len(view)):
        up, aside = np.int32(scale * tall[b] + 0.3), np.int32(scale * wide[b] + 0.3)
        # An inclusive integral image starts a box one pixel before its first.
        top = np.int32(yy * y[b] + yx * x[b] + 1000.5) - 1001 - up
        left = np.int32(xy * y[b] + xx * x[b] + 1000.5) - 1001 - aside
        start = place[np.uint32(max(view[b], 0))]
        steps[0, b] = start + top * rows + left * step + np.int32(plane[b])
        steps[1, b], steps[2, b] = (2 * up + 1) * rows, (2 * aside + 1) * step
        weights[b] = (view[b] >= 0) / np.float32((2 * up + 1) * (2 * aside + 1))


@njit(inline="always")
def box_sum(integrals: Array, at: int, down: int, across: int) -> np.float32:
    """Return the sum over a box. Unsigned indices spare the test for a negative one."""
    first, low, right = np.uint64(at), np.uint64(down), np.uint64(across)
    total = integrals[first + low + right] - integrals[first + low] - integrals[first + right]
    return np.float32(np.int32(total + integrals[first]))


@kernel
def responses(integrals: Array, places: Array, turns: Array, features: Array) -> Array:
    """Return (sample, feature)."""
    boxes, count = features.reshape(-1, BOX).T.copy(), 2 * len(features)
    steps, means = np.empty((3, count), np.int64), np.empty(count, np.float32)
    values = np.empty((len(places), len(features)), np.float32)
    for i in range(len(places)):
        _lay(boxes, turns[i], places[i], steps, means)
        for b in range(count):
            means[b] *= box_sum(integrals, steps[0, b], steps[1, b], steps[2, b])
        for f in range(len(features)):
            values[i, f] = means[2 * f] - means[2 * f + 1]
    return values


def laid_out(features: Array, layout: Layout) -> tuple[Array, Array]:
    """Return upright boxes (feature, box, step) and their weights, for three frames end to end."""
    steps, weights = np.empty((3, 2 * len(features)), np.int64), np.empty(2 * len(features), "f")
    upright = turns_of(np.zeros(1), np.ones(1), np.array([layout.radius]))[0]
    place = np.append(np.arange(3) * layout.size, layout.strides).astype(np.int64)
    _lay(features.reshape(-1, BOX).T.copy(), upright, place, steps, weights)
    return steps.T.reshape(-1, 2, 3).copy(), weights.reshape(-1, 2) * np.array([1, -1], "f")


def turns_of(angle: Array, flip: Array, scale: Array) -> Array:
    """Return rows of a 2 x 2 matrix and its scale."""
    cos, sin = np.cos(angle) * scale, np.sin(angle) * scale
    return np.column_stack([cos, -sin * flip, sin, cos * flip, scale]).astype(np.float32)
