"""The conditional random field that joins a mother to a pair of daughters (Eq. 1-4)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import cKDTree
from scipy.special import expit

from ..records.arrays import Array, Table, length, nearest
from .growing import MOTHER, PAIR
from .voting import Peaks

TERMS = ("mother_votes", "pair_votes", "nearness", "verdict")
SAME_PLACE, SAME_FRAMES = 1.3, 2  # two events this near, in radii and frames, are one
FEWEST_VOTES = 0.6  # of mother and pair together
LEEWAY = 2.0  # the standard deviation of a weight about its usual value, before any annotation


@dataclass(frozen=True)
class Joins(Table):
    """A mother's peak with a pair's in the next frame."""

    frame: Array  # the daughters'
    z: Array
    cells: Array  # (join, 3, 2)
    terms: Array  # (join, term)


@dataclass(frozen=True)
class Field:
    """The distance from a mother to her pair is normal, in radii. The weights are Eq. 4's."""

    distance: float
    deviation: float
    weights: Sequence[float] = (4.0, 4.0, 1.0, 8.0)
    bias: float = -5.0

    def joins(self, peaks: Peaks, radius: float) -> Joins:
        """Return all combinations in one slice that are near enough. The verdict is left 0."""
        mothers, pairs = (np.flatnonzero(peaks.kind == kind) for kind in (MOTHER, PAIR))
        reach = self.distance + 4 * self.deviation
        where = np.column_stack(
            [
                peaks.place / radius,
                2 * reach * peaks.z,
                2 * reach * (peaks.frame - (peaks.kind == PAIR)),
            ]
        )
        i, j = nearest(where[mothers], where[pairs], 4, reach)
        mother, pair = mothers[i], pairs[j]
        away = length(where[mother] - where[pair])
        nearness = np.exp(-(((away - self.distance) / self.deviation) ** 2) / 2)
        cells = np.append(peaks.place[mother, None], peaks.sisters[pair], axis=1)
        terms = np.column_stack([peaks.height[mother], peaks.height[pair], nearness, 0 * away])
        joins = Joins(peaks.frame[pair], peaks.z[pair], cells, terms)
        return joins[terms[:, :2].sum(axis=1) > FEWEST_VOTES]

    def probability(self, terms: Array) -> Array:
        """Return the logistic of the mitosis score."""
        return expit(terms @ self.weights + self.bias)

    def fitted(self, terms: Array, annotated: Array) -> tuple[Field, Array]:
        """Fit by logistic regression. Also return each join's chance of being a true division.

        A division may lack its annotation. So, by expectation-maximisation (Ward et al. 2009), a
        join without one counts as true as far as it scores like those that have one.
        """
        field, true = self, annotated.astype(float)
        # The top of the ranking is nearly all true, so it shows the share that is annotated.
        top = np.argsort(-(terms @ self.weights))[: max(annotated.sum() // 2, 5)]
        share = max(annotated[top].mean(), 0.05)
        for _ in range(12):
            field = self._regressed(terms, true)
            chance = field.probability(terms)
            true = np.where(annotated, 1, (1 - share) * chance / (1 - share * chance + 1e-9))
        return field, true

    def _regressed(self, terms: Array, true: Array) -> Field:
        """Fit near these weights, and none below 0: a few divisions alone would give any."""

        def cost(at: Array) -> tuple[float, Array]:
            score, away = terms @ at[:-1] + at[-1], (at[:-1] - self.weights) / LEEWAY
            miss = expit(score) - true
            slope = np.append(miss @ terms + away / LEEWAY, miss.sum())
            return np.sum(np.logaddexp(0, score) - true * score) + away @ away / 2, slope

        bounds = [(0, None)] * len(TERMS) + [(None, None)]
        *weights, bias = minimize(cost, [*self.weights, self.bias], jac=True, bounds=bounds).x
        return replace(self, weights=tuple(map(float, weights)), bias=float(bias))


def neighbours(joins: Joins, radius: float, slices: float = 1) -> Array:
    """Return the pairs (2, n) of joins that are one division: near in place, time and slice."""
    middle = np.average(joins.cells, 1, [2, 1, 1]) / (SAME_PLACE * radius)
    points = np.column_stack([middle, joins.z / slices, joins.frame / SAME_FRAMES])
    pairs = cKDTree(points).query_pairs(1.001, p=np.inf, output_type="ndarray").T
    return pairs[:, length(np.subtract(*middle[pairs])) <= 1]


def best_nearby(joins: Joins, score: Array, radius: float, slices: float = 1) -> Array:
    """Say which joins are the best of their neighbourhood."""
    (first, second), best = neighbours(joins, radius, slices), np.ones(len(joins), bool)
    best[np.where(score[first] < score[second], first, second)] = False
    return best
