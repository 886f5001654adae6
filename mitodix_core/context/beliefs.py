"""Belief propagation over "each real cell comes from one place and goes to one place".

Hypothesis i is real or not, with log weight r[i]. Edge e is used or not, with log weight w[e]. A
real hypothesis has two ports, in and out. Each is used by exactly one edge, or else it appears or
leaves, with weight a[p]. At most one hypothesis of a conflict set is real. A state's probability
is proportional to the exponential of the sum of its weights.

Messages are odds. With m[e, p] from edge e to its port p, and q the other port of p's hypothesis:

    total[p] = exp(a[p]) + sum over e of m[e, p]
    free[i] = exp(r[i]) * product over its conflict sets s of room[s, i]
    resistance[e, p] = total[p] - m[e, p] + 1 / (free[i] * total[q])
    odds[e] = exp(w[e]) / product over its ports of resistance[e, p]
    m[e, p] = odds[e] * resistance[e, p]
    bid[s, i] = free[i] * total[in] * total[out] / room[s, i]
    room[s, i] = 1 / (1 + sum over the others j in s of bid[s, j])

On a graph without loops this gives the exact marginals.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Sequence

import numpy as np

from ..records.arrays import TINY, Array
from . import constants as c
from .edges import Edges
from .outlines import Conflicts


@dataclass(frozen=True)
class Weights:
    """Log weights."""

    edges: Sequence[Array]  # of the moves, the splits and the merges
    real: Array  # for each hypothesis
    appears: Array
    leaves: Array


@dataclass(frozen=True)
class Beliefs:
    """Marginal probabilities, and the messages from which the next pass can start."""

    edges: Sequence[Array]
    real: Array
    appears: Array
    leaves: Array
    messages: Sequence[Array]  # (port, edge), for each kind of edge
    room: Array

    def of(self, kept: Sequence[Array]) -> Beliefs:
        """Return those of some of the edges."""
        messages = [own[:, rows] for own, rows in zip(self.messages, kept)]
        return replace(
            self, edges=[e[rows] for e, rows in zip(self.edges, kept)], messages=messages
        )


def propagate(
    edges: Edges, conflicts: Conflicts, weights: Weights, last: Beliefs | None = None
) -> Beliefs:
    """Return the marginals. The messages are damped by their geometric mean."""
    count, (member, group) = len(weights.real), vars(conflicts).values()
    outgoing = (count, 0), (count, 0, 0), (0, count, count)  # ports from `count` on lead out
    ports: list[Array] = [(own + shift).T.copy() for own, shift in zip(edges, outgoing)]
    strengths = [np.exp(weight) for weight in weights.edges]
    alone, own = np.exp(np.append(weights.appears, weights.leaves)), np.exp(weights.real)
    if last:
        messages, room = [one.copy() for one in last.messages], last.room
    else:
        messages = [np.tile(w ** (1 / len(p)), (len(p), 1)) for w, p in zip(strengths, ports)]
        room = np.ones(len(conflicts))
    least = [alone[port] for port in ports]
    for _ in range(c.ROUNDS if last else c.FIRST_ROUNDS):
        total = alone + sum(
            np.bincount(p.ravel(), m.ravel(), 2 * count) for p, m in zip(ports, messages)
        )
        through = total[:count] * total[count:]
        free = own * np.exp(np.bincount(member, np.log(room), count)) if len(room) else own
        bids = (free * through)[member] / room
        room = np.sqrt(room / (1 + np.maximum(np.bincount(group, bids)[group] - bids, 0)))
        idle = 1 / np.maximum(free * total.reshape(2, count)[::-1], TINY).ravel()
        odds = []
        for port, message, strength, floor in zip(ports, messages, strengths, least):
            resistance = total.take(port)  # in place from here, for speed
            resistance -= message
            np.maximum(resistance, floor, out=resistance)  # against rounding
            resistance += idle.take(port)
            odds.append(strength / resistance.prod(axis=0))
            resistance *= odds[-1]
            message *= resistance
            np.sqrt(message, out=message)
    real = free * through / (1 + free * through)
    appears, leaves = (alone / total).reshape(2, count) * real
    return Beliefs([o / (1 + o) for o in odds], real, appears, leaves, messages, room)
