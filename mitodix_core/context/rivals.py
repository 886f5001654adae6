"""Rivals of the masks: two that touch, taken together, and what a second segmentation sees."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..imaging.borders import borders, widen
from ..imaging.frame import Frame
from ..imaging.masks import measure_masks
from ..imaging.moments import Moments, measure
from ..imaging.nuclei import find_nuclei
from ..records.arrays import Array, best_by, concatenate, sum_by
from . import constants as c
from .outlines import REDRAWN, UNION, UNMASKED, Conflicts, Outlines
from .overlaps import Overlaps, find_overlaps


class Rivals(NamedTuple):
    """Those of one frame, and what the second segmentation makes of its masks."""

    outlines: Outlines
    light: Moments
    conflicts: Conflicts  # its rows count the masks first
    gain: float  # takes the light within the second segmentation's outlines to the masks' scale
    lobes: Array  # for each mask
    confirmed: Array  # the masks that it takes for most of one nucleus


def light_in(regions: Array, count: int, smooth: Array, frame: Frame) -> Moments:
    """Measure the light of regions with their halo."""
    halo = np.rint(c.HALO * frame.radius / frame.grid.step)
    return measure(smooth, widen(regions, halo), count, frame.grid)


def find_rivals(frame: Frame, own: Outlines, light: Moments, smooth: Array, floor: float) -> Rivals:
    """`own` and `light` are those of the masks; `smooth` and `floor` come from `smoothed`."""
    second = find_nuclei(smooth, floor, frame.radius / frame.grid.step, fine=True)
    overlaps = find_overlaps(frame.regions, second, smooth)
    theirs, same = _second_outlines(second, frame, own, overlaps), overlaps[overlaps.same]
    their_light, gain = light_in(second, len(theirs), smooth, frame), 1.0
    if len(same):  # it draws tighter or looser than the user: put it on the user's scale
        scale = np.median(own.size[same.mask] / theirs.size[same.region])
        theirs = replace(theirs, size=theirs.size * scale)
        gain = float(np.median(light.mass[same.mask] / their_light.mass[same.region]))
    pairs, confirmed = _touching(frame), overlaps.whole_masks()
    pairs = pairs[~np.isin(pairs, confirmed).any(axis=1)]
    new = np.setdiff1d(np.arange(len(theirs)), same.region)
    return Rivals(
        concatenate([_unions(own, pairs), theirs[new]]),
        concatenate([light[pairs[:, 0]] + light[pairs[:, 1]], their_light[new]]),
        _conflicts(len(own), pairs, new, overlaps),
        gain,
        overlaps.lobes(len(own)),
        confirmed,
    )


def _unions(own: Outlines, pairs: Array) -> Outlines:
    sizes = own.size[pairs]
    return Outlines(
        np.full(len(pairs), UNION),
        pairs[np.arange(len(pairs)), sizes.argmax(axis=1)],
        (own.centre[pairs] * sizes[:, :, None]).sum(axis=1) / sizes.sum(axis=1)[:, None],
        sizes.sum(axis=1),
        own.clipped[pairs[:, 0]] | own.clipped[pairs[:, 1]],
        own.coverage[pairs].sum(axis=1),
        np.zeros(len(pairs)),
        np.ones(len(pairs), bool),
    )


def _second_outlines(second: Array, frame: Frame, own: Outlines, overlaps: Overlaps) -> Outlines:
    found = measure_masks(second, frame.grid.step)
    found, count = found[np.argsort(found.key)], len(found)
    home = np.append(overlaps.mask, -1)[best_by(overlaps.region, overlaps.light, count)]
    return Outlines(
        np.where(home < 0, UNMASKED, REDRAWN),
        home,
        found.centre + frame.grid.origin,
        found.size,
        found.clipped,
        sum_by(overlaps.region, overlaps.of_mask * own.coverage[overlaps.mask], count),
        np.interp(sum_by(overlaps.region, overlaps.of_region, count), c.COVERED, [1, 0]),
        sum_by(overlaps.region, overlaps.of_mask > 0.5, count) > 1,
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
