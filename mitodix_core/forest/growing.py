"""Growing a Hough forest (Gall and Lempitsky), with three classes."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..records.arrays import Array, Table
from ..records.errors import InputError
from .haar import BOX, kernel, random_features, responses

BACKGROUND, MOTHER, PAIR = range(3)
JUDGES = 400  # the most samples on which a node compares its features
VOTES = 16  # the most that a leaf keeps of each class
SILENT = 0.2  # a leaf does not vote for a class less likely than this


@dataclass(frozen=True)
class Growth:
    """The size of a forest. The defaults are the paper's."""

    trees: int = 8
    depth: int = 19
    features: int = 500
    thresholds: int = 50
    leaf: int = 10  # the fewest samples
    vote_splits: bool = True  # without them, it is a classification forest

    def __post_init__(self) -> None:
        if min(self.trees, self.depth, self.features, self.thresholds, self.leaf) < 1:
            raise InputError(f"every size of a forest must be 1 or more: {self}")


@dataclass(frozen=True)
class Samples(Table):
    """Training pixels, each seen through its own turn."""

    place: Array  # as `responses` takes it
    turn: Array
    kind: Array
    offset: Array  # in radii: (y, x) to the mother's or the pair's centre, then to the own cell's


@dataclass(frozen=True)
class Forest:
    """All trees end to end. A node's children are `child` and the next; a leaf's `child` is 0."""

    roots: Array
    child: Array
    feature: Array
    threshold: Array
    probability: Array  # (node, class)
    first_vote: Array  # a node's votes run to the next node's first
    votes: Array  # (class, weight, offset)


def grow_tree(
    integrals: Array, samples: Samples, growth: Growth, rng: np.random.Generator
) -> Forest:
    """Return a forest of one tree."""
    weights = 1 / np.maximum(np.bincount(samples.kind, minlength=3), 1)  # the inverse priors
    stock = random_features(
        100 * growth.features, int(samples.place[0, -1]), samples.place.shape[1] - 2, rng
    )
    nodes: list[tuple[Any, int]] = [(np.arange(len(samples)), 0)]
    child, feature, threshold, probability, votes = [], [], [], [], []
    for at, (rows, depth) in enumerate(nodes):
        counts = np.bincount(samples.kind[rows], minlength=3)
        probability.append(counts * weights / (counts @ weights))
        split = None
        if depth < growth.depth and len(rows) >= 2 * growth.leaf and counts[1:].any():
            split = _split(integrals, samples, rows, probability[-1], weights, stock, growth, rng)
        child.append(len(nodes) if split else 0)
        feature.append(split[0] if split else np.zeros((2, BOX)))
        threshold.append(split[1] if split else 0)
        votes.append(np.zeros((0, 6)) if split else _votes(samples[rows], probability[-1], rng))
        if split:
            nodes += [(rows[~split[2]], depth + 1), (rows[split[2]], depth + 1)]
        nodes[at] = None, depth
    return Forest(
        np.zeros(1, np.int64),
        np.array(child, np.int64),
        np.array(feature, np.float32),
        np.array(threshold, np.float32),
        np.array(probability, np.float32),
        np.cumsum([0, *map(len, votes)], dtype=np.int64),
        np.concatenate(votes).astype(np.float32),
    )


def join(trees: list[Forest]) -> Forest:
    """Return one forest of these single trees."""
    roots = np.cumsum([0, *(len(tree.child) for tree in trees[:-1])], dtype=np.int64)
    counts = np.concatenate([[0], *(np.diff(tree.first_vote) for tree in trees)])
    return Forest(
        roots,
        np.concatenate([np.where(t.child, t.child + root, 0) for t, root in zip(trees, roots)]),
        np.concatenate([tree.feature for tree in trees]),
        np.concatenate([tree.threshold for tree in trees]),
        np.concatenate([tree.probability for tree in trees]),
        np.cumsum(counts, dtype=np.int64),
        np.concatenate([tree.votes for tree in trees]),
    )


def _split(
    integrals: Array,
    samples: Samples,
    rows: Array,
    shares: Array,
    weights: Array,
    stock: Array,
    growth: Growth,
    rng: np.random.Generator,
) -> tuple[Array, float, Array] | None:
    """Return the best feature, its threshold and the samples that lie above it."""
    voters = rows[samples.kind[rows] != BACKGROUND]
    pure = shares.max() > 0.97
    by_votes = (
        growth.vote_splits and len(voters) >= 2 * growth.leaf and (pure or rng.random() < 0.5)
    )
    if not by_votes and shares.max() == 1:
        return None
    judges = voters if by_votes else rows
    if len(judges) > JUDGES:
        judges = np.sort(rng.choice(judges, JUDGES, replace=False))
    start = rng.integers(len(stock) - growth.features + 1)
    some, features = samples[judges], stock[start : start + growth.features]
    values = responses(integrals, some.place, some.turn, features).T.copy()
    best, threshold = _best_test(
        values, some.kind, some.offset, weights, by_votes, growth.thresholds, growth.leaf
    )
    if best < 0:
        return None
    chosen = features[best : best + 1]
    above = responses(integrals, samples.place[rows], samples.turn[rows], chosen)[:, 0] > threshold
    return (chosen[0], threshold, above) if 0 < above.sum() < len(rows) else None


@kernel
def _best_test(
    values: Array, kind: Array, offset: Array, weights: Array, by_votes: bool, cuts: int, leaf: int
) -> tuple[int, float]:
    """Try evenly spaced thresholds on each feature, for information gain or for uniform votes."""
    best, best_threshold, most = -1, 0.0, -1e30
    bins, below = np.zeros((cuts + 1, 3, 3)), np.zeros((3, 3))  # by class: count, sum of y and x
    total = np.zeros((3, 3))
    for i in range(len(kind)):
        total[kind[i], 0] += 1
        total[kind[i], 1:] += offset[i, :2]
    for f in range(len(values)):
        low = high = values[f, 0]
        for i in range(len(kind)):
            low, high = min(low, values[f, i]), max(high, values[f, i])
        if high - low < 1e-3:
            continue
        bins[:], below[:], width, left = 0, 0, (high - low) / (cuts + 1), 0.0
        for i in range(len(kind)):
            at = min(int((values[f, i] - low) / width), cuts)
            bins[at, kind[i], 0] += 1
            bins[at, kind[i], 1] += offset[i, 0]
            bins[at, kind[i], 2] += offset[i, 1]
        for cut in range(cuts):
            added = bins[cut, 0, 0] + bins[cut, 1, 0] + bins[cut, 2, 0]
            if not added:
                continue
            left += added
            for k in range(3):
                for j in range(3):
                    below[k, j] += bins[cut, k, j]
            if leaf <= left <= len(kind) - leaf:
                score = _uniformity(below, total) if by_votes else _purity(below, total, weights)
                if score > most:
                    best, best_threshold, most = f, low + (cut + 1) * width, score
    return best, best_threshold


@kernel
def _purity(below: Array, total: Array, weights: Array) -> float:
    """Return minus the weighted entropy of both sides."""
    score = first = second = 0.0
    for k in range(3):
        left, right = below[k, 0] * weights[k], (total[k, 0] - below[k, 0]) * weights[k]
        score += (left * math.log(left) if left else 0) + (right * math.log(right) if right else 0)
        first, second = first + left, second + right
    return score - first * math.log(first) - second * math.log(second)


@kernel
def _uniformity(below: Array, total: Array) -> float:
    """Return minus the scatter of the offsets about each side's mean, less a constant."""
    score = 0.0
    for k in range(1, 3):
        for j in range(1, 3):
            score += below[k, j] ** 2 / max(below[k, 0], 1)
            score += (total[k, j] - below[k, j]) ** 2 / max(total[k, 0] - below[k, 0], 1)
    return score


def _votes(leaf: Samples, probability: Array, rng: np.random.Generator) -> Array:
    votes = [np.zeros((0, 6))]
    for kind in (MOTHER, PAIR):
        if probability[kind] >= SILENT:
            offsets = rng.permutation(leaf.offset[leaf.kind == kind])[:VOTES]
            head = np.tile([kind, probability[kind] / len(offsets)], (len(offsets), 1))
            votes.append(np.column_stack([head, offsets]))
    return np.concatenate(votes)
