"""What has led up to each cell: her ancestors, her path since her track began, and her mitosis."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..records.arrays import Array, Table, length
from .order import Order
from .outcome import Outcome


@dataclass(frozen=True)
class Histories(Table):
    """A row for each cell of the tracks. Lengths are in pixel widths."""

    founder: Array  # the track of her first known ancestor, or her own
    generation: Array  # divisions since that founder
    age: Array  # frames since her track began, from 1
    is_last: Array  # of her track
    step: Array  # (cell, axis): from where she was last seen; 0 where her track begins
    path: Array  # the length of all her steps so far
    displacement: Array  # from where her track began
    mitosis: Array  # the row of mitoses.csv that she is in, from 1, or 0


def histories(result: Outcome) -> Histories:
    """Follow each track from its start."""
    tracks, order = result.tracks, Order(result.tracks)
    frame, where = tracks.cells.frame, tracks.cells.position * result.aspect
    step = np.where(order.before[:, None] >= 0, where - where[order.before], 0)
    path = length(step)
    for rows, before in order.steps:
        path[rows] += path[before]
    parent = np.zeros(tracks.track.max(initial=0) + 1, int)
    parent[tracks.track] = tracks.parent
    founder, generation = tracks.track, np.zeros(len(frame), int)
    while (born := parent[founder] > 0).any():
        founder, generation = np.where(born, parent[founder], founder), generation + born
    mitosis = np.zeros(len(frame), int)
    for number, one in enumerate(result.course.mitoses, 1):
        rows = order.rows_of(one.track)
        mitosis[rows[(frame[rows] >= one.first_frame) & (frame[rows] <= one.frame)]] = number
    return Histories(
        founder,
        generation,
        frame - frame[order.first] + 1,
        order.last == np.arange(len(frame)),
        step,
        path,
        length(where - where[order.first]),
        mitosis,
    )
