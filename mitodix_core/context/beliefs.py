"""Belief propagation over "each real body comes from one place and goes to one place"."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

import numpy as np

from ..records.arrays import TINY, Array
from .bodies import Claims

ROUNDS = 30


@dataclass(frozen=True)
class Links:
    """Events of one form. Each takes its sources (event, n) to its targets (event, m)."""

    sources: Array
    targets: Array
    log_weight: Array


@dataclass(frozen=True)
class Beliefs:
    """Probabilities that account for all rivals."""

    links: list[Array]
    real: Array  # for each body
    appears: Array
    leaves: Array


def propagate(
    links: Sequence[Links], real: Array, appears: Array, leaves: Array, claims: Claims
) -> Beliefs:
    """Return marginals, given log weights for links and for each body's own three states.

    Messages are odds. A body has two ports, in and out; a link plugs into two or three.
    """
    count = len(real)
    ports = [
        np.concatenate([link.sources + count, link.targets], axis=1).T.copy() for link in links
    ]
    weights = [np.exp(link.log_weight) for link in links]
    alone, own = np.exp(np.append(appears, leaves)), np.exp(real)
    offers = [np.tile(w ** (1 / len(p)), (len(p), 1)) for w, p in zip(weights, ports)]
    room, least = np.ones(len(claims)), [alone[port] for port in ports]
    for _ in range(ROUNDS):
        total = alone + sum(
            np.bincount(p.ravel(), o.ravel(), 2 * count) for p, o in zip(ports, offers)
        )
        through = total[:count] * total[count:]
        free = own * np.exp(np.bincount(claims.body, np.log(room), count))
        bids = (free * through)[claims.body] / room
        rivals = np.maximum(np.bincount(claims.place, bids)[claims.place] - bids, 0)
        room = np.sqrt(room / (1 + rivals))
        # The odds of a port's being used by a link are 1 / (idle + the other offers to it).
        idle = 1 / np.maximum(free * total.reshape(2, count)[::-1], TINY).ravel()
        odds = []
        for port, offer, weight, floor in zip(ports, offers, weights, least):
            resistance = total.take(port)  # in place from here, for speed
            resistance -= offer
            np.maximum(resistance, floor, out=resistance)
            resistance += idle.take(port)
            odds.append(weight / resistance.prod(axis=0))
            resistance *= odds[-1]
            offer *= resistance
            np.sqrt(offer, out=offer)  # damped, by the geometric mean
    is_real = 1 / (1 + 1 / (free * through))
    unlinked = (alone / total).reshape(2, count) * is_real
    return Beliefs([o / (1 + o) for o in odds], is_real, *unlinked)
