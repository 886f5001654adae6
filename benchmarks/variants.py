"""Harder versions of a real movie, with the truth changed to match."""

from __future__ import annotations

from dataclasses import replace
from typing import Callable

import numpy as np
from scipy import ndimage as ndi

from mitodix_core.arrays import Array
from mitodix_core.lineage import Lineage
from mitodix_core.result import Cell

from .movies import Benchmark


def lower_resolution(movie: Benchmark, factor: float) -> Benchmark:
    """Shrink the frames by bicubic interpolation, after smoothing against aliasing."""

    def shrink(frame: Array, order: int) -> Array:
        return ndi.zoom(frame, 1 / factor, order=order, mode="nearest", grid_mode=True)

    smooth = (ndi.gaussian_filter(f.astype(np.float32), (factor - 1) / 2) for f in movie.images)
    images = np.array([shrink(frame, 3) for frame in smooth])
    scale = np.divide(images.shape[1:], movie.images.shape[1:])
    return replace(
        movie,
        images=images,
        labels=None if movie.labels is None else np.array([shrink(f, 0) for f in movie.labels]),
        lineage=_moved(movie.lineage, lambda cell: (np.add(cell.position, 0.5)) * scale - 0.5),
        radius=movie.radius / factor,
        border=movie.border / factor,
    )


def lower_frame_rate(movie: Benchmark, every: int) -> Benchmark:
    """Keep one frame in `every`."""
    kept = {
        track: [replace(c, frame=c.frame // every) for c in cells if c.frame % every == 0]
        for track, cells in movie.lineage.tracks.items()
    }
    tracks = {track: cells for track, cells in kept.items() if cells}
    parents = {k: p if p in tracks else 0 for k, p in movie.lineage.parents.items() if k in tracks}
    return replace(
        movie,
        images=movie.images[::every],
        labels=None if movie.labels is None else movie.labels[::every],
        lineage=Lineage(tracks, parents),
    )


def _moved(lineage: Lineage, move: Callable[[Cell], Array]) -> Lineage:
    tracks = {
        track: [replace(cell, position=tuple(move(cell))) for cell in cells]
        for track, cells in lineage.tracks.items()
    }
    return Lineage(tracks, lineage.parents)
