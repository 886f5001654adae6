"""What each cue is worth: the errors without it. And the errors with the paper's cues added."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Iterator

import numpy as np
from scipy.special import expit, logit

from mitodix_core import Result, Settings
from mitodix_core.arrays import Array
from mitodix_core.candidates.change import view
from mitodix_core.frames.frame import Frame, frame_from_labels
from mitodix_core.methods.context import ContextDetector
from mitodix_core.pairing.symmetry import mirror_similarity
from mitodix_core.pairing.triplets import mother_similarity
from mitodix_core.result import Division, Doubt
from mitodix_core.selection.densities import Student
from mitodix_core.selection.evidence import PARTING, WEIGHTS
from mitodix_core.simulation import simulate

from .markdown import print_table
from .movies import CURATED, Benchmark, each
from .simulated import BASE, KINDS

LEFT_OUT = {
    "All cues": (),
    **{f"Without {name}": (name,) for name in (*WEIGHTS, "regrowth", "gaps")},
    "Without all three parting cues": tuple(PARTING),
    "Competition alone": (*WEIGHTS, "regrowth"),
}
ADDED = ("Plus the paper's patch symmetry", "Plus the paper's patch dissimilarity")


def report(movies: Path) -> None:
    """Print false plus missed events, summed over the movies that have each kind of masks."""
    kinds = ("curated", "rough", None)
    sums = [
        np.sum([list(_errors(m)) for m in each(movies, (*CURATED, "gowt01"), k)], axis=0)
        for k in kinds
    ]
    scenes = (replace(BASE, seed=1, **kind) for kind in KINDS.values() if "z_step" not in kind)
    simulated = (
        Benchmark("", m.images, m.labels, m.lineage, m.scene.radius, 0)
        for m in map(simulate, (scene for scene in scenes if not scene.tripolar))
    )
    sums.append(np.sum([list(_errors(movie)) for movie in simulated], axis=0))
    print_table(
        "Ablation",
        ["", "Curated", "Rough", "No masks", "Simulated"],
        zip([*LEFT_OUT, *ADDED], *sums),
    )


def _errors(movie: Benchmark) -> Iterator[int]:
    masks = movie.detect().labels if movie.labels is None else movie.labels
    assert masks is not None
    detector, frames = ContextDetector(Settings()), []
    for t, image in enumerate(movie.images):
        frames.append(frame_from_labels(t, image, masks[t], detector.settings))
        detector.find_candidates(frames[-1])
        detector.pair_daughters()
    results = [detector.select_events(without) for without in LEFT_OUT.values()]
    for events in [result.events for result in results] + _with_paper_cues(results[0], frames):
        score = movie.score(events)
        yield int(score.false.sum() + score.missed.sum())


def _with_paper_cues(result: Result, frames: list[Frame]) -> list[list[Division]]:
    """Weigh each cue as the others are: by its densities in the two classes, as now believed."""
    barred = (Doubt.EDGE, Doubt.RIVAL)
    listed = result.events + [m.division for m in result.near_misses if m.reason not in barred]
    if sum(not one.flags for one in listed) < 2:
        return [result.events] * len(ADDED)
    belief, tables = np.array([one.probability for one in listed]), []
    for values in np.array([_paper_cues(one, frames) for one in listed]).T:
        known = np.isfinite(values)
        start = Student(float(np.nanmedian(values)), float(np.nanstd(values)))
        true, false = (start.fitted(values[known], w[known]) for w in (belief, 1 - belief))
        ratio = np.nan_to_num(true.log_density(values) - false.log_density(values))
        changed = zip(listed, expit(logit(belief) + ratio))
        tables.append([replace(one, probability=p) for one, p in changed if p >= 0.5])
    return tables


def _paper_cues(division: Division, frames: list[Frame]) -> Array:
    """They need a mask for each of the three cells."""
    if division.flags:
        return np.full(2, np.nan)
    rows = np.array([np.argmax(frames[c.frame].masks.label == c.label) for c in division.cells])
    before, now = frames[division.mother.frame], frames[division.frame]
    views = view(before, before.radius), view(now, before.radius)
    symmetry = mirror_similarity(now, rows[None, 1:], before.radius)
    return np.append(symmetry, mother_similarity(*views, rows[:1], rows[None, 1:]))
