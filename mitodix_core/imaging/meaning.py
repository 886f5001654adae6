"""What the values of a mask image mean: one value is not always one cell.

A frame is read by itself and in pixels, so whatever reads it again later finds the same cells.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy  # which loads ndimage on first use
from scipy.spatial import cKDTree

from ..records.arrays import Array, best_by, length
from .checks import filling_value, is_smoothed
from .masks import SPECK, Masks, measure_masks, radius_of, recode
from .pieces import Pieces, joined

EMPTY = "empty"
INSTANCES = "a number for each cell"
BINARY = "a binary mask"
SMOOTHED = "a binary mask with smoothed edges"
CLASSES = "classes, not cell numbers"
SHARED = "numbers that several cells share"
BORDERS = "interiors and borders"
SLICES = "slices numbered one by one"
DOTS = "dots that mark centres"

CRUMB = 0.2  # of a typical piece's size: less is no cell by itself
AMPLE = 0.35  # the same: more is one, if it lies apart. Between the two, it must be far or a twin.
TWIN = 0.6  # of the size of the largest piece with its number
APART = 0.85  # of two pieces' summed radii. The halves of a cut disc lie at 0.6, whole discs at 1.
FAR = 4.0  # typical radii
MOST_CLASSES = 3
SEAM = 0.28  # of an outline. Half a disc shares a third with the other half.
ENCLOSED = 0.6  # of the interiors' outlines. A border has at most half of its own on them.
DOT, STAMP = 3, 9  # pixels across: a dot however few there are, and one of many that are alike


class Reading(NamedTuple):
    """A frame's cells."""

    keys: Array  # the image of `masks.key`
    masks: Masks
    kind: str
    background: int = 0

    @property
    def phrase(self) -> str:
        """The reading in words."""
        return self.kind + f", on a background of {self.background}" * bool(self.background)


def describe_masks(labels: Array, aspect: Array) -> str:
    """Name the reading of one frame.

    >>> describe_masks(np.pad(np.ones((9, 9), int), 9, constant_values=2), np.ones(2))
    'a number for each cell, on a background of 2'
    """
    return read_masks(labels, aspect).phrase


def find_masks(labels: Array, aspect: Array) -> tuple[Array, Masks]:
    """Return the key image and the table of a frame's cells. Labels are the user's values."""
    return read_masks(labels, aspect)[:2]


def read_masks(labels: Array, aspect: Array) -> Reading:
    """Work out which pixels make each cell."""
    if is_smoothed(labels):
        top = labels.max()
        return _read((labels > top / 2) * top, aspect)._replace(kind=SMOOTHED)
    background = _background(labels)
    reading = _read(labels * (labels != background) if background else labels, aspect)
    kind = DOTS if _are_dots(reading.masks.size / aspect.prod(), labels.shape) else reading.kind
    return reading._replace(kind=kind, background=background)


def _background(labels: Array) -> int:
    """Where nothing is 0, return the value that lies around the rest, if one does."""
    if not labels.all():
        return 0
    if value := filling_value(labels):
        return value
    pieces = Pieces(labels)  # cells may crowd the rim, but the ground between them is one piece
    order = np.argsort(-pieces.size)
    vast = pieces.size[order[0]] > max(4 * pieces.size[order[1:2]].sum(), labels.size / 5)
    return int(pieces.value[order[0]]) * bool(vast)


def _are_dots(pixels: Array, shape: tuple[int, ...]) -> bool:
    """Marks are small, sparse and all alike, which the outlines of cells never are."""
    if not len(pixels) or pixels.sum() > np.prod(shape) / 10:
        return False
    pixels = np.rint(pixels)
    usual, widest = np.median(pixels), STAMP if len(pixels) >= 5 else DOT
    alike = np.mean(pixels == usual) >= 0.8 or usual <= 4
    return bool(alike and usual <= widest ** len(shape) and pixels.max() <= 4 * usual)


def _read(labels: Array, aspect: Array) -> Reading:
    pieces = Pieces(labels)
    if not len(pieces):
        return Reading(labels, pieces.table(pieces.value, aspect), EMPTY)
    if border := _border(pieces):
        return _with_borders(labels, border, aspect)
    if labels.ndim == 3 and (stitched := _stitched(pieces)):
        (pieces, cell), kind = stitched, SLICES
    else:
        cell, kind = _cells_of(pieces)
    if kind == INSTANCES:
        return Reading(labels, pieces.table(pieces.value, aspect).in_order(), kind)
    return Reading(pieces.image(cell + 1), pieces.table(cell + 1, aspect).in_order(), kind)


def _cells_of(pieces: Pieces) -> tuple[Array, str]:
    """Return a number for the cell of each piece, and the kind of mask."""
    values, value = np.unique(pieces.value, return_inverse=True)
    own, size, ndim = np.arange(len(pieces)), pieces.size, len(pieces.shape)
    if len(values) == len(pieces):
        return own, INSTANCES
    table = pieces.table(own, np.ones(ndim))
    radius, radii = table.typical_radius(), radius_of(size, ndim)
    whole = radii >= CRUMB ** (1 / ndim) * radius
    if len(values) == 1:
        return own, BINARY if whole.sum() > 1 or len(pieces) > 3 else INSTANCES
    largest = best_by(value, size, len(values))[value]
    away = length(table.centre - table.centre[largest])
    second = whole & (away > APART * (radii + radii[largest]))
    ample, twin = radii >= AMPLE ** (1 / ndim) * radius, size >= TWIN * size[largest]
    second &= ample | twin | (away > FAR * radius + radii[largest])
    used = len(np.unique(value[whole]))
    if second.sum() >= max(used / 2, 2):  # the values say little about which cell a piece is of
        kind = BINARY if used == 1 else CLASSES if used <= MOST_CLASSES else SHARED
        return _patched(pieces, whole, radii / radius, classes=kind == CLASSES), kind
    for one in np.flatnonzero(second).tolist():  # a thin cell may hang together by a corner alone
        second[one] = pieces.gap(one, own[(value == value[one]) & (size >= size[one])]) >= 2
    cell, heads = largest.copy(), second | (largest == own)
    for shared in np.unique(value[second]):
        rows = np.flatnonzero(value == shared)
        among = rows[heads[rows]]
        cell[rows] = among[cKDTree(table.centre[among]).query(table.centre[rows])[1]]
    return cell, SHARED if second.any() else INSTANCES


def _patched(pieces: Pieces, whole: Array, radii: Array, *, classes: bool) -> Array:
    """Join each crumb, and each patch of another class, to the piece that it touches most."""
    first, second, area = pieces.contacts(slice(None))
    best = best_by(first, area, len(pieces))
    first, second, area = (column[best[best >= 0]] for column in (first, second, area))
    sizes = radii ** len(pieces.shape)  # over the typical one
    patch = (area >= SEAM * pieces.outline()[first]) & (sizes[first] + sizes[second] < 2)
    joins = ~whole[first] | (patch & classes)
    return joined(len(pieces), first[joins], second[joins])


def _border(pieces: Pieces) -> int:
    """Return the value that encloses the pieces of the others, or 0."""
    first, second, area = pieces.contacts(slice(-2, None))
    if not len(area):
        return 0
    values, value = np.unique(pieces.value, return_inverse=True)
    outline, size = np.bincount(value, pieces.outline()), np.bincount(value, pieces.size)
    enclosed = np.bincount(value[first], area, len(values)) / (outline.sum() - outline)
    # Stray pixels are enclosed too, but are next to nothing.
    possible = (enclosed > ENCLOSED) & (size.sum() - size > size / 10)
    thinnest = np.argmax(possible * outline / size)
    inside = pieces.size[second[value[first] == thinnest]]
    return int(values[thinnest]) if possible.any() and inside.max() > DOT**2 else 0


def _with_borders(labels: Array, border: int, aspect: Array) -> Reading:
    """Give each pixel of the border to the nearest interior. With none inside, it is a cell."""
    keys, masks, *_ = _read(labels * (labels != border), aspect)
    masks = masks[masks.size >= SPECK * np.median(masks.size)]
    rows = masks.rows(keys).astype(np.int64)
    parts, count = scipy.ndimage.label(labels != 0)
    part_of = np.zeros(len(masks) + 1, int)
    part_of[rows] = parts
    at = scipy.ndimage.distance_transform_edt(
        rows == 0, return_distances=False, return_indices=True
    )
    rows = rows[tuple(at)]
    bare = np.setdiff1d(np.arange(1, count + 1), part_of[1:])
    alone = recode(parts, bare, len(masks) + 1 + np.arange(len(bare)))
    keys = np.where(alone, alone, rows * (part_of[rows] == parts))
    found, label = measure_masks(keys, aspect), np.append(masks.label, np.full(len(bare), border))
    return Reading(keys, replace(found, label=label[found.key - 1]), BORDERS)


def _stitched(solid: Pieces) -> tuple[Pieces, Array] | None:
    """If the slices were numbered one by one, return their pieces and the cell of each."""
    if not len(solid.contacts(slice(1))[0]):
        return None
    flat = solid.by_slice()
    first, second, area = flat.contacts(slice(1))
    slice_of = np.zeros(len(flat), int)
    slice_of[flat.of_run] = flat.where[0]
    first, second, area = (c[slice_of[first] < slice_of[second]] for c in (first, second, area))
    alike = 3 * area > flat.size[first] + flat.size[second]  # they share half of their union
    renumbered = (flat.value[first] != flat.value[second])[alike]
    numbers = [np.unique(flat.value[slice_of == z]) for z in np.unique(slice_of)]
    # Numbers that start again in each slice often agree by chance.
    restart = all(some[-1] == len(some) for some in numbers) and max(map(len, numbers)) > 1
    if renumbered.sum() <= (0 if restart else 0.6 * len(renumbered)):
        return None
    pair = np.arange(len(area))
    links = 2 * area >= np.minimum(flat.size[first], flat.size[second])
    for side in (first, second):  # each is the other's best, so neighbours are not chained
        links &= best_by(side, area, len(flat))[side] == pair
    number = np.unique(flat.value * solid.shape[0] + slice_of, return_inverse=True)[1]
    main = best_by(number, flat.size, int(number.max()) + 1)[number]
    crumb = flat.size < CRUMB * flat.size[main]  # it goes with its number in its own slice
    links &= ~crumb[first] & ~crumb[second]
    pairs = np.append(first[links], np.flatnonzero(crumb)), np.append(second[links], main[crumb])
    return flat, joined(len(flat), *pairs)
