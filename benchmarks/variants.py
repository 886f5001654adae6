"""Harder versions of a real movie, with the truth changed to match."""

from __future__ import annotations

from dataclasses import replace
from typing import Callable, Iterator

import numpy as np
from scipy import ndimage as ndi

from mitodix_core.imaging.lineage import Lineage
from mitodix_core.records.arrays import Array
from mitodix_core.records.divisions import Cell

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


def jumps_and_bleaching(movie: Benchmark) -> Benchmark:
    """Move the stage by three radii in every fifth frame, and fade the light to a third.

    The field grows to hold the jumps, so that no division is lost from view.
    """
    rng, reach = np.random.default_rng(0), round(3 * movie.radius)
    frames, offsets = len(movie.images), [np.full(2, reach)]
    for t in range(1, frames):
        angle = rng.uniform(0, 2 * np.pi)
        away = reach + np.rint(reach * np.array([np.sin(angle), np.cos(angle)])).astype(int)
        offsets.append(offsets[-1] if t % 5 else away if t % 10 else offsets[0])

    def shifted(stack: Array) -> Array:
        pads = (np.column_stack([offset, 2 * reach - offset]) for offset in offsets)
        return np.array([np.pad(frame, pad) for frame, pad in zip(stack, pads)])

    dark = np.percentile(movie.images[0], 10).astype(np.float32)
    gains = np.geomspace(1, 1 / 3, frames, dtype=np.float32)[:, None, None]
    return replace(
        movie,
        images=shifted((movie.images - dark) * gains) + dark,
        labels=None if movie.labels is None else shifted(movie.labels),
        lineage=_moved(movie.lineage, lambda cell: cell.position + offsets[cell.frame]),
        border=movie.border + reach,
    )


def crops_without_division(movie: Benchmark, frames: int = 12) -> Iterator[Benchmark]:
    """Yield those tiles, 16 radii wide and `frames` long, in and near which no track forks."""
    assert movie.labels is not None
    side, lineage = round(16 * movie.radius), movie.lineage
    born = [lineage.tracks[track][0] for track, parent in lineage.parents.items() if parent]
    births = np.array([[cell.frame, *cell.position] for cell in born])
    size, near = np.array([frames, side, side]), np.array([2, *[2 * movie.radius] * 2])
    start = np.array([0, movie.border, movie.border], int)
    for tile in np.ndindex(*(movie.images.shape - 2 * start) // size):
        low = start + tile * size
        box = tuple(map(slice, low, low + size))
        quiet = not ((births > low - near) & (births < low + size + near)).all(axis=1).any()
        if quiet and movie.labels[box].any():
            images, labels = movie.images[box], movie.labels[box]
            yield replace(movie, images=images, labels=labels, lineage=Lineage({}, {}), border=0)


def _moved(lineage: Lineage, move: Callable[[Cell], Array]) -> Lineage:
    tracks = {
        track: [replace(cell, position=tuple(move(cell))) for cell in cells]
        for track, cells in lineage.tracks.items()
    }
    return Lineage(tracks, lineage.parents)
