"""The integer programme that settles rival events (Eq. 14-15)."""

from __future__ import annotations

from collections import defaultdict
from typing import Hashable, Iterable, Sequence, Tuple

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError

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


def check_solver() -> None:
    """Fail now, not after the work, if the solver cannot run on this computer."""
    choose(np.array([0.6, 0.7]), [([0, 1], 1)])


def choose(likelihood: Array, limits: Iterable[Limit]) -> Array:
    """Return the indicator q that maximises likelihood . q within the limits.

    Only contested events go to the solver, all in one call.
    """
    chosen = np.ones(len(likelihood), bool)
    binding = [(events, most) for events, most in limits if len(events) > most]
    if not binding:
        return chosen
    import pulp

    contested = sorted({event for events, _ in binding for event in events})
    q = {event: pulp.LpVariable(f"q{event}", cat=pulp.LpBinary) for event in contested}
    problem = pulp.LpProblem("divisions", pulp.LpMaximize)
    # Whole numbers, so that the solver's tolerance cannot hide a small lead.
    problem += pulp.LpAffineExpression((q[e], round(1e6 * likelihood[e]) + 1) for e in contested)
    for events, most in binding:
        problem += pulp.lpSum(q[event] for event in events) <= most
    try:
        status = problem.solve(pulp.PULP_CBC_CMD(msg=False))
    except (OSError, pulp.PulpSolverError) as error:
        raise InputError(
            f"the solver {pulp.PULP_CBC_CMD.pulp_cbc_path} cannot run ({error}). It must be "
            "executable and, on a Mac, out of quarantine and, on Apple silicon, have Rosetta."
        ) from error
    if status != pulp.LpStatusOptimal:
        raise RuntimeError(f"the solver ended with status {pulp.LpStatus[status]}")
    chosen[contested] = [q[event].value() > 0.5 for event in contested]
    return chosen
