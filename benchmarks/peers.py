"""Other trackers' divisions, each with the best of a small grid of settings on the movie's truth.

They get the masks or points, and never the images. A peer that is not installed is left out.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, List, Tuple

import numpy as np

from mitodix_core.analysis.evaluation import evaluate
from mitodix_core.imaging.meaning import find_masks
from mitodix_core.readers import open_labels, read_points
from mitodix_core.readers.divisions import read_divisions
from mitodix_core.records.arrays import Array
from mitodix_core.records.divisions import Cell, Division

from .markdown import print_table

INPUTS = ("curated", "rough", "drawn", "points.csv")
Node = Tuple[int, int]  # a frame, and a row in it
Forks = List[Tuple[Node, List[Node]]]  # each cell that has successors, with them


@dataclass(frozen=True)
class Given:
    """A list has an entry for each frame. Lengths are in pixel widths."""

    centres: list[Array]
    masks: list[Array]  # images of rows from 1; none for points
    radius: float
    aspect: Array


def by_distance(given: Given) -> Iterator[Forks]:
    """Run laptrack on the centres. The grid is of cut-offs in radii, for moves and for splits."""
    from laptrack import LapTrack

    for reaches in product((1, 1.5, 2, 3, 5), (1, 1.5, 2.5, 4)):
        move, split = (np.multiply(reaches, given.radius) ** 2).tolist()
        tracker = LapTrack(cutoff=move, splitting_cutoff=split, gap_closing_cutoff=False)
        yield _forks(tracker.predict(given.centres))


def by_overlap(given: Given) -> Iterator[Forks]:
    """Run laptrack on overlaps: a link costs the share of the later mask outside the earlier."""
    from laptrack import LapTrack

    if not given.masks:
        return
    costs = []
    for t, (before, after) in enumerate(zip(given.masks, given.masks[1:])):
        rows, columns = (len(centres) + 1 for centres in given.centres[t : t + 2])
        pairs = (before.astype(int) * columns + after).ravel()
        shared = np.bincount(pairs, None, rows * columns).reshape(rows, columns)
        costs.append(1.001 - shared[1:, 1:] / shared[:, 1:].sum(axis=0))

    def cost(one: Array, other: Array) -> float:
        (t, early), (_, late) = sorted([one.tolist(), other.tolist()])
        return float(costs[int(t)][int(early), int(late)])

    nodes = [np.argwhere([np.ones(len(c))]) + np.array([t, 0]) for t, c in enumerate(given.centres)]
    for move, split in product((0.7, 0.99), (0.5, 0.7, 0.99)):
        tracker = LapTrack(
            metric=cost,
            cutoff=move,
            splitting_metric=cost,
            splitting_cutoff=split,
            gap_closing_cutoff=False,
        )
        yield _forks(tracker.predict(nodes))


def by_kalman_filter(given: Given) -> Iterator[Forks]:
    """Run ByoTrack's Kalman linker with splits. It weighs the masks' sizes, where there are any."""
    import byotrack
    import torch
    from byotrack.implementation.linker.frame_by_frame import kalman_linker

    detections = [
        byotrack.SegmentationDetections(torch.tensor(rows.astype(np.int32)), position_method="mean")
        for rows in given.masks
    ] or [byotrack.PointDetections(torch.tensor(c / given.aspect).float()) for c in given.centres]
    noise = torch.tensor(given.radius / given.aspect).float()
    for reach, split, order in product((1.5, 2, 3, 5), (0.6, 1.0), (0, 1)):
        parameters = kalman_linker.KalmanLinkerParameters(
            reach * given.radius,
            detection_std=noise / 2,
            process_std=noise,
            kalman_order=order,
            n_valid=1,
            n_gap=1,
            anisotropy=(1.0, *given.aspect.tolist())[-3:],
            cost="euclidean",
            track_building="detection",
            split_factor=split,
        )
        tracks = kalman_linker.KalmanLinker(parameters).run(None, detections)
        ends: dict[int, Node] = {}
        children: dict[int, list[Node]] = {}
        for track in tracks:
            rows = enumerate(track.detection_ids.tolist(), track.start)
            if seen := [(t, row) for t, row in rows if row >= 0]:
                ends[track.identifier] = seen[-1]
                children.setdefault(track.parent_id, []).append(seen[0])
        yield [(ends[parent], born) for parent, born in children.items() if parent in ends]


PEERS: dict[str, tuple[str, Callable[[Given], Iterable[Forks]]]] = {
    "laptrack, by distance": ("laptrack", by_distance),
    "laptrack, by overlap": ("laptrack", by_overlap),
    "ByoTrack": ("byotrack", by_kalman_filter),
}


def report(movies: Path) -> None:
    """Print each peer's best F1 on each movie that has true divisions, and masks or points."""
    peers = {name: run for name, (package, run) in PEERS.items() if find_spec(package)}
    folders = sorted(truth.parent for truth in movies.glob("*/divisions.csv"))
    paths = [folder / name for folder in folders for name in INPUTS if (folder / name).exists()]
    rows = ([p.parent.name, p.stem, *_best(p, peers.values())] for p in paths)
    print_table("Peers, each tuned on the movie's truth: F1", ["Movie", "Input", *peers], rows)


def _best(path: Path, peers: Iterable[Callable[[Given], Iterable[Forks]]]) -> Iterator[object]:
    facts = json.loads((path.parent / "movie.json").read_text())
    given, truth = _read(path, facts), read_divisions(path.parent / "divisions.csv")
    scoring: Any = {
        "radius": given.radius,
        "aspect": tuple(given.aspect),
        "border": facts["margin"],
    }
    scoring["shape"] = (1, facts["height"], facts["width"])[-len(given.aspect) :]

    def f1(forks: Forks) -> float:
        triplets = ([mother, *sorted(born)] for mother, born in forks if len(born) == 2)
        cells = (
            [Cell(t, tuple(given.centres[t][i] / given.aspect)) for t, i in n] for n in triplets
        )
        return evaluate([Division(m, a, b, 1.0) for m, a, b in cells], truth, **scoring).f1

    return (max(map(f1, peer(given)), default="") for peer in peers)


def _read(path: Path, facts: dict[str, Any]) -> Given:
    aspect = np.ones(len(facts.get("axes", "xy"))) * np.flip(facts.get("scale", 1))
    if path.suffix == ".csv":
        centres = [frame * aspect for frame in read_points(path).by_frame(None)]
        return Given(centres, [], facts["radius"], aspect)
    with open_labels(path) as labels:
        found = [find_masks(frame, aspect) for frame in labels]
    images = [masks.rows(keys) for keys, masks in found]
    return Given([masks.centre for _, masks in found], images, facts["radius"], aspect)


def _forks(graph: Any) -> Forks:
    return [(cell, list(graph.successors(cell))) for cell in graph]
