"""The integer programme that settles rival events (Eq. 14-15)."""

from __future__ import annotations

from collections import defaultdict
from typing import Hashable, Iterable, Sequence, Tuple

import numpy as np

from ..records.arrays import Array

Limit = Tuple[Sequence[int], int]  # of these events, choose at most so many


def each_once(claims: Iterable[Iterable[Hashable]]) -> list[Limit]:
    """Return the rows of A q <= 1, given the cells that each event claims.

    A cell is one claim whatever its role, so none is a daughter and at once a mother.
    """
    claimants = defaultdict(list)
    for event, cells in enumerate(claims):
        for cell in cells:
            claimants[cell].append(event)
    return [(events, 1) for events in claimants.values()]


def frame_caps(frames: Array, cells_per_frame: Sequence[int], cycle_frames: float) -> list[Limit]:
    """Limit each frame to the divisions that its cells would make in an even cycle."""
    return [
        (np.flatnonzero(frames == t).tolist(), int(np.ceil(cells_per_frame[t] / cycle_frames)))
        for t in np.unique(frames)
    ]


def choose(likelihood: Array, limits: Iterable[Limit]) -> Array:
    """Return the indicator q that maximises likelihood . q within the limits.

    Each group of rivals is settled on its own. Of two equal rivals, the first is chosen.
    """
    chosen = np.ones(len(likelihood), bool)
    for group in _groups([(events, most) for events, most in limits if len(events) > most]):
        rivals = np.unique(np.concatenate([events for events, _ in group]))
        weights = _weights(likelihood[rivals])
        if all(len(events) == len(rivals) for events, _ in group):  # as is usual: no solver needed
            chosen[rivals[np.argsort(-weights)[min(most for _, most in group) :]]] = False
        else:
            claims = [np.searchsorted(rivals, events) for events, _ in group]
            chosen[rivals] = _solve(weights, claims, [most for _, most in group])
    return chosen


def _groups(limits: list[Limit]) -> list[list[Limit]]:
    """Sort limits into groups that have no event in common."""
    rows_of, groups, left = defaultdict(list), [], set(range(len(limits)))
    for row, (events, _) in enumerate(limits):
        for event in events:
            rows_of[event].append(row)
    while left:
        rows = [left.pop()]
        for row in rows:  # which grows
            linked = {other for event in limits[row][0] for other in rows_of[event]} & left
            left -= linked
            rows += linked
        groups.append([limits[row] for row in sorted(rows)])
    return groups


def _weights(likelihood: Array) -> Array:
    """Return millionths, with fractions that leave no tie to the solver.

    Its versions settle ties differently. The fractions fall in uneven steps, so that no two sets of
    events have the same sum. `RandomState` gives the same steps in every version of numpy.
    """
    steps = 1 + np.random.RandomState(0).random_sample(len(likelihood))
    return np.round(1e6 * likelihood) + 1 - 0.5 * np.cumsum(steps) / steps.sum()


def _solve(weights: Array, claims: list[Array], room: list[int]) -> Array:
    """Return the q that maximises weights . q, with at most `room` events of each claim.

    HiGHS stops within 0.01% of the optimum, and scipy 1.9 cannot tell it otherwise. So it is asked
    for the gain over its last answer until there is none. A last variable, fixed at 1,
    subtracts that answer's worth.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csr_matrix

    columns, starts = np.concatenate(claims), np.cumsum([0, *map(len, claims)])
    matrix = csr_matrix((np.ones(len(columns)), columns, starts), (len(room), len(weights) + 1))
    bounds = Bounds(np.r_[np.zeros(len(weights)), 1], 1)
    limits = LinearConstraint(matrix, -np.inf, room)
    best = np.zeros(len(weights), bool)
    while True:
        costs = np.r_[-weights, weights[best].sum()]
        answer = milp(costs, integrality=1, bounds=bounds, constraints=limits)
        if not answer.success:
            raise RuntimeError(f"the solver failed: {answer.message}")
        chosen = answer.x[:-1] > 0.5
        if weights[chosen].sum() <= weights[best].sum():
            return best
        best = chosen
