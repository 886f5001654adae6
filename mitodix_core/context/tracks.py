"""Each body's past and future, as the last pass believed them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..records.arrays import Array, best_by
from .beliefs import Beliefs
from .graph import Graph

# Why a track stops. OPEN: it does not, or it reaches an end of the movie or the edge of the frame.
OPEN, VANISHES, FORKS, JOINS = range(4)
FAR_FETCHED = 8  # log odds against a move, beside a typical one


@dataclass(frozen=True)
class Direction:
    """Forwards or backwards in time. Arrays have a row per body."""

    step: Array  # its neighbour on its track, or itself where the track stops
    stop: Array  # why the track stops there
    link: Array  # its move, fork or join

    def follow(self, bodies: Array, frames: int) -> Array:
        """Return (frames + 1, *bodies.shape): bodies and their tracks. A last body repeats."""
        trail = [bodies]
        for _ in range(frames):
            trail.append(self.step[trail[-1]])
        return np.array(trail)


def steps_in(trail: Array) -> Array:
    """Count the steps that each track of a trail takes before it stops."""
    return (trail[1:] != trail[:-1]).sum(axis=0)


def trace(graph: Graph, beliefs: Beliefs, plausibility: Array) -> tuple[Direction, Direction]:
    """Return the past and the future: for each body, its likeliest link each way.

    A body that lost to a rival gets its most plausible move, although that rival holds the other
    end: it would have that track if it won, and without one it could never win.
    """
    moves, forks, joins, bodies = graph.moves, graph.forks, graph.joins, graph.bodies

    def direction(ends: tuple[Array, ...], alone: Array, onward: Array, last: int) -> Direction:
        chances, links = [alone], [np.full(len(bodies), -1)]
        for end, belief in zip(ends, beliefs.links):
            width = end.shape[1]
            links.append(best_by(end.ravel(), np.repeat(belief, width), len(bodies)) // width)
            chances.append(np.append(belief, -1)[links[-1]])
        choice, step = np.argmax(chances, axis=0), np.arange(len(bodies))
        link = np.choose(choice, links)
        appeal = plausibility + np.log(beliefs.real[onward] + 0.05)
        best = best_by(ends[0].ravel(), appeal, len(bodies))
        lost = (beliefs.real < 0.5) & (np.append(appeal, -np.inf)[best] > -FAR_FETCHED)
        choice[lost], link[lost] = 1, best[lost]
        step[choice == 1] = onward[link[choice == 1]]
        stop = np.array([VANISHES, OPEN, FORKS, JOINS])[choice]
        stop[(choice == 0) & (bodies.clipped | (bodies.frame == last))] = OPEN
        return Direction(step, stop, link)

    arriving = moves[:, 1:], forks[:, 1:], joins[:, :1]
    leaving = moves[:, :1], forks[:, :1], joins[:, 1:]
    return (
        direction(arriving, beliefs.appears, moves[:, 0], bodies.frame[0]),
        direction(leaving, beliefs.leaves, moves[:, 1], bodies.frame[-1]),
    )
