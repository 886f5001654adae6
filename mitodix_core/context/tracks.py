"""Each hypothesis's past and future, as the last pass believed them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Sequence

import numpy as np

from ..records.arrays import Array, best_by
from . import constants as c
from .beliefs import Beliefs
from .edges import Edges
from .graph import Graph

# Why a track stops. OPEN: it does not, or it reaches an end of the movie or the edge of the frame.
OPEN, VANISHES, SPLITS, MERGES = range(4)


@dataclass(frozen=True)
class Direction:
    """Forwards or backwards in time. Arrays have a row per hypothesis."""

    step: Array  # its neighbour on its track, or itself where the track stops
    stop: Array  # why the track stops there
    edge: Array  # its move, split or merge
    frames: Sequence[slice]  # the rows of each frame, starting where the tracks end

    def follow(self, rows: Array, frames: int) -> Array:
        """Return (frames + 1, *rows.shape): hypotheses and their tracks. A last one repeats."""
        trail = [rows]
        for _ in range(frames):
            trail.append(self.step[trail[-1]])
        return np.array(trail)

    @cached_property
    def end(self) -> Array:
        """The last hypothesis of each one's track."""
        end = self.step
        while not np.array_equal(further := end[end], end):
            end = further
        return end

    def average(self, values: Array, keep: Array) -> Array:
        """Return moving averages (row, column) along the tracks, each row's own value included.

        `keep` is the share of the average so far that each column keeps at a step.
        """
        averages = values.copy()
        for rows in self.frames:
            averages[rows] += keep * (averages.take(self.step[rows], 0) - values[rows])
        return averages

    def greatest(self, values: Array) -> Array:
        """Return the greatest value along each track."""
        most = values.copy()
        for rows in self.frames:
            np.maximum(most[rows], most[self.step[rows]], out=most[rows])
        return most


def trace(
    graph: Graph, edges: Edges, beliefs: Beliefs, plausibility: Array
) -> tuple[Direction, Direction]:
    """Return the past and the future: for each hypothesis, its likeliest edge each way.

    One that lost to a rival gets its most plausible move, although that rival holds the other
    end: it would have that track if it won, and without one it could never win.
    """
    (moves, splits, merges), cells, count = edges, graph.cells, len(graph)

    def direction(ends: tuple[Array, ...], alone: Array, onward: Array, way: int) -> Direction:
        chances, best = [alone], [np.full(count, -1)]
        for end, belief in zip(ends, beliefs.edges):
            width = end.shape[1]
            best.append(best_by(end.ravel(), np.repeat(belief, width), count) // width)
            chances.append(np.append(belief, -1)[best[-1]])
        choice, step = np.argmax(chances, axis=0), np.arange(count)
        edge = np.choose(choice, best)
        appeal = plausibility + np.log(beliefs.real[onward] + 0.05)
        wanted = best_by(ends[0].ravel(), appeal, count)
        lost = (beliefs.real < 0.5) & (np.append(appeal, -np.inf)[wanted] > -c.FAR_FETCHED)
        choice[lost], edge[lost] = 1, wanted[lost]
        step[choice == 1] = onward[edge[choice == 1]]
        stop = np.array([VANISHES, OPEN, SPLITS, MERGES], np.int8)[choice]
        stop[(choice == 0) & (cells.clipped | (cells.frame == cells.frame[::way][0]))] = OPEN
        return Direction(step, stop, edge, graph.frames[::way])

    return (
        direction((moves[:, 1:], splits[:, 1:], merges[:, :1]), beliefs.appears, moves[:, 0], 1),
        direction((moves[:, :1], splits[:, :1], merges[:, 1:]), beliefs.leaves, moves[:, 1], -1),
    )
