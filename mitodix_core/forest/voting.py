"""From a slice to the places that the forest votes for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable, Iterator, Sequence

import numpy as np
from scipy import ndimage as ndi

from ..records.arrays import Array, Table, concatenate
from .growing import BACKGROUND, MOTHER, PAIR, Forest
from .haar import box_sum, kernel, laid_out
from .planes import Layout

SPACING = 0.3  # radii between the pixels that vote
BLUR = 0.3  # radii
HOPELESS = 0.08  # a pixel stops once two trees or more give it less than this, on average
FAINTEST = 0.12  # the weakest peak that is a candidate


@dataclass(frozen=True)
class Peaks(Table):
    """Maxima of the vote maps. Places are pixel indices (y, x) of the full frame."""

    frame: Array
    z: Array
    kind: Array
    place: Array
    height: Array
    sisters: Array  # (peak, 2, 2): where a pair's voters put the two daughters


class Voter:
    """A forest, laid out for one movie."""

    def __init__(self, forest: Forest, layout: Layout) -> None:
        self.forest, self.layout = forest, layout
        self.spacing = max(round(SPACING * layout.radius), 1)
        self._rows, self._columns = (np.arange(0, n, self.spacing) for n in layout.shape)
        self._addresses = layout.address(self._rows[:, None], self._columns).ravel()
        self._boxes = laid_out(forest.feature, layout)
        self._hope = 1 - forest.probability[:, BACKGROUND]

    def leaves(self, window: Sequence[Array]) -> Array:
        """Return (y, x, tree) for the voting pixels, given the integrals of three frames."""
        tests = self.forest.roots, self.forest.child, *self._boxes, self.forest.threshold
        found = _descend(np.concatenate(window), self._addresses, *tests, self._hope)
        return found.reshape(len(self._rows), len(self._columns), -1)

    def peaks(self, window: Sequence[Array], t: int, z: int) -> Peaks:
        """Cast the votes, smooth them and keep the maxima."""
        leaves, radius = self.leaves(window), self.layout.radius / self.spacing
        ballots = leaves, self.forest.first_vote, self.forest.votes, radius
        maps, found = _cast(*ballots), []
        for kind in (MOTHER, PAIR):
            # The root tames the votes of large, plain cells.
            votes = np.sqrt(ndi.gaussian_filter(maps[kind], BLUR * radius, truncate=3))
            tops = votes == ndi.maximum_filter(votes, 2 * round(0.8 * radius) + 1)
            at = np.argwhere(tops & (votes > FAINTEST))
            centres, sisters = _back_project(*ballots, kind, at)
            same = (np.full(len(at), value) for value in (t, z, kind))
            frame, depth, kinds = same
            found.append(
                Peaks(
                    frame,
                    depth,
                    kinds,
                    self._full(centres),
                    votes[tuple(at.T)],
                    self._full(sisters),
                )
            )
        return concatenate(found)

    def _full(self, places: Array) -> Array:
        return places * self.spacing * self.layout.grid.step + self.layout.grid.origin


def windows(frames: Iterable[list[Array]]) -> Iterator[tuple[list[Array], int, int]]:
    """Yield each slice's integrals in three frames, with t and z. The ends of the movie repeat."""
    recent: list[list[Array]] = []
    t = -1
    for t, frame in enumerate(frames):
        recent = [*recent[-2:], frame] if t else [frame, frame]
        if t:
            yield from ((list(three), t - 1, z) for z, three in enumerate(zip(*recent)))
    yield from ((list(three), t, z) for z, three in enumerate(zip(*recent[-2:], recent[-1])))


@kernel
def _descend(
    integrals: Array,
    addresses: Array,
    roots: Array,
    child: Array,
    steps: Array,
    weights: Array,
    threshold: Array,
    hope: Array,
) -> Array:
    """All pixels take each step together, so that the processor need not wait on any one."""
    leaves = np.zeros((len(addresses), len(roots)), np.int32)  # the first root casts no vote
    alive, hopes = np.arange(len(addresses)), np.zeros(len(addresses), np.float32)
    for tree in range(len(roots)):
        walking, count = alive.copy(), len(alive) * (child[roots[tree]] > 0)
        nodes = np.full(len(addresses), roots[tree])
        while count:
            count, before = 0, count
            for k in range(before):
                i = np.uint64(walking[k])
                node, value = np.uint64(nodes[i]), np.float32(0)
                for b in range(2):
                    at, down, across = steps[node, b, 0], steps[node, b, 1], steps[node, b, 2]
                    value += weights[node, b] * box_sum(integrals, addresses[i] + at, down, across)
                nodes[i] = after = child[node] + (value > threshold[node])
                walking[count] = i
                count += child[np.uint64(after)] > 0
        for pixel in alive:
            leaves[pixel, tree] = nodes[pixel]
            hopes[pixel] += hope[nodes[pixel]]
        if tree:
            alive = alive[hopes[alive] > HOPELESS * (tree + 1)]
    return leaves


@kernel
def _cast(leaves: Array, first: Array, votes: Array, radius: float) -> Array:
    """Return a map for each class, in votes per tree and voting pixel."""
    height, width, trees = leaves.shape
    maps = np.zeros((3, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            for leaf in leaves[y, x]:
                for v in range(first[leaf], first[leaf + 1]):
                    row, column = round(y + radius * votes[v, 2]), round(x + radius * votes[v, 3])
                    if 0 <= row < height and 0 <= column < width:
                        maps[int(votes[v, 0]), row, column] += votes[v, 1] / trees
    return maps


@kernel
def _back_project(
    leaves: Array, first: Array, votes: Array, radius: float, kind: int, peaks: Array
) -> tuple[Array, Array]:
    """Return the mean of the votes at each peak, and of their voters' own cells on either side."""
    centres, sisters, reach = (
        np.zeros((len(peaks), 2)),
        np.zeros((len(peaks), 2, 2)),
        int(3 * radius),
    )
    own = np.zeros(((2 * reach + 1) ** 2 * leaves.shape[2] * 2, 3))
    for p in range(len(peaks)):
        top, left, count, total = peaks[p, 0], peaks[p, 1], 0, 1e-9
        for y in range(max(top - reach, 0), min(top + reach + 1, leaves.shape[0])):
            for x in range(max(left - reach, 0), min(left + reach + 1, leaves.shape[1])):
                for leaf in leaves[y, x]:
                    for v in range(first[leaf], first[leaf + 1]):
                        dy, dx = y + radius * votes[v, 2] - top, x + radius * votes[v, 3] - left
                        if (
                            votes[v, 0] == kind
                            and dy**2 + dx**2 < (0.6 * radius) ** 2
                            and count < len(own)
                        ):
                            own[count, 0] = y + radius * votes[v, 4] - top
                            own[count, 1] = x + radius * votes[v, 5] - left
                            own[count, 2] = weight = votes[v, 1]
                            centres[p, 0] += weight * dy
                            centres[p, 1] += weight * dx
                            count, total = count + 1, total + weight
        centres[p] /= total
        dy, dx, weights = (
            own[:count, 0] - centres[p, 0],
            own[:count, 1] - centres[p, 1],
            own[:count, 2],
        )
        angle = np.arctan2(2 * (weights * dy * dx).sum(), (weights * (dx**2 - dy**2)).sum()) / 2
        half = (weights * np.abs(dy * np.sin(angle) + dx * np.cos(angle))).sum() / total
        centres[p] += peaks[p]
        for side in range(2):
            sisters[p, side, 0] = centres[p, 0] + (2 * side - 1) * half * np.sin(angle)
            sisters[p, side, 1] = centres[p, 1] + (2 * side - 1) * half * np.cos(angle)
    return centres, sisters
