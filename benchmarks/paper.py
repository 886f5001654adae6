"""Tables 1 and 2 and Figure 7 of Gilad et al. (2019), by the published method."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator, Sequence

import numpy as np
from sklearn.decomposition import PCA

from mitodix_core import Result, Settings, detect
from mitodix_core.analysis.curves import Curve
from mitodix_core.published.change import view
from mitodix_core.published.method import Published
from mitodix_core.records.arrays import Array, concatenate, length
from mitodix_core.records.movie import Shot

from .markdown import print_table
from .movies import CURATED, Benchmark, each
from .variants import lower_frame_rate, lower_resolution


def report(movies: Path) -> None:
    """Print the three tables."""
    print_table(
        "Table 1: mother candidates",
        ["Movie", "AUC", "max F1", "PCA AUC", "PCA max F1"],
        map(_candidates, each(movies, CURATED, "curated")),
    )
    print_table(
        "Table 2: divisions", ["Movie", "TP", "FP", "FN", "FPR", "TPR", "P", "F1"], _events(movies)
    )
    print_table("Figure 7: means over the movies", ["Variant", "TPR", "P", "F1"], _sampling(movies))


def _candidates(movie: Benchmark) -> Sequence[object]:
    """Rank all cells as mothers: by their change, and as outliers among the patches."""
    assert movie.labels is not None
    settings, patches = Settings(method="published"), []
    detector = Published(settings, segments=False, skip_checks=True, again=None)
    for t, (image, labels) in enumerate(zip(movie.images, movie.labels)):
        detector.add(measured := detector.measure(Shot(t, image, labels)))
        cut = view(measured[0], movie.radius).patches
        patches.append(cut.signal * cut.weights)
    cells, truth = concatenate(detector.cells), movie.lineage.divisions()
    is_mother = np.zeros(len(cells), bool)
    for mother in (division.mother for division in truth):
        away = np.where(cells.frame == mother.frame, length(cells.centre - mother.position), np.inf)
        is_mother[np.argmin(away)] |= away.min() <= movie.radius
    ranked = np.isfinite(cells.as_mother)
    row: list[object] = [movie.name]
    for score in (-cells.as_mother, _reconstruction_error(np.concatenate(patches))):
        others = int((ranked & ~is_mother).sum())
        curve = Curve.from_scores(score[ranked], is_mother[ranked], len(truth), others)
        row += [curve.roc_auc, curve.max_f1]
    return row


def _reconstruction_error(patches: Array) -> Array:
    """What the components that hold 95% of the variance leave unexplained."""
    pca = PCA(0.95, svd_solver="full")
    return length(patches - pca.inverse_transform(pca.fit_transform(patches)))


def _events(movies: Path) -> Iterator[Sequence[object]]:
    def row(name: str, movie: Benchmark, result: Result) -> Sequence[object]:
        found = movie.score(result.events, sum(result.cells_per_frame)).figures()
        counts, rates = ("tp", "fp", "fn"), ("recall", "precision", "f1")
        rate = f"{found['false_positive_rate']:.1e}"
        return [name, *map(found.get, counts), rate, *map(found.get, rates)]

    for movie in each(movies, CURATED, "curated"):
        yield row(movie.name, movie, movie.detect(method="published"))
        discs = detect(movie.images, points=movie.centres(), method="published")
        yield row(f"{movie.name}, discs", movie, discs)


def _sampling(movies: Path) -> Iterator[Sequence[object]]:
    scores: dict[str, list[list[float]]] = {}

    def add(name: str, movie: Benchmark) -> None:
        found = movie.score(movie.detect(method="published").events).figures()
        scores.setdefault(name, []).append([found[k] or 0 for k in ("recall", "precision", "f1")])

    for movie in each(movies, CURATED, "curated"):
        add("As recorded", movie)
        for factor in (1.333, 2, 3, 4):
            add(f"Resolution / {factor}", lower_resolution(movie, factor))
        for every in range(2, 7):
            add(f"Frame rate / {every}", lower_frame_rate(movie, every))
    return ([name, *np.mean(rows, axis=0).tolist()] for name, rows in scores.items())
