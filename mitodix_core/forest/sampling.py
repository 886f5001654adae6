"""The training pixels of one movie."""

from __future__ import annotations

from dataclasses import dataclass
from typing import BinaryIO, Sequence

import numpy as np
from scipy.spatial import cKDTree

from ..records.arrays import Array, Table, concatenate
from ..system.parallel import in_threads
from .annotations import Annotated, is_whole, slice_of
from .growing import BACKGROUND, MOTHER, PAIR, Samples
from .haar import responses, turns_of
from .planes import KINDS, QUANTUM, STRETCH, Layout, slices_of

POOL = 200_000  # background pixels of a movie, from which each tree draws


@dataclass(frozen=True)
class Pixels(Table):
    """Places in a movie. Lengths are in full pixels."""

    frame: Array
    z: Array
    place: Array  # (y, x)
    kind: Array
    offset: Array  # (y, x) to the centre that it votes for, then to its own cell's


class Prepared:
    """A movie whose integral images wait in a file, with its annotated pixels."""

    def __init__(
        self,
        movie: Annotated,
        radius: float,
        store: BinaryIO,
        rng: np.random.Generator,
        threads: int,
    ) -> None:
        first = slices_of(movie.images[0], movie.channels, 0)
        self.movie, self.radius, self.frames, self.depth = (
            movie,
            radius,
            len(movie.images),
            len(first),
        )
        self.layout, self._start = Layout.of(first.shape, radius, movie.channels), store.tell() // 4
        self._rng, pool = rng, []

        def integrals(t: int) -> list[Array]:
            return list(map(self.layout.integrals, slices_of(movie.images[t], movie.channels, t)))

        for t, frame in enumerate(in_threads(integrals, range(self.frames), threads)):
            for z, flat in enumerate(frame):
                store.write(flat.data)
                pool.append(self._anywhere(flat, t, z))
        whole = list(filter(is_whole, movie.divisions))
        self.triplets = np.reshape([[c.position[-2:] for c in d.cells] for d in whole], (-1, 3, 2))
        self.births = np.array([(d.frame, slice_of(d.daughter1)) for d in whole], int).reshape(
            -1, 2
        )
        self.foreground = self._foreground()
        self.background = self.clear_of(concatenate(pool), self.foreground)
        self.hard = self._same_cells_at_other_times()

    def window(self, integrals: Array, t: int, z: int) -> list[Array]:
        """Return a slice's integrals in the frame before, its own and the next."""
        return [
            integrals[at : at + self.layout.size]
            for at in self.starts(np.array([t]), np.array([z]))[0]
        ]

    def samples(self, pixels: Pixels, rng: np.random.Generator) -> Samples:
        """Return pixels as the trees take them, each turned, flipped and scaled at random."""
        layout, count = self.layout, len(pixels)
        addresses = self.starts(pixels.frame, pixels.z) + layout.nearest(pixels.place)[:, None]
        scale = STRETCH ** rng.uniform(-1, 1, count)
        turn = turns_of(
            rng.uniform(0, 2 * np.pi, count), rng.choice([-1, 1], count), scale * layout.radius
        )
        # The offsets as the turned sample sees them.
        back = turn[:, :4].reshape(-1, 2, 2) / (turn[:, 4] * scale * self.radius)[:, None, None]
        offset = (pixels.offset.reshape(-1, 2, 2) @ back).reshape(-1, 4).astype(np.float32)
        return Samples(
            np.column_stack([addresses, np.tile(layout.strides, (count, 1))]),
            turn,
            pixels.kind,
            offset,
        )

    def around(self, frame: Array, z: Array, place: Array, spread: float, each: int = 30) -> Pixels:
        """Return background pixels scattered about these places, by `spread` radii."""
        frame, z, place = (np.repeat(column, each, axis=0) for column in (frame, z, place))
        place = place + self._rng.normal(0, spread * self.radius, place.shape)
        return _background(frame, z, place)[(frame >= 0) & (frame < self.frames)]

    def on_cells(self, frame: Array, z: Array, cells: Array) -> Pixels:
        """Return background pixels on cells (n, cell, 2)."""
        frame, z = (np.repeat(column, cells.shape[1]) for column in (frame, z))
        return self.around(frame, z, cells.reshape(-1, 2), 0.45, 15)

    def clear_of(self, pixels: Pixels, others: Pixels) -> Pixels:
        """Drop the pixels that lie on or beside others, in their slice or the next."""
        if not len(others):
            return pixels
        ours, theirs = (
            np.column_stack([p.place / (0.4 * self.radius), 9 * p.frame, 0.6 * p.z])
            for p in (pixels, others)
        )
        return pixels[np.isinf(cKDTree(theirs).query(ours, distance_upper_bound=1)[0])]

    def contrast(self, integrals: Array) -> Array:
        """Return (sample, channel): how much brighter daughters are than their outskirts."""
        pairs = self.foreground[self.foreground.kind == PAIR]
        middles = _background(pairs.frame, pairs.z, pairs.place + pairs.offset[:, 2:])
        some = self.samples(middles, self._rng)
        boxes = [
            [[1, KINDS * c, 0, 0, 0.2, 0.2], [1, KINDS * c, 1, 0, 0.2, 0.2]]
            for c in range(self.layout.channels)
        ]
        return responses(integrals, some.place, some.turn, np.array(boxes, np.float32)).T / QUANTUM

    def starts(self, frame: Array, z: Array, steps: Sequence[int] = (-1, 0, 1)) -> Array:
        """Return where the integrals of slices begin, so many frames later."""
        times = np.clip(frame[:, None] + steps, 0, self.frames - 1).astype(np.int64)
        return self._start + (times * self.depth + z[:, None]) * self.layout.size

    def _anywhere(self, flat: Array, t: int, z: int) -> Pixels:
        """Draw pixels, and keep those on cells the more often: empty space is learnt at once."""
        layout, count = self.layout, POOL // (self.frames * self.depth) + 1
        at = self._rng.integers(layout.shape, size=(5 * count, 2))
        first, (rows, step) = (
            layout.address(*at.T)[:, None] + np.arange(0, layout.strides[1], KINDS),
            layout.strides,
        )
        level = (
            flat[first] - flat[first - rows] - flat[first - step] + flat[first - rows - step]
        ).max(axis=1)
        appeal = np.minimum(level / QUANTUM, 2.5) ** 2 + 0.5
        at = at[self._rng.choice(len(at), count, replace=False, p=appeal / appeal.sum())]
        return _background(
            np.full(count, t), np.full(count, z), at * layout.grid.step + layout.grid.origin
        )

    def _foreground(self) -> Pixels:
        found = [_background(np.zeros(0, int), np.zeros(0, int), np.zeros((0, 2)))]
        for division in self.movie.divisions:
            middle = np.add(division.daughter1.position, division.daughter2.position)[-2:] / 2
            for i, cell in enumerate(division.cells if is_whole(division) else division.cells[:1]):
                place = self.movie.pixels(cell, self.radius, self.layout.grid.shape)
                place = place[self._rng.integers(len(place), size=150 if i else 300)]
                own = cell.position[-2:] - place
                same = (
                    np.full(len(place), n)
                    for n in (cell.frame, slice_of(cell), PAIR if i else MOTHER)
                )
                frame, z, kind = same
                found.append(
                    Pixels(
                        frame, z, place, kind, np.column_stack([middle - place if i else own, own])
                    )
                )
        return concatenate(found)

    def _same_cells_at_other_times(self) -> Pixels:
        """A cell that divides in one frame does not in the next: the only sure background."""
        some = self.foreground[::10]
        way = np.where(some.kind == MOTHER, -1, 1)
        found = [
            self.around(some.frame + way * step, some.z, some.place, 0.3, 1)
            for step in (1, 1, 2, 3)
        ]
        return self.clear_of(concatenate(found), self.foreground)


def _background(frame: Array, z: Array, place: Array) -> Pixels:
    return Pixels(frame, z, place, np.full(len(frame), BACKGROUND), np.zeros((len(frame), 4)))
