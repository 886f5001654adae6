"""Segmentation hypotheses: each thing in a frame that may be one cell.

The user's masks are hypotheses, and so are their rivals, if those are drawn. The movie decides
between them.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Sequence

import numpy as np

from ..imaging.frame import Frame
from ..imaging.masks import NO_LABEL, radius_of
from ..imaging.moments import mean_and_deviation
from ..imaging.nuclei import smoothed
from ..records.arrays import Array, concatenate
from . import constants as c
from .outlines import MASK, NO_CONFLICTS, UNION, Conflicts, Outlines
from .rivals import find_rivals, light_in


@dataclass(frozen=True)
class Hypotheses(Outlines):
    """A row for each. A frame's masks come first, in their own order."""

    frame: Array
    label: Array  # of its mask
    covariance: Array  # (n, axis, axis), of its outline
    margin: Array  # from its centre to the edge of the frame, in x or y
    # The rest is measured in the image, and is constant without one.
    level: Array  # the mean within its outline, over the background; it may be negative
    texture: Array  # the standard deviation there
    intensity: Array  # integrated
    brightness: Array  # the mean of its light, weighted by that light
    light_covariance: Array
    contrast: Array  # its brightness over the least that stands out from the noise
    lobes: Array  # how many more nuclei than one the second segmentation sees in a mask
    confirmed: Array  # a mask that the second segmentation takes for most of one nucleus


def find_hypotheses(frame: Frame, *, rivals: bool) -> tuple[Hypotheses, Conflicts]:
    """Return a frame's hypotheses, with lengths in pixel widths, and their conflict sets.

    The masks' rows are the same without `rivals`, but for `lobes` and `confirmed`.
    """
    masks, count, ndim = frame.masks, len(frame.masks), len(frame.grid.shape)
    own = Outlines(
        np.full(count, MASK, np.int8),
        np.arange(count, dtype=np.int32),
        masks.centre,
        masks.size,
        masks.clipped,
        wholeness(masks.size / frame.radius**ndim, ndim).astype(np.float32),
        np.zeros(count, np.float32),
        np.zeros(count, bool),
    )
    if not (frame.has_image and count):
        flat = masks.size, masks.size, masks.covariance
        return _hypotheses(frame, own, *flat, floor=1.0), NO_CONFLICTS
    smooth, floor = smoothed(frame.signal, frame.radius / frame.grid.step)
    outlines, light = own, light_in(frame.regions, count, smooth, frame)
    if rivals:
        others = find_rivals(frame, own, light, smooth, floor)
        outlines, light = concatenate([own, others.outlines]), concatenate([light, others.light])
        narrow = {name: x.astype(vars(own)[name].dtype) for name, x in vars(outlines).items()}
        outlines = Outlines(**narrow)  # or one frame with rivals would widen the movie's columns
    found = _hypotheses(frame, outlines, light.mass, light.energy, light.spread, floor=floor)
    found.level[:count], found.texture[:count] = mean_and_deviation(smooth, frame.regions, count)
    if not rivals:
        return found, NO_CONFLICTS
    found.lobes[:count], found.confirmed[others.confirmed] = others.lobes, True
    found.intensity[found.kind > UNION] *= others.gain
    return found, others.conflicts


def masks_of(found: Hypotheses) -> Hypotheses:
    """Return a frame's masks, as they would count if no rivals had been drawn."""
    return replace(found, lobes=0 * found.lobes)[: np.count_nonzero(found.kind == MASK)]


def join_frames(frames: Sequence[tuple[Hypotheses, Conflicts]]) -> tuple[Hypotheses, Conflicts]:
    """Put the hypotheses of several frames end to end, and number their conflicts anew."""
    conflicts, rows, sets = [], 0, 0
    for found, own in frames:
        conflicts.append(Conflicts(own.hypothesis + rows, own.conflict_set + sets))
        rows, sets = rows + len(found), sets + int(own.conflict_set.max(initial=-1)) + 1
    return concatenate([found for found, _ in frames]), concatenate(conflicts)


def wholeness(size: Array, ndim: int) -> Array:
    """Return 1 for anything that could be a nucleus, and less for a speck. `size` is in radii."""
    return np.minimum(radius_of(size, ndim) / c.WHOLE, 1) ** 2


def _hypotheses(
    frame: Frame, outlines: Outlines, mass: Array, energy: Array, spread: Array, *, floor: float
) -> Hypotheses:
    intensity, spread = (
        np.maximum(mass, c.DARKEST * floor * outlines.size),
        spread.astype(np.float32),
    )
    brightness, count = np.maximum(energy / intensity, c.DARKEST * floor), len(outlines)
    far = np.multiply(frame.grid.shape, frame.grid.aspect) - 1 - outlines.centre
    return Hypotheses(
        **vars(outlines),
        frame=np.full(count, frame.index),
        label=np.append(frame.masks.label, NO_LABEL)[outlines.mask],
        # A rival counts only where the light is a marker, and the light then gives its shape.
        covariance=np.concatenate([frame.masks.covariance, spread[len(frame.masks) :]]),
        margin=np.minimum(outlines.centre, far)[:, -2:].min(axis=1).astype(np.float32),
        level=np.zeros(count, np.float32),
        texture=np.zeros(count, np.float32),
        intensity=intensity,
        brightness=brightness,
        light_covariance=spread,
        contrast=(brightness / floor).astype(np.float32),
        lobes=np.zeros(count, np.int16),
        confirmed=np.zeros(count, bool),
    )
