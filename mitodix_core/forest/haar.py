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
# Kernels are plain loops that fill in their last arguments: numba takes seconds to compile what
# makes or slices arrays, and a first run waits for it.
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


def responses(integrals: Array, places: Array, turns: Array, features: Array) -> Array:
    """Return (feature, sample).

    A sample's place is the address of each view, then the two strides. Its turn takes radii to
    pixels: turning the boxes, not the image, is what augments the samples.
    """
    boxes = features.reshape(-1, BOX).T.copy()
    steps, weights = np.empty((3, boxes.shape[1]), np.int32), np.empty(boxes.shape[1], np.float32)
    values = np.empty((len(features), len(places)), np.float32)
    _respond_to_all(integrals, places, turns, boxes, steps, weights, values)
    return values


def own_responses(
    integrals: Array, places: Array, turns: Array, rows: Array, features: Array, own: Array
) -> Array:
    """Return the response of each sample of `rows` to one feature, whose index is in `own`."""
    values = np.empty(len(rows), np.float32)
    _respond_to_own(integrals, places, turns, rows, features, own, values)
    return values


def laid_out(features: Array, layout: Layout) -> tuple[Array, Array]:
    """Return upright boxes (feature, box, step) and their weights, for three frames end to end."""
    boxes = features.reshape(-1, BOX).T.copy()
    steps, weights = np.empty((3, boxes.shape[1]), np.int32), np.empty(boxes.shape[1], np.float32)
    upright = turns_of(np.zeros(1), np.ones(1), np.array([layout.radius]))[0]
    _lay_all(boxes, upright, *layout.strides, steps, weights)
    laid = steps.T.astype(np.int64, order="C")
    laid[:, 0] += boxes[0].clip(0).astype(np.int64) * layout.size
    return laid.reshape(-1, 2, 3), weights.reshape(-1, 2) * np.array([1, -1], np.float32)


def turns_of(angle: Array, flip: Array, scale: Array) -> Array:
    """Return rows of a 2 x 2 matrix and its scale."""
    cos, sin = np.cos(angle) * scale, np.sin(angle) * scale
    return np.column_stack([cos, -sin * flip, sin, cos * flip, scale]).astype(np.float32)


@kernel
def box_sum(integrals: Array, at: int, down: int, across: int) -> np.float32:
    """Return the sum over a box. Unsigned indices spare the test for a negative one."""
    first, low, right = np.uint64(at), np.uint64(down), np.uint64(across)
    total = integrals[first + low + right] - integrals[first + low] - integrals[first + right]
    return np.float32(np.int32(total + integrals[first]))


@kernel
def _lay(
    box: tuple[float, ...], turn: tuple[float, ...], rows: int, step: int
) -> tuple[int, int, int, np.float32]:
    """Return a box's first corner, height and width as flat steps, and one over its area."""
    view, plane, y, x, tall, wide = box
    yy, yx, xy, xx, scale = turn
    if abs(yx) > abs(yy):
        tall, wide = wide, tall
    up, aside = np.int32(scale * tall + 0.3), np.int32(scale * wide + 0.3)
    # An inclusive integral image starts a box one pixel before its first.
    top = np.int32(yy * y + yx * x + 1000.5) - 1001 - up
    left = np.int32(xy * y + xx * x + 1000.5) - 1001 - aside
    height, width = 2 * up + 1, 2 * aside + 1
    weight = np.float32(view >= 0) / np.float32(np.int32(height * width))
    first = top * rows + left * step + np.int32(plane)
    return int(first), int(height * rows), int(width * step), weight


@kernel
def _lay_all(boxes: Array, turn: Array, rows: int, step: int, steps: Array, weights: Array) -> None:
    """`boxes` is (BOX, box), so that the processor lays several at once."""
    same = turn[0], turn[1], turn[2], turn[3], turn[4]
    for b in range(len(weights)):
        box = boxes[0, b], boxes[1, b], boxes[2, b], boxes[3, b], boxes[4, b], boxes[5, b]
        steps[0, b], steps[1, b], steps[2, b], weights[b] = _lay(box, same, rows, step)


@kernel
def _respond_to_all(
    integrals: Array,
    places: Array,
    turns: Array,
    boxes: Array,
    steps: Array,
    means: Array,
    values: Array,
) -> None:
    for i in range(len(places)):
        _lay_all(boxes, turns[i], places[i, -2], places[i, -1], steps, means)
        for b in range(len(means)):
            start = places[i, np.uint32(abs(boxes[0, b]))]  # no box weighs nothing, in any view
            means[b] *= box_sum(integrals, start + steps[0, b], steps[1, b], steps[2, b])
        for f in range(len(values)):
            values[f, i] = means[2 * f] - means[2 * f + 1]


@kernel
def _respond_to_own(
    integrals: Array,
    places: Array,
    turns: Array,
    rows: Array,
    features: Array,
    own: Array,
    values: Array,
) -> None:
    for k in range(len(rows)):
        i, value = rows[k], np.float32(0)
        turn = turns[i, 0], turns[i, 1], turns[i, 2], turns[i, 3], turns[i, 4]
        for side in range(2):
            b = features[own[k], side]
            box = b[0], b[1], b[2], b[3], b[4], b[5]
            first, down, across, weight = _lay(box, turn, places[i, -2], places[i, -1])
            mean = weight * box_sum(
                integrals, places[i, np.uint32(abs(b[0]))] + first, down, across
            )
            value += -mean if side else mean
        values[k] = value
