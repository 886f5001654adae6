"""Segmentation hypotheses: each thing in a frame that may be one cell.

The user's masks are hypotheses. Where there is an image, so are two touching masks taken
together, and whatever a second segmentation sees differently. The movie decides between them.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..imaging.borders import borders, widen
from ..imaging.frame import Frame
from ..imaging.masks import NO_LABEL, measure_masks, radius_of
from ..imaging.moments import Moments, mean_and_deviation, measure
from ..imaging.nuclei import find_nuclei, smoothed
from ..records.arrays import Array, Table, best_by, concatenate, sum_by
from . import constants as c
from .overlaps import Overlaps, find_overlaps

# A user's mask; two of them; the second segmentation's, over a mask; and where there is none.
MASK, UNION, REDRAWN, UNMASKED = KINDS = range(4)


@dataclass(frozen=True)
class Hypotheses(Table):
    """A row for each. A frame's masks come first, in their own order."""

    frame: Array
    kind: Array
    mask: Array  # row of the user's mask that holds most of it, or -1
    label: Array  # of that mask
    centre: Array  # (n, axis)
    size: Array  # of its outline
    covariance: Array  # (n, axis, axis), of its outline
    clipped: Array  # it touches the edge of the frame
    margin: Array  # from its centre to the edge of the frame, in x or y
    coverage: Array  # how many of the user's masks it accounts for
    bare: Array  # from 0, if the user's masks cover it, to 1, if they all but miss it
    cut: Array  # it holds two or more of the user's masks
    # The rest is measured in the image, and is constant without one.
    level: Array  # the mean within its outline, over the background; it may be negative
    texture: Array  # the standard deviation there
    intensity: Array  # integrated
    brightness: Array  # the mean of its light, weighted by that light
    light_covariance: Array
    contrast: Array  # its brightness over the least that stands out from the noise
    lobes: Array  # how many more nuclei than one the second segmentation sees in a mask
    confirmed: Array  # a mask that the second segmentation takes for most of one nucleus


@dataclass(frozen=True)
class _Outlines(Table):
    """What is known of regions before their light is measured."""

    kind: Array
    mask: Array
    centre: Array
    size: Array
    clipped: Array
    coverage: Array
    bare: Array
    cut: Array


@dataclass(frozen=True)
class Conflicts(Table):
    """A row for each member of a conflict set. At most one of a set is real."""

    hypothesis: Array
    conflict_set: Array


NO_CONFLICTS = Conflicts(np.zeros(0, int), np.zeros(0, int))


def find_hypotheses(frame: Frame) -> tuple[Hypotheses, Conflicts]:
    """Return a frame's hypotheses, with lengths in pixel widths, and their conflict sets."""
    masks, grid, count, ndim = frame.masks, frame.grid, len(frame.masks), len(frame.grid.shape)
    own = _Outlines(
        np.full(count, MASK),
        np.arange(count),
        masks.centre,
        masks.size,
        _clipped(frame.regions, count) if frame.regions.size else np.zeros(count, bool),
        wholeness(masks.size / frame.radius**ndim, ndim),
        np.zeros(count),
        np.zeros(count, bool),
    )
    flat = measure(None, frame.regions, count, grid)
    if not (frame.has_image and count):
        return _hypotheses(frame, own, flat, flat, 1.0), NO_CONFLICTS
    radius = frame.radius / grid.step
    smooth, floor = smoothed(frame.signal, radius)
    second = find_nuclei(smooth, floor, radius, fine=True)
    overlaps, others = find_overlaps(frame.regions, second, smooth), int(second.max())
    own_light, other_light = (
        measure(smooth, widen(regions, np.rint(c.HALO * radius)), n, grid)
        for regions, n in ((frame.regions, count), (second, others))
    )
    pairs, confirmed = _touching(frame), overlaps.whole_masks()
    pairs = pairs[~np.isin(pairs, confirmed).any(axis=1)]
    theirs, same = _second_outlines(second, frame, own, overlaps), overlaps[overlaps.same]
    if len(same):  # it draws tighter or looser than the user: put it on the user's scale
        scale = np.median(own.size[same.mask] / theirs.size[same.region])
        theirs = replace(theirs, size=theirs.size * scale)
    new = np.setdiff1d(np.arange(others), same.region)
    outlines = concatenate([own, _unions(own, pairs), theirs[new]])
    light = concatenate(
        [own_light, own_light[pairs[:, 0]] + own_light[pairs[:, 1]], other_light[new]]
    )
    # A rival counts only where the light is a marker, and the light then gives its shape.
    found = _hypotheses(frame, outlines, concatenate([flat, light[count:]]), light, floor)
    found.level[:count], found.texture[:count] = mean_and_deviation(smooth, frame.regions, count)
    found.lobes[:count], found.confirmed[confirmed] = overlaps.lobes(count), True
    if len(same):
        gain = np.median(own_light.mass[same.mask] / other_light.mass[same.region])
        found.intensity[count + len(pairs) :] *= gain
    return found, _conflicts(count, pairs, new, overlaps)


def wholeness(size: Array, ndim: int) -> Array:
    """Return 1 for anything that could be a nucleus, and less for a speck. `size` is in radii."""
    return np.minimum(radius_of(size, ndim) / c.WHOLE, 1) ** 2


def _unions(own: _Outlines, pairs: Array) -> _Outlines:
    sizes = own.size[pairs]
    return _Outlines(
        np.full(len(pairs), UNION),
        pairs[np.arange(len(pairs)), sizes.argmax(axis=1)],
        (own.centre[pairs] * sizes[:, :, None]).sum(axis=1) / sizes.sum(axis=1)[:, None],
        sizes.sum(axis=1),
        own.clipped[pairs[:, 0]] | own.clipped[pairs[:, 1]],
        own.coverage[pairs].sum(axis=1),
        np.zeros(len(pairs)),
        np.ones(len(pairs), bool),
    )


def _second_outlines(second: Array, frame: Frame, own: _Outlines, overlaps: Overlaps) -> _Outlines:
    found = measure_masks(second, frame.grid.step)
    found, count = found[np.argsort(found.key)], len(found)
    home = np.append(overlaps.mask, -1)[best_by(overlaps.region, overlaps.light, count)]
    return _Outlines(
        np.where(home < 0, UNMASKED, REDRAWN),
        home,
        found.centre + frame.grid.origin,
        found.size,
        _clipped(second, count),
        sum_by(overlaps.region, overlaps.of_mask * own.coverage[overlaps.mask], count),
        np.interp(sum_by(overlaps.region, overlaps.of_region, count), c.COVERED, [1, 0]),
        sum_by(overlaps.region, overlaps.of_mask > 0.5, count) > 1,
    )


def _hypotheses(
    frame: Frame, outlines: _Outlines, flat: Moments, light: Moments, floor: float
) -> Hypotheses:
    intensity = np.maximum(light.mass, c.DARKEST * floor * outlines.size)
    brightness, count = np.maximum(light.energy / intensity, c.DARKEST * floor), len(outlines)
    far = np.multiply(frame.grid.shape, frame.grid.aspect) - 1 - outlines.centre
    return Hypotheses(
        **vars(outlines),
        frame=np.full(count, frame.index),
        label=np.append(frame.masks.label, NO_LABEL)[outlines.mask],
        covariance=flat.spread.astype(np.float32),
        margin=np.minimum(outlines.centre, far)[:, -2:].min(axis=1),
        level=np.zeros(count),
        texture=np.zeros(count),
        intensity=intensity,
        brightness=brightness,
        light_covariance=light.spread.astype(np.float32),
        contrast=brightness / floor,
        lobes=np.zeros(count, int),
        confirmed=np.zeros(count, bool),
    )


def _conflicts(count: int, pairs: Array, new: Array, overlaps: Overlaps) -> Conflicts:
    """A set is about one place: a whole mask, or its overlap with a new region."""
    disputed = overlaps[np.isin(overlaps.region, new)]
    masks, unions = np.arange(count), count + np.arange(len(pairs))
    held, holder = np.append(masks, pairs.T), np.append(masks, np.tile(unions, 2))
    # Each place is claimed by its mask, and by every union that holds that mask.
    home, holders = np.append(disputed.mask, masks), np.bincount(held, minlength=count)
    place = np.arange(len(home)).repeat(holders[home])
    nth = np.arange(len(place)) - np.searchsorted(place, place)
    member = holder[np.argsort(held, kind="stable")][
        (np.cumsum(holders) - holders)[home[place]] + nth
    ]
    found = Conflicts(
        np.append(member, count + len(pairs) + np.searchsorted(new, disputed.region)),
        np.append(place, np.arange(len(disputed))),
    )
    return found[np.bincount(found.conflict_set)[found.conflict_set] > 1]


def _touching(frame: Frame) -> Array:
    """Return the pairs of masks that may be one nucleus, cut: their border is no mere neck."""
    ndim = frame.regions.ndim
    pairs, pair, _ = borders(frame.regions)
    pairs = pairs - 1
    contact = np.bincount(pair, minlength=len(pairs)) * frame.grid.step.prod() ** (1 - 1 / ndim)
    return pairs[contact > c.BROAD_CONTACT * frame.masks.size[pairs].min(axis=1) ** (1 - 1 / ndim)]


def _clipped(regions: Array, count: int) -> Array:
    """Say which regions touch the edge of the frame in x or y."""
    rim = np.concatenate([regions[..., [0, -1]].ravel(), regions[..., [0, -1], :].ravel()])
    return np.bincount(rim, minlength=count + 1)[1:] > 0
