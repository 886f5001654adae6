"""Training: grow, see what fools the forest on data that it has not seen, and grow again."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from typing import Callable, Sequence

import numpy as np

from ..records.arrays import Array, concatenate, length
from ..records.errors import InputError
from ..records.movie import Progress
from ..system.parallel import in_threads, thread_count
from .annotations import Annotated, is_whole
from .crf import Field
from .growing import Forest, Growth, grow_tree, join
from .judging import grow_judge
from .model import Model
from .planes import slices_of
from .sampling import Pixels, Prepared
from .trials import Trial, fit
from .voting import Peaks, Voter

FOLDS = 3
MOST_REPEATS = 2  # a few annotations are not worth a large tree
FEWEST = 6  # whole divisions
DRAWN = {"foreground": 30_000, "background": 40_000, "hard": 30_000}  # pixels for each tree


def train(
    movies: Sequence[Annotated],
    growth: Growth | None = None,
    *,
    radius: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = iter,
) -> Model:
    """Return a model, with its cross-validation: over movies, or over blocks of time in one."""
    with tempfile.TemporaryFile(prefix="mitodix-") as store:
        rng, threads = np.random.default_rng(seed), thread_count(threads, ())
        radii = _radii(movies, radius)
        prepared = [Prepared(m, r, store, rng, threads) for m, r in zip(movies, radii)]
        store.flush()
        # Writable, like a detection's arrays: numba would compile again for read-only ones.
        integrals = np.asarray(np.memmap(store, np.uint32, "r+"))
        return Trainer(prepared, integrals, growth or Growth(), rng, threads).run(progress)


class Trainer:
    """Rounds of cross-validation that mine hard negatives, then one for the judge and the field."""

    def __init__(
        self,
        movies: list[Prepared],
        integrals: Array,
        growth: Growth,
        rng: np.random.Generator,
        threads: int,
    ) -> None:
        self.movies, self.integrals, self.growth = movies, integrals, growth
        self.rng, self.threads, self.folds = rng, threads, _folds(movies)
        away = np.concatenate(
            [length(m.triplets[:, 1:].mean(axis=1) - m.triplets[:, 0]) / m.radius for m in movies]
        )
        # The peaks are not quite where the annotations are.
        self.field = Field(float(away.mean()), float(np.hypot(away.std(), 0.2)))

    def run(self, progress: Progress) -> Model:
        """Return the model."""
        folds, movies = np.unique(np.concatenate(self.folds)), self.movies
        half = replace(self.growth, trees=(self.growth.trees + 1) // 2)
        # The first round only mines, and the last must vote as the final forest will.
        rounds = _hasty(half), half
        steps = iter(progress(range(len(rounds) * len(folds) + 1)))
        for growth in rounds:
            found: list[list[Peaks]] = [[] for _ in movies]
            for fold, _ in zip(folds, steps):
                forest = self._grow(growth, fold)
                for peaks, movie, own in zip(found, movies, self.folds):
                    peaks += self._peaks(forest, movie, np.flatnonzero(own == fold))
            trials = [Trial(m, concatenate(p), self.field) for m, p in zip(movies, found)]
            unjudged = fit(trials, self.field)[0].weights
            for fold in folds:
                judge = self._grow_judge(trials, fold)
                for trial, own in zip(trials, self.folds):
                    trial.judge(judge, self.integrals, own[trial.joins.frame] == fold)
            field, threshold, figures = fit(trials, self.field)
            for trial in trials:
                trial.mine()
        for _ in steps:
            forest, judge = self._grow(self.growth, -1), self._grow_judge(trials, -1)
        over = "movies" if all(len(set(own)) == 1 for own in self.folds) else "blocks of time"
        contrast = np.concatenate([movie.contrast(self.integrals) for movie in movies]).mean(axis=0)
        radius = float(np.median([movie.radius for movie in movies]))
        validation = {"over": over, "folds": len(folds), "weights_unjudged": unjudged, **figures}
        return Model(forest, judge, field, threshold, radius, tuple(contrast.tolist()), validation)

    def _trees(self, count: int, grow: Callable[[np.random.Generator], Forest]) -> Forest:
        generators = map(np.random.default_rng, self.rng.integers(2**32, size=count))
        return join(list(in_threads(grow, generators, self.threads)))

    def _grow(self, growth: Growth, without: int) -> Forest:
        draws = []
        for name, count in DRAWN.items():
            pools: list[Pixels] = [getattr(movie, name) for movie in self.movies]
            pools = [pool[own[pool.frame] != without] for pool, own in zip(pools, self.folds)]
            total = max(sum(map(len, pools)), 1)
            count = min(count, MOST_REPEATS * total) if name == "foreground" else count
            draws += [(m, pool, count * len(pool) // total) for m, pool in zip(self.movies, pools)]

        def grow(rng: np.random.Generator) -> Forest:
            drawn = [
                movie.samples(pool[np.sort(rng.integers(max(len(pool), 1), size=count))], rng)
                for movie, pool, count in draws
            ]
            return grow_tree(self.integrals, concatenate(drawn), growth, rng)

        return self._trees(growth.trees, grow)

    def _grow_judge(self, trials: list[Trial], without: int) -> Forest:
        growth = _hasty(self.growth)

        def grow(rng: np.random.Generator) -> Forest:
            lessons = [t.lessons(own != without, rng) for t, own in zip(trials, self.folds)]
            return grow_judge(self.integrals, concatenate(lessons), growth, rng)

        return self._trees(growth.trees * (4 if without < 0 else 2), grow)

    def _peaks(self, forest: Forest, movie: Prepared, times: Array) -> list[Peaks]:
        voter, slices = (
            Voter(forest, movie.layout),
            [(t, z) for t in times for z in range(movie.depth)],
        )
        return list(
            in_threads(
                lambda at: voter.peaks(movie.window(self.integrals, *at), *at), slices, self.threads
            )
        )


def _hasty(growth: Growth) -> Growth:
    """Return the same sizes with a fifth of the features."""
    return replace(growth, features=(growth.features + 4) // 5)


def _radii(movies: Sequence[Annotated], chosen: float | None) -> list[float]:
    """Check the movies, and return the nuclear radius in each."""
    whole = sum(is_whole(division) for movie in movies for division in movie.divisions)
    if whole < FEWEST:
        raise InputError(
            f"training needs at least {FEWEST} divisions with both daughters, not {whole}"
        )
    if len({movie.channels for movie in movies}) > 1:
        raise InputError("the movies must all have the same channels")
    for movie in movies:
        depth, _, *plane = slices_of(movie.images[0], movie.channels, 0).shape
        movie.check((depth, *plane)[depth == 1 :])
    radii = [chosen or movie.radius() for movie in movies]
    return [radius or float(np.median([r for r in radii if r])) for radius in radii]


def _folds(movies: list[Prepared]) -> list[Array]:
    """Return the fold of each frame of each movie. Folds hold like numbers of divisions."""
    counts = [sum(map(is_whole, movie.movie.divisions)) for movie in movies]
    if np.count_nonzero(counts) > 1:
        rank, folds = (
            np.argsort(np.argsort(np.negative(counts))),
            min(FOLDS, np.count_nonzero(counts)),
        )
        return [np.full(movie.frames, place % folds) for movie, place in zip(movies, rank)]
    births = [d.frame for movie in movies for d in movie.movie.divisions if is_whole(d)]
    ends = np.unique(np.sort(births)[[len(births) * i // FOLDS for i in range(1, FOLDS)]])
    ends = ends[ends < max(births)]
    if not len(ends):
        ends = np.unique(births)[-2:-1]
    if not len(ends):
        raise InputError("the annotated divisions are all in one frame: annotate another too")
    return [np.searchsorted(ends, np.arange(movie.frames)) for movie in movies]
