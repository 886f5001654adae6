"""Bodies: each thing in a frame that may be one nucleus.

The user's masks are bodies. So are their rivals: two touching masks taken together, and whatever
a second segmentation sees differently. Rivals claim the same pixels, and the movie decides.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..imaging.borders import borders, widen
from ..imaging.frame import Frame
from ..imaging.masks import NO_LABEL, measure_masks, radius_of
from ..imaging.moments import Moments, measure
from ..imaging.nuclei import find_nuclei, smoothed
from ..records.arrays import Array, Table, best_by, concatenate, sum_by
from .overlaps import Overlaps, find_overlaps

# A user's mask; two of them; the second segmentation's, over a mask; and where there is none.
MASK, UNION, REDRAWN, UNMASKED = KINDS = range(4)

HALO = 0.2  # radii around an outline whose light is the nucleus's: tight and loose masks then agree
WHOLE = 0.6  # radii from which a mask counts as a whole nucleus


@dataclass(frozen=True)
class Bodies(Table):
    """A row per body. A frame's masks come first, in their own order."""

    frame: Array
    kind: Array
    mask: Array  # row of the user's mask that holds most of it, or -1
    label: Array  # of that mask
    centre: Array
    outlined: Array  # the size of its outline
    size: Array  # the geometric mean of its outline's size and its light's
    mass: Array  # integrated intensity
    brightness: Array  # the mean intensity of its light
    spread: Array  # the covariance of its light
    clipped: Array  # it touches the edge of the frame
    margin: Array  # from its centre to the edge of the frame, in x or y
    contrast: Array  # its brightness over the least that stands out from the noise
    lobed: Array  # a mask in which the second segmentation sees two nuclei
    worth: Array  # how many of the user's masks it accounts for
    bare: Array  # from 0, if the user's masks cover it, to 1, if they all but miss it
    cut: Array  # it holds two or more of the user's masks


@dataclass(frozen=True)
class _Outlines(Table):
    """What is known of regions before their light is measured."""

    kind: Array
    mask: Array
    centre: Array
    size: Array
    clipped: Array
    worth: Array
    bare: Array
    cut: Array


@dataclass(frozen=True)
class Claims(Table):
    """Of the bodies that claim one place, at most one is real."""

    body: Array
    place: Array


def find_bodies(frame: Frame) -> tuple[Bodies, Claims]:
    """Return a frame's bodies and their claims."""
    masks, count, radius = frame.masks, len(frame.masks), frame.radius / frame.grid.step
    if not frame.signal.size:
        return _points(frame), Claims(np.zeros(0, int), np.zeros(0, int))
    smooth, floor = smoothed(frame.signal, radius)
    second = find_nuclei(smooth, floor, radius, fine=True) if count else frame.regions
    overlaps, others = find_overlaps(frame.regions, second, smooth), int(second.max())
    own_light, other_light = (
        measure(smooth, widen(regions, np.rint(HALO * radius)), n, frame.grid)
        for regions, n in ((frame.regions, count), (second, others))
    )
    own = _Outlines(
        np.full(count, MASK),
        np.arange(count),
        masks.centre,
        masks.size,
        _clipped(frame.regions, count),
        wholeness(masks.size / frame.radius**smooth.ndim, smooth.ndim),
        np.zeros(count),
        np.zeros(count, bool),
    )
    pairs = _touching(frame)
    pairs = pairs[~np.isin(pairs, overlaps.whole_masks()).any(axis=1)]
    theirs, same = _second_outlines(second, frame, own, overlaps), overlaps[overlaps.same]
    if len(same):  # it draws tighter or looser than the user: put it on the user's scale
        scale = np.median(own.size[same.mask] / theirs.size[same.region])
        theirs = replace(theirs, size=theirs.size * scale)
    new = np.setdiff1d(np.arange(others), same.region)
    outlines = concatenate([own, _unions(own, pairs), theirs[new]])
    united = own_light[pairs[:, 0]] + own_light[pairs[:, 1]]
    bodies = _bodies(frame, outlines, concatenate([own_light, united, other_light[new]]), floor)
    bodies.lobed[:count] = overlaps.lobed(count)
    if len(same):
        gain = np.median(own_light.mass[same.mask] / other_light.mass[same.region])
        bodies.mass[count + len(pairs) :] *= gain
    return bodies, _claims(count, pairs, new, overlaps)


def _points(frame: Frame) -> Bodies:
    """Points alone are equal discs, with no rivals and no edge."""
    masks, (count, ndim) = frame.masks, frame.masks.centre.shape
    one, no = np.ones(count), np.zeros(count, bool)
    spread = one[:, None, None] * np.eye(ndim) * frame.radius**2 / (ndim + 2)
    place = np.full(count, frame.index), np.full(count, MASK), np.arange(count), masks.label
    light = masks.size, masks.size, masks.size, one, spread
    far = 10 * frame.radius * one
    return Bodies(*place, masks.centre, *light, no, far, 10 * one, no, one, 0 * one, no)


def wholeness(size: Array, ndim: int) -> Array:
    """Return 1 for anything that could be a nucleus, and less for a speck. `size` is in radii."""
    return np.minimum(radius_of(size, ndim) / WHOLE, 1) ** 2


def _unions(own: _Outlines, pairs: Array) -> _Outlines:
    sizes = own.size[pairs]
    return _Outlines(
        np.full(len(pairs), UNION),
        pairs[np.arange(len(pairs)), sizes.argmax(axis=1)],
        (own.centre[pairs] * sizes[:, :, None]).sum(axis=1) / sizes.sum(axis=1)[:, None],
        sizes.sum(axis=1),
        own.clipped[pairs[:, 0]] | own.clipped[pairs[:, 1]],
        own.worth[pairs].sum(axis=1),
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
        sum_by(overlaps.region, overlaps.of_mask * own.worth[overlaps.mask], count),
        np.interp(sum_by(overlaps.region, overlaps.of_region, count), [0.4, 0.8], [1, 0]),
        sum_by(overlaps.region, overlaps.of_mask > 0.5, count) > 1,
    )


def _bodies(frame: Frame, outlines: _Outlines, light: Moments, floor: float) -> Bodies:
    mass = np.maximum(light.mass, floor * outlines.size / 20)  # a mask may hold no light at all
    brightness = np.maximum(light.energy / mass, floor / 20)
    far = np.multiply(frame.grid.shape, frame.grid.aspect) - 1 - outlines.centre
    return Bodies(
        frame=np.full(len(mass), frame.index),
        kind=outlines.kind,
        mask=outlines.mask,
        label=np.append(frame.masks.label, NO_LABEL)[outlines.mask],
        centre=outlines.centre,
        outlined=outlines.size,
        size=np.sqrt(outlines.size * mass / brightness),
        mass=mass,
        brightness=brightness,
        spread=light.spread,
        clipped=outlines.clipped,
        margin=np.minimum(outlines.centre, far)[:, -2:].min(axis=1),
        contrast=brightness / floor,
        lobed=np.zeros(len(mass), bool),
        worth=outlines.worth,
        bare=outlines.bare,
        cut=outlines.cut,
    )


def _claims(count: int, pairs: Array, new: Array, overlaps: Overlaps) -> Claims:
    """A place is a whole mask, or its overlap with a new region."""
    disputed = overlaps[np.isin(overlaps.region, new)]
    masks, unions = np.arange(count), count + np.arange(len(pairs))
    held, holder = np.append(masks, pairs.T), np.append(masks, np.tile(unions, 2))
    # Each place is claimed by its mask, and by every union that holds that mask.
    home, holders = np.append(disputed.mask, masks), np.bincount(held, minlength=count)
    place = np.arange(len(home)).repeat(holders[home])
    nth = np.arange(len(place)) - np.searchsorted(place, place)
    body = holder[np.argsort(held, kind="stable")][
        (np.cumsum(holders) - holders)[home[place]] + nth
    ]
    claims = Claims(
        np.append(body, count + len(pairs) + np.searchsorted(new, disputed.region)),
        np.append(place, np.arange(len(disputed))),
    )
    return claims[np.bincount(claims.place)[claims.place] > 1]


def _touching(frame: Frame) -> Array:
    """Return the pairs of masks that may be one nucleus, cut: their border is no mere neck."""
    ndim = frame.regions.ndim
    pairs, pair, _ = borders(frame.regions)
    pairs = pairs - 1
    contact = np.bincount(pair, minlength=len(pairs)) * frame.grid.step.prod() ** (1 - 1 / ndim)
    return pairs[contact > 0.6 * frame.masks.size[pairs].min(axis=1) ** (1 - 1 / ndim)]


def _clipped(regions: Array, count: int) -> Array:
    """Say which regions touch the edge of the frame in x or y."""
    rim = np.concatenate([regions[..., [0, -1]].ravel(), regions[..., [0, -1], :].ravel()])
    return np.bincount(rim, minlength=count + 1)[1:] > 0
