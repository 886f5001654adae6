"""The trained detector: across movies, on few divisions, the two ablations, and its speed."""

from __future__ import annotations

import json
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, Iterator, Sequence

import numpy as np
from scipy import ndimage as ndi
from scipy.spatial import Delaunay
from sklearn.ensemble import RandomForestClassifier

from mitodix_core import detect
from mitodix_core.analysis.curves import Curve
from mitodix_core.analysis.evaluation import evaluate
from mitodix_core.forest import Annotated, Growth, Model, train
from mitodix_core.forest.crf import TERMS, Joins
from mitodix_core.forest.growing import MOTHER, PAIR
from mitodix_core.forest.haar import laid_out, random_features
from mitodix_core.forest.method import HoughForest, candidates
from mitodix_core.forest.planes import KINDS, Layout, slices_of
from mitodix_core.forest.voting import Peaks, Voter, windows
from mitodix_core.readers import open_movie
from mitodix_core.readers.divisions import read_divisions
from mitodix_core.records.arrays import Array, concatenate, length
from mitodix_core.records.divisions import Cell, Division
from mitodix_core.records.movie import InMemory, Shot
from mitodix_core.records.settings import Settings
from mitodix_core.simulation import CRYPT, simulate
from mitodix_core.system.parallel import cores

from .markdown import print_table
from .movies import Benchmark, each

TIMES = ["CPU seconds to train", "To detect"]
ACROSS = ["Trained on", "Run on", "AUC", "F1 (false, missed)", "Its own estimate", *TIMES]
FEW = ["Channel", "Left out, and found", "Taught, and found", "False events", TIMES[0]]


class Outlines:
    """The paper's test: a point counts if it lies in the true mother, or the true pair's hull."""

    def __init__(self, movie: Benchmark) -> None:
        self.movie, self.truth = movie, movie.lineage.divisions()
        self._hulls = [
            {MOTHER: self._hull(d.cells[:1]), PAIR: self._hull(d.cells[1:])} for d in self.truth
        ]

    def auc(self, found: Sequence[tuple[float, dict[int, Cell]]]) -> float:
        """Return the precision-recall AUC of scored points: a mother's, a pair's, or both."""
        taken, scores, correct = set[int](), [], []
        for score, points in sorted(found, key=lambda one: -one[0]):
            hits = {
                i for i in range(len(self.truth)) if all(self._holds(i, *p) for p in points.items())
            }
            at = np.array(next(iter(points.values())).position)
            inside = min(*at, *(self.movie.images.shape[-2:] - at)) >= self.movie.border
            if hits - taken or inside:
                scores.append(score)
                correct.append(bool(hits - taken))
                taken.update(sorted(hits - taken)[:1])
        return Curve.from_scores(
            np.array(scores), np.array(correct, bool), len(self.truth), None
        ).pr_auc

    def event_auc(self, divisions: Sequence[Division]) -> float:
        """The same, for divisions."""
        middles = (np.add(d.daughter1.position, d.daughter2.position) / 2 for d in divisions)
        pairs = (Cell(d.frame, tuple(at)) for d, at in zip(divisions, middles))
        return self.auc(
            [(d.probability, {MOTHER: d.mother, PAIR: p}) for d, p in zip(divisions, pairs)]
        )

    def _holds(self, i: int, kind: int, point: Cell) -> bool:
        frame, hull = self._hulls[i][kind]
        return frame == point.frame and hull.find_simplex(point.position) >= 0

    def _hull(self, cells: Sequence[Cell]) -> tuple[int, Any]:
        assert self.movie.labels is not None
        labels = self.movie.labels[cells[0].frame]
        pixels = np.argwhere(labels)
        own = [labels[tuple(pixels[length(pixels - cell.position).argmin()])] for cell in cells]
        return cells[0].frame, Delaunay(np.argwhere(np.isin(labels, own)), qhull_options="QJ")


def report(movies: Path) -> None:
    """Print the tables. Times are CPU seconds, over all threads."""
    first, second = each(movies, ("hela01", "hela02"), "curated")
    test, models = Outlines(second), dict[str, Model]()
    print_table("Forest", ACROSS, (_across(models, *case) for case in _cases(first, test)))
    if (movies / "hacat").is_dir():
        rows = (_few(movies / "hacat", channel) for channel in ("phase", "cytoplasm"))
        print_table("Seven divisions", FEW, rows)
    model, plain = models["hela01"], train([_annotated(first)], Growth(vote_splits=False))
    print_table("Cell detection", ["Forest", "Mother AUC", "Pair AUC"], _cells(model, plain, test))
    print_table("The field", ["Terms", "Event AUC"], _terms(model, test))
    print_table("Forest speed", ["Forest", "CPU milliseconds a frame"], _speed(model, second))


def _cases(first: Benchmark, test: Outlines) -> Iterator[tuple[str, list[Annotated], Outlines]]:
    yield "hela01", [_annotated(first)], test
    yield "hela02", [_annotated(test.movie)], Outlines(first)
    yield "hela01, no labels", [replace(_annotated(first), labels=None)], test
    yield "hela01, 30% annotated", [_annotated(first, 0.3)], test
    *crypts, held = (_crypt(seed) for seed in range(4))
    taught = [replace(_annotated(movie), labels=None, channels=2) for movie in crypts]
    yield "3 simulated crypts", taught, Outlines(held)


def _across(
    models: dict[str, Model], name: str, taught: list[Annotated], test: Outlines
) -> Sequence[object]:
    """Train on some movies and run on another. The model is kept in `models`."""
    start = time.process_time()
    model = models[name] = train(taught)
    trained = time.process_time()
    result = replace(test.movie, labels=None).detect(model=model)
    seconds = round(trained - start), round(time.process_time() - trained)
    auc = test.event_auc(result.events + [miss.division for miss in result.near_misses])
    outcome = test.movie.outcome(result.events)
    return name, test.movie.name, auc, outcome, model.validation["pr_auc"], *seconds


def _few(folder: Path, channel: str) -> Sequence[object]:
    """Leave each division out in turn, train on the rest, and run on the same frames."""
    truth = read_divisions(folder / "divisions.csv")
    radius = json.loads((folder / "movie.json").read_text())["radius"]
    with open_movie(folder / channel) as movie:
        images = np.array(list(movie))
    count, held, taught, false, seconds = len(truth), 0, 0, 0, 0.0
    for i in range(count):
        start = time.process_time()
        model = train([Annotated(images, [*truth[:i], *truth[i + 1 :]])])
        seconds += time.process_time() - start
        score = evaluate(detect(images, model=model).events, truth, radius=radius)
        held += int(not score.missed[i])
        taught += int(np.delete(~score.missed, i).sum())
        false += int(score.false.sum())
    found = f"{held} of {count}", f"{taught} of {count * (count - 1)}"
    return channel, *found, false, round(seconds / count)


def _annotated(movie: Benchmark, share: float = 1) -> Annotated:
    divisions = movie.lineage.divisions()
    some = np.random.default_rng(0).permutation(len(divisions))[: round(share * len(divisions))]
    return Annotated(movie.images, [divisions[i] for i in sorted(some)], movie.labels)


def _crypt(seed: int) -> Benchmark:
    movie = simulate(replace(CRYPT, seed=seed))
    return Benchmark("a fourth", movie.images, movie.tracks, movie.lineage, CRYPT.radius, 0)


def _layout(model: Model, movie: Benchmark) -> Layout:
    return Layout.of(movie.images.shape, model.radius, 1)


def _search(model: Model, movie: Benchmark) -> tuple[Peaks, Joins]:
    forest, images = HoughForest(model, {}, {}, cores()), InMemory(movie.images)
    forest.preview(images)
    for t, image in enumerate(images):
        forest.add(forest.measure(Shot(t, image)))
    forest.find(images)
    return concatenate(forest.peaks), concatenate(forest.joins)


def _windows(layout: Layout, images: Array) -> Iterator[tuple[list[Array], int, int]]:
    return windows([layout.integrals(slices_of(frame, 1, 0)[0])] for frame in images)


def _classes(voter: Voter, window: list[Array]) -> Array:
    leaves = voter.leaves(window)
    return voter.forest.probability[leaves].mean(axis=2).argmax(axis=2) * leaves.all(axis=2)


def _cells(hough: Model, plain: Model, test: Outlines) -> Iterator[Sequence[object]]:
    for name, model in (("Hough forest", hough), ("Classification forest with voting", plain)):
        peaks = _search(model, test.movie)[0]
        columns = list(zip(peaks.kind, peaks.height, peaks.frame, peaks.place))
        yield (
            name,
            *(
                test.auc([(h, {kind: Cell(t, tuple(at))}) for k, h, t, at in columns if k == kind])
                for kind in (MOTHER, PAIR)
            ),
        )
    layout = _layout(plain, test.movie)
    voter, found = Voter(plain.forest, layout), {MOTHER: list[Any](), PAIR: list[Any]()}
    for window, t, _ in _windows(layout, test.movie.images):
        classes = _classes(voter, window)
        for kind, points in found.items():
            parts, count = ndi.label(classes == kind)
            centres = np.reshape(ndi.center_of_mass(parts > 0, parts, range(1, count + 1)), (-1, 2))
            places = centres * voter.spacing * layout.grid.step + layout.grid.origin
            sizes = np.bincount(parts.ravel())[1:]
            points += [(n, {kind: Cell(t, tuple(at))}) for n, at in zip(sizes, places) if n > 1]
    yield "Classification forest alone", *map(test.auc, found.values())


def _terms(model: Model, test: Outlines) -> Iterator[Sequence[object]]:
    joins, shape = _search(model, test.movie)[1], test.movie.images.shape[1:]
    paper = TERMS[:3]
    kept = {"All four": TERMS, "The paper's three": paper}
    kept.update({f"Those without {term}": tuple(set(paper) - {term}) for term in paper})
    for name, terms in kept.items():
        # Without the verdict, the weights are those fitted before the judge had spoken.
        fitted = model.field.weights if terms == TERMS else model.validation["weights_unjudged"]
        weights = [weight * (term in terms) for term, weight in zip(TERMS, fitted)]
        field = replace(model.field, weights=weights)
        found = candidates(joins, field, model.radius, shape, Settings(threshold=0))
        yield name, test.event_auc([one.division for one in found])


def _speed(model: Model, movie: Benchmark) -> Iterator[Sequence[object]]:
    """Both get the same pixels and one thread. scikit-learn needs each feature at each pixel."""
    layout, growth, rng = _layout(model, movie), Growth(), np.random.default_rng(0)
    voter, frames = Voter(model.forest, layout), list(_windows(layout, movie.images[40:46]))
    features = random_features(growth.features, KINDS, 3, rng)
    steps, weights = laid_out(features, layout)
    at = layout.address(*np.ogrid[tuple(slice(0, n, voter.spacing) for n in layout.shape)]).ravel()

    def matrix(window: list[Array]) -> Array:
        flat, values = np.concatenate(window), np.zeros((len(features), len(at)), np.float32)
        for (f, b), weight in np.ndenumerate(weights):
            first, (down, across) = at + steps[f, b, 0], steps[f, b, 1:]
            values[f] += weight * (
                flat[first + down + across]
                - flat[first + down]
                - flat[first + across]
                + flat[first]
            )
        return values.T

    classes = _classes(voter, frames[0][0]).ravel()
    peer = RandomForestClassifier(
        growth.trees, max_depth=growth.depth, min_samples_leaf=growth.leaf
    )
    peer.fit(matrix(frames[0][0]), classes)
    runs = {
        "Mitodix, with voting": lambda w: voter.peaks(w, 0, 0),
        "scikit-learn": lambda w: peer.predict_proba(matrix(w)),
    }
    for name, run in runs.items():
        start = time.process_time()
        for window, _, _ in frames:
            run(window)
        yield name, round(1000 * (time.process_time() - start) / len(frames))
