"""From a slice to the places that the forest votes for."""

from __future__ import annotations

import math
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
        forest, integrals = self.forest, np.concatenate(window)
        tests = forest.child, *self._boxes, forest.threshold
        # Node 0 is a root, and casts no vote.
        leaves = np.zeros((len(self._addresses), len(forest.roots)), np.int32)
        alive, hopes = np.arange(len(leaves)), np.zeros(len(leaves), np.float32)
        for tree, root in enumerate(forest.roots):
            nodes = np.full(len(alive), root)
            if forest.child[root]:
                _descend(integrals, self._addresses[alive], *tests, np.arange(len(alive)), nodes)
            leaves[alive, tree], hopes = nodes, hopes + self._hope[nodes]
            if tree:
                hopeful = hopes > HOPELESS * (tree + 1)
                alive, hopes = alive[hopeful], hopes[hopeful]
        return leaves.reshape(len(self._rows), len(self._columns), -1)

    def peaks(self, window: Sequence[Array], t: int, z: int) -> Peaks:
        """Cast the votes, smooth them and keep the maxima."""
        leaves, radius = self.leaves(window), self.layout.radius / self.spacing
        ballots = leaves, self.forest.first_vote, self.forest.votes, radius
        maps, found = np.zeros((3, *leaves.shape[:2]), np.float32), []
        _cast(*ballots, maps)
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


def _back_project(
    leaves: Array, first: Array, votes: Array, radius: float, kind: int, peaks: Array
) -> tuple[Array, Array]:
    """Return the mean of the votes at each peak, and of their voters' own cells on either side."""
    reach, found = int(3 * radius), np.zeros((len(peaks), 4))
    own = np.empty(((2 * reach + 1) ** 2 * leaves.shape[2] * 2, 3))
    _gather(leaves, first, votes, radius, kind, np.ascontiguousarray(peaks), reach, own, found)
    centres, half = peaks + found[:, :2], found[:, 2:]
    return centres, np.stack([centres - half, centres + half], axis=1)


@kernel
def _descend(
    integrals: Array,
    addresses: Array,
    child: Array,
    steps: Array,
    weights: Array,
    threshold: Array,
    walking: Array,
    nodes: Array,
) -> None:
    """All pixels take each step together, so that the processor need not wait on any one."""
    count = len(walking)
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


@kernel
def _cast(leaves: Array, first: Array, votes: Array, radius: float, maps: Array) -> None:
    """Fill in a map for each class, in votes per tree and voting pixel."""
    height, width, trees = leaves.shape
    for y in range(height):
        for x in range(width):
            for tree in range(trees):
                leaf = np.uint32(leaves[y, x, tree])
                for v in range(first[leaf], first[leaf + 1]):
                    row, column = round(y + radius * votes[v, 2]), round(x + radius * votes[v, 3])
                    if 0 <= row < height and 0 <= column < width:
                        maps[int(votes[v, 0]), row, column] += votes[v, 1] / trees


@kernel
def _gather(
    leaves: Array,
    first: Array,
    votes: Array,
    radius: float,
    kind: int,
    peaks: Array,
    reach: int,
    own: Array,
    found: Array,
) -> None:
    """Fill in (y, x) from each peak to the mean of its votes, then from there to one sister."""
    height, width, trees = leaves.shape
    for p in range(len(peaks)):
        top, left, count = peaks[p, 0], peaks[p, 1], 0
        total, sum_y, sum_x = 1e-9, 0.0, 0.0
        for y in range(max(top - reach, 0), min(top + reach + 1, height)):
            for x in range(max(left - reach, 0), min(left + reach + 1, width)):
                for tree in range(trees):
                    leaf = np.uint32(leaves[y, x, tree])
                    for v in range(first[leaf], first[leaf + 1]):
                        if votes[v, 0] != kind:
                            continue
                        dy, dx = y + radius * votes[v, 2] - top, x + radius * votes[v, 3] - left
                        if dy * dy + dx * dx < (0.6 * radius) ** 2 and count < len(own):
                            own[count, 0] = y + radius * votes[v, 4] - top
                            own[count, 1] = x + radius * votes[v, 5] - left
                            own[count, 2] = weight = votes[v, 1]
                            sum_y, sum_x = sum_y + weight * dy, sum_x + weight * dx
                            count, total = count + 1, total + weight
        found[p, 0], found[p, 1] = sum_y / total, sum_x / total
        found[p, 2], found[p, 3] = _half_axis(own[:count], sum_y / total, sum_x / total, total)


@kernel
def _half_axis(points: Array, y: float, x: float, total: float) -> tuple[float, float]:
    """Return the mean step from a centre to points (y, x, weight), along their long axis."""
    skew = excess = half = 0.0
    for i in range(len(points)):
        dy, dx, weight = points[i, 0] - y, points[i, 1] - x, points[i, 2]
        skew, excess = skew + weight * dy * dx, excess + weight * (dx * dx - dy * dy)
    angle = math.atan2(2 * skew, excess) / 2
    sin, cos = math.sin(angle), math.cos(angle)
    for i in range(len(points)):
        half += points[i, 2] * abs((points[i, 0] - y) * sin + (points[i, 1] - x) * cos)
    return half / total * sin, half / total * cos
