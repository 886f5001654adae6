"""What forests found in parts of a movie that they had not seen, held against the annotations."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..analysis.curves import Curve
from ..records.arrays import Array, concatenate, length
from ..records.errors import InputError
from .annotations import is_whole, slice_of
from .crf import Field, best_nearby, neighbours
from .growing import MOTHER, Forest, Samples
from .judging import STEPS, verdicts, views_of
from .sampling import Prepared
from .voting import Peaks

SUSPECT = 0.25  # the chance of being a division from which a candidate is never called background
REPEATS = 40  # how often the judge sees each annotated division


class Trial:
    """Arrays have a row for each join."""

    def __init__(self, movie: Prepared, peaks: Peaks, field: Field) -> None:
        self.movie, self.peaks, self.joins = movie, peaks, field.joins(peaks, movie.radius)
        joins, count = self.joins, len(self.joins)
        self.division = np.full(count, -1)  # the annotated one that it is, within a frame
        self.off = np.full(count, np.inf)  # radii from an annotation in its very frame
        self.ignored = np.zeros(count, bool)  # its mother was annotated alone
        self.known = np.zeros(count, bool)  # its mother is annotated, so it is right or wrong
        self.chance = np.zeros(count)  # of being a division that lacks its annotation
        for i, one in enumerate(movie.movie.divisions):
            rows = np.flatnonzero(
                (abs(joins.frame - one.frame) <= 1) & (abs(joins.z - slice_of(one.mother)) <= 1)
            )
            cells, true = joins.cells[rows], np.array([cell.position[-2:] for cell in one.cells])
            at_mother = length(cells[:, 0] - true[0]) <= movie.radius
            if not is_whole(one):
                self.ignored[rows[at_mother]] = True
                continue
            self.known[rows[at_mother]] = True
            at_pair = length((cells - true)[:, 1:].mean(axis=1)) <= movie.radius
            self.division[rows[at_mother & at_pair]] = i
            off = (
                length(cells[:, [[0, 1, 2], [0, 2, 1]]] - true).max(axis=2).min(axis=1)
                / movie.radius
            )
            self.off[rows] = np.minimum(
                self.off[rows], np.where(joins.frame[rows] == one.frame, off, np.inf)
            )

    def judge(self, judge: Forest, integrals: Array, rows: Array) -> None:
        """Fill in the verdicts of some joins."""
        some, movie = self.joins[rows], self.movie
        starts = movie.starts(some.frame, some.z, STEPS)
        self.joins.terms[rows, -1] = verdicts(judge, integrals, movie.layout, starts, some.cells)

    def lessons(self, frames: Array, rng: np.random.Generator) -> Samples:
        """Draw true and false candidates, from these frames, for one tree of the judge."""
        joins, movie = self.joins, self.movie
        usable, known = frames[joins.frame], np.flatnonzero(frames[movie.births[:, 0]])
        found = np.flatnonzero(usable & ((self.off < 0.6) | (self.chance > 0.9)))
        false = np.flatnonzero(usable & (self.off > 1.1) & ~self._suspects())
        count = REPEATS * (len(known) + len(found)) // 2
        # Those with many votes are the ones that it must tell from the true.
        appeal = np.exp(1.5 * joins.terms[false, :2].sum(axis=1)) * (1 + 2 * self.known[false])
        false = rng.choice(false, 2 * count, p=appeal / appeal.sum()) if len(false) else false
        some, known = (
            joins[np.append(false, found.repeat(REPEATS // 2))],
            known.repeat(REPEATS // 2),
        )
        frame, z = np.append(np.array([some.frame, some.z]), movie.births[known].T, axis=1)
        cells, pose = (
            np.append(some.cells, movie.triplets[known], axis=0),
            rng.integers(4, size=len(z)),
        )
        samples = views_of(movie.layout, movie.starts(frame, z, STEPS), cells, pose, rng)
        samples.kind[len(false) :] = MOTHER
        return samples

    def mine(self) -> None:
        """Make the strongest false peaks background, but never what may be a division."""
        movie, likely = self.movie, self.joins[(self.chance > SUSPECT) | self.ignored]
        mothers = movie.on_cells(likely.frame - 1, likely.z, likely.cells[:, :1])
        sisters = movie.on_cells(likely.frame, likely.z, likely.cells[:, 1:])
        spared = concatenate([mothers, sisters, movie.foreground])
        count = max(15 * (len(likely) + len(movie.births)), 100)
        strong = self.peaks[np.argsort(-self.peaks.height)[:count]]
        hard = concatenate([movie.hard, movie.on_cells(strong.frame, strong.z, strong.sisters)])
        movie.hard, movie.background = (movie.clear_of(p, spared) for p in (hard, movie.background))

    def _suspects(self) -> Array:
        """Say which joins are, or lie beside, a likely division that lacks its annotation."""
        likely, (first, second) = self.chance > SUSPECT, neighbours(self.joins, self.movie.radius)
        beside = np.append(first[likely[second]], second[likely[first]])
        return (likely | self.ignored | np.isin(np.arange(len(likely)), beside)) & ~self.known


def fit(trials: list[Trial], start: Field) -> tuple[Field, float, dict[str, Any]]:
    """Return the field, the threshold with the best expected F1, and the figures to report."""
    counted, hits = [], []
    for trial in trials:
        score = trial.joins.terms @ start.weights
        rows = np.flatnonzero(best_nearby(trial.joins, score, trial.movie.radius) & ~trial.ignored)
        rows = rows[np.argsort(-score[rows])]
        first = np.isin(np.arange(len(rows)), np.unique(trial.division[rows], return_index=True)[1])
        counted.append(rows)
        hits.append(first & (trial.division[rows] >= 0))
    terms, annotated = (
        np.concatenate([t.joins.terms[r] for t, r in zip(trials, counted)]),
        np.concatenate(hits),
    )
    divisions = sum(len(t.movie.births) for t in trials)
    if annotated.sum() < min(divisions / 10, 2):  # among many, one is found by chance
        raise InputError(
            "the forest finds none of the annotated divisions again: check that `frame` is the "
            "daughters' first, counted from 0, and that x and y are in pixels, or annotate more"
        )
    field, true = start.fitted(terms, annotated)
    parts = np.split(true * ~annotated, np.cumsum([len(rows) for rows in counted])[:-1])
    for trial, rows, chance in zip(trials, counted, parts):
        trial.chance[:], trial.chance[rows] = 0, chance * ~trial.known[rows]
    chances = field.probability(terms)
    order, share = np.argsort(-chances), annotated.sum() / true.sum()
    last = np.argmax(np.cumsum(true[order]) / (np.arange(len(order)) + 1 + divisions / share))
    figures = {
        "divisions": divisions,
        "pr_auc": Curve.from_scores(chances, annotated, divisions, None).pr_auc,
        "annotated_share": float(share),
    }
    threshold = np.clip(chances[order][last : last + 2].mean(), 0.3, 0.7)
    return field, round(float(threshold), 3), figures
