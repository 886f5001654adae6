"""The lineage by the challenge's measures, fusion with laptrack, and the bias against asymmetry."""

from __future__ import annotations

import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Iterator, Sequence

import numpy as np
from ctc_metrics import evaluate_sequence
from laptrack import LapTrack

from mitodix_core import Result, detect
from mitodix_core.analysis.evaluation import evaluate
from mitodix_core.api.job import Job
from mitodix_core.records.cells import Moves
from mitodix_core.records.divisions import Division, cells_at
from mitodix_core.simulation import simulate

from .markdown import print_table
from .movies import each
from .simulated import BASE, ERRORS


def report(movies: Path) -> None:
    """Print the tables."""
    header = ["True size ratio", "Masks", "Unequal ones missed", "Equal ones missed"]
    print_table("Asymmetry", [*header, "True share", "Share reported"], asymmetry())
    print_table("Lineage", ["Movie", "Lineage", "Valid", "TRA", "BC(1)"], _lineages(movies))


def asymmetry() -> Iterator[Sequence[object]]:
    """Yield a row for each ratio and kind of masks, over four simulated movies."""
    for ratio in (2, 3, 4, 5):
        for masks, errors in (("clean", {}), ("with errors", ERRORS)):
            unequal, missed, reported = [], [], []
            for seed in range(4):
                share = (ratio - 1) / (ratio + 1)
                movie = simulate(
                    replace(BASE, seed=seed, asymmetry=share, asymmetric=0.3, **errors)
                )
                found = detect(movie.images, movie.labels)
                for one in movie.divisions:
                    sizes = [(movie.tracks[c.frame] == c.label).sum() for c in one.cells[1:]]
                    unequal.append(max(sizes) >= found.settings.asymmetry * min(sizes))
                missed += list(evaluate(found.events, movie.divisions, radius=BASE.radius).missed)
                reported += list(found.biology["asymmetric"])
            lost = (np.array(missed)[np.array(unequal) == kind].mean() for kind in (True, False))
            yield ratio, masks, *(f"{x:.0%}" for x in (*lost, np.mean(unequal), np.mean(reported)))


def _lineages(movies: Path) -> Iterator[Sequence[object]]:
    for movie in each(movies, ("hela01", "hela02"), "curated"):
        with tempfile.TemporaryDirectory() as scratch:
            home, ours = Path(scratch), movie.detect()
            (home / "TRA").symlink_to((movies / movie.name / "truth").absolute())
            ours.save(home / "Mitodix", report=False, export=["ctc"])
            _by_laptrack(ours, movie.radius).save(home / "laptrack", report=False, export=["ctc"])
            fused, images = home / "laptrack with our divisions", movies / movie.name / "images"
            Job(str(images), str(fused), lineage=str(home / "laptrack" / "ctc"), report=False).run()
            for name in ("Mitodix", "laptrack", fused.name):
                with redirect_stdout(None):
                    found = evaluate_sequence(
                        str(home / name / "ctc"), scratch, ["Valid", "TRA", "BC"], 1
                    )
                yield (
                    movie.name,
                    name,
                    "yes" if found["Valid"] else "no",
                    found["TRA"],
                    found["BC(1)"],
                )


def _by_laptrack(result: Result, radius: float) -> Result:
    """Return the same cells with laptrack's links and divisions, at the peer script's settings."""
    cells = result.cells
    rows = [cells.rows_in(t) for t in range(len(result.cells_per_frame))]
    tracker = LapTrack(
        cutoff=(3 * radius) ** 2, splitting_cutoff=(2.5 * radius) ** 2, gap_closing_cutoff=False
    )
    edges = tracker.predict([cells.position[frame] for frame in rows]).edges
    source, target = np.array([[rows[t].start + i for t, i in edge] for edge in edges]).T
    events = []
    for mother in np.flatnonzero(np.bincount(source) == 2):
        m, a, b = cells_at(cells, np.append(mother, target[source == mother]))
        events.append(Division(m, a, b, 1.0))
    return replace(result, events=events, moves=Moves(source, target, np.ones(len(source))))
