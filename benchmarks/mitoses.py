"""Durations and fates of mitoses, on simulated movies."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any, Sequence

import numpy as np

from mitodix_core import detect
from mitodix_core.records.arrays import Array
from mitodix_core.simulation import Scene, SimulatedMovie, simulate

from .markdown import print_table

DRUGS: dict[str, dict[str, Any]] = {
    "Untreated": {},
    "Delay, slippage and death": {"delay": 150, "slipping": 0.3, "dying_in_mitosis": 0.3},
    "All arrest": {"arrested": 1},
    "Multipolar, and death in interphase": {"tripolar": 0.3, "dying": 0.2},
}


def report(movies: Path) -> None:
    """Print the table. It needs no real movie."""
    header = ["Minutes a frame", "Scene", "Mitoses", "Fate right", "Duration right", "Extra"]
    print_table(
        "Mitoses",
        header,
        (_row(interval, *drug) for interval in (1, 5, 30) for drug in DRUGS.items()),
    )


def scene_of(interval: float, **changes: Any) -> Scene:
    """Return six hours, or at 30 minutes a frame twelve, in which most cells enter mitosis."""
    frames = max(round(360 / interval), 24)
    return Scene(
        frames=frames, cells=22, interval=interval, cycle=1.3 * frames * interval, **changes
    )


def compare(movie: SimulatedMovie) -> Array:
    """Return the true mitoses, those with the right fate and the right duration, and extra rows.

    A duration is right within a frame or 10%. Where the end was not seen, the entry counts.
    Those that began less than 15 minutes before the movie ends are left out.
    """
    scene, counts = movie.scene, np.zeros(4, int)
    found = detect(movie.images, movie.labels, interval=scene.interval).course.mitoses
    by_track = defaultdict(list)
    for one in found:
        by_track[movie.tracks[(one.frame, *np.rint(one.position).astype(int))]].append(one)
    for true in movie.mitoses:
        own = by_track.pop(true.track, [])
        if ((scene.frames - 1) - (true.entry or 0)) * scene.interval >= 15:
            lasted = (true.exit or scene.frames) - (true.entry or 0)
            errors = [(o.exit or scene.frames) - (o.entry or 0) - lasted for o in own]
            timed = any(abs(error) <= max(1, lasted / 10) for error in errors)
            counts += 1, any(o.fate == true.fate for o in own), timed, max(len(own) - 1, 0)
    counts[3] += sum(map(len, by_track.values()))
    return counts


def _row(interval: float, name: str, changes: dict[str, Any]) -> Sequence[object]:
    true, fates, durations, extra = np.sum(
        [compare(simulate(scene_of(interval, seed=seed, **changes))) for seed in (1, 2)], axis=0
    ).tolist()
    return interval, name, true, fates / true, durations / true, extra
