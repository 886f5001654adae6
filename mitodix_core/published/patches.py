"""Patches: small, aligned samples of a frame around many cells at once."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import ndimage as ndi

from ..imaging.frame import Frame
from ..records.arrays import Array, Table
from .similarity import similarity, soft_masks

REACH = 1.8  # half the side of a patch, in radii
SIDE = {2: 17, 3: 11}  # samples along a side, by dimension


@dataclass(frozen=True)
class Patches(Table):
    """A patch to a row, flattened."""

    signal: Array
    weights: Array  # the soft mask


def lattice(ndim: int, radius: float) -> Array:
    """Return the offsets (axis, sample) of a patch's samples from its centre."""
    line = np.linspace(-REACH, REACH, SIDE[ndim], dtype=np.float32) * np.float32(radius)
    return np.reshape(np.meshgrid(*[line] * ndim, indexing="ij"), (ndim, -1))


def place(centres: Array, axes: Array, offsets: Array) -> Array:
    """Return positions (axis, patch, sample), with each patch's axes the columns of `axes`."""
    turned = axes.astype(np.float32) @ offsets + centres.astype(np.float32)[:, :, None]
    return turned.transpose(1, 0, 2)


def sample(frame: Frame, positions: Array, order: int = 1) -> Array:
    """Interpolate the signal: linearly, or with `order` 3 by cubic splines."""
    return ndi.map_coordinates(
        frame.signal, frame.grid.indices(positions), order=order, mode="nearest"
    )


def soft_mask_of(frame: Frame, rows: Array, positions: Array, radius: float) -> Array:
    """Return the soft mask of each patch's cells. `rows` is (patch, cell)."""
    ndim, count = positions.shape[:2]
    under = ndi.map_coordinates(frame.regions, frame.grid.indices(positions), order=0)
    inside = (under[:, :, None] == rows[:, None] + 1).any(axis=-1)
    inside[:, inside.shape[1] // 2] |= ~inside.any(axis=1)  # a speck may fall between samples
    step = 2 * REACH * radius / (SIDE[ndim] - 1)
    return soft_masks(inside.reshape(count, *[SIDE[ndim]] * ndim), step).reshape(inside.shape)


def cut(frame: Frame, rows: Array, centres: Array, axes: Array, radius: float) -> Patches:
    """Cut a patch around each centre, weighted by the masks in its row of `rows`."""
    positions = place(centres, axes, lattice(centres.shape[1], radius))
    return Patches(sample(frame, positions), soft_mask_of(frame, rows, positions, radius))


def principal_axes(spread: Array) -> Array:
    """Return right-handed axes, as columns, from the shortest to the longest."""
    axes = np.linalg.eigh(spread)[1]
    axes[:, :, 0] *= np.sign(np.linalg.det(axes))[:, None]
    return axes


def aligned_similarity(first: Patches, second: Patches, ndim: int) -> Array:
    """Compare patches that lie on their principal axes, weighted by the union of their masks.

    An axis has no direction, so each half-turn is tried and the best counts.
    """
    index = np.arange(SIDE[ndim] ** ndim).reshape((SIDE[ndim],) * ndim)
    scores = []
    for signs in product((1, -1), repeat=ndim):
        if np.prod(signs) > 0:
            turn = index[tuple(slice(None, None, sign) for sign in signs)].ravel()
            weights = np.maximum(first.weights, second.weights[:, turn])
            scores.append(similarity(first.signal, second.signal[:, turn], weights))
    return np.max(scores, axis=0)
