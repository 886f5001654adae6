"""Growing a Hough forest (Gall and Lempitsky), with three classes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator

import numpy as np

from ..records.arrays import TINY, Array, Table
from ..records.errors import InputError
from .haar import BOX, own_responses, random_features, responses
from .splits import best_test

BACKGROUND, MOTHER, PAIR = range(3)
COMPARED = 128  # the most samples of a class on which a node compares its features
STOCK = 20  # a tree's features, as a multiple of a node's
PURE = 0.97  # the share of one class from which a node only sorts votes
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
    """Return a forest of one tree, grown a level at a time."""
    priors = np.maximum(np.bincount(samples.kind, minlength=3), 1)
    planes, views = int(samples.place[0, -1]), samples.place.shape[1] - 2
    stock = random_features(STOCK * growth.features, planes, views, rng)
    # `rows` are the samples that still descend, and `node` is where each is within the level.
    rows, node = np.arange(len(samples)), np.zeros(len(samples), np.int64)
    leaf_of, first, width = np.zeros_like(node), 0, 1
    levels: list[tuple[Array, ...]] = []
    while width:
        group = 3 * node + samples.kind[rows]
        counts = np.bincount(group, minlength=3 * width).reshape(width, 3)
        mass = counts / priors  # rounding at a threshold can leave a node with none
        shares = mass / np.maximum(mass.sum(axis=1, keepdims=True), TINY)
        feature, threshold = np.zeros((width, 2, BOX), np.float32), np.zeros(width, np.float32)
        split = np.zeros(width, bool)
        if len(levels) < growth.depth:
            for at, some, worth, by_votes in _contests(rows, group, counts, shares, growth, rng):
                # Among more features than samples, the best would be so by chance.
                count = min(growth.features, int(counts[at].sum()))
                features = stock[rng.integers(len(stock) - count + 1) :][:count]
                values = responses(integrals, samples.place[some], samples.turn[some], features)
                kind, offset = samples.kind[some], samples.offset[some]
                best, threshold[at] = best_test(
                    values, kind, offset, worth, by_votes, growth.thresholds, growth.leaf
                )
                if best >= 0:
                    split[at], feature[at] = True, features[best]
        leaf_of[rows] = first + node
        rows, node = rows[split[node]], node[split[node]]
        values = own_responses(integrals, samples.place, samples.turn, rows, feature, node)
        below = 2 * (np.cumsum(split) - 1)
        node, first = below[node] + (values > threshold[node]), first + width
        levels.append((np.where(split, first + below, 0), feature, threshold, shares))
        width = 2 * int(split.sum())
    child, feature, threshold, shares = map(np.concatenate, zip(*levels))
    return Forest(
        np.zeros(1, np.int64),
        child.astype(np.int64),
        feature,
        threshold,
        shares.astype(np.float32),
        *_votes(samples, leaf_of, shares, rng),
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


def _contests(
    rows: Array,
    group: Array,
    counts: Array,
    shares: Array,
    growth: Growth,
    rng: np.random.Generator,
) -> Iterator[tuple[int, Array, Array, bool]]:
    """Yield each node of a level that may split, with the samples on which it compares features.

    Then come the weight of one such sample of each class, and whether the node sorts votes.
    """
    voters, purity = counts[:, MOTHER:].sum(axis=1), shares.max(axis=1)
    by_votes = (purity > PURE) | (rng.random(len(counts)) < 0.5)
    by_votes &= (voters >= 2 * growth.leaf) & growth.vote_splits
    mixed = (counts.sum(axis=1) >= 2 * growth.leaf) & (purity < 1)
    drawn = np.minimum(counts, max(COMPARED, 2 * growth.leaf)) * (by_votes | mixed)[:, None]
    drawn[by_votes, BACKGROUND] = 0
    # Samples come in order of time, so evenly spaced ones show the most cells.
    of = np.repeat(np.arange(drawn.size), drawn.ravel())
    spaced = (_ranks(of) + rng.random(drawn.size)[of]) / drawn.ravel()[of]
    picks = (np.cumsum(counts) - counts.ravel())[of] + (spaced * counts.ravel()[of]).astype(int)
    chosen, ends = rows[np.argsort(group, kind="stable")[picks]], np.cumsum(drawn.sum(axis=1))
    worth = shares / np.maximum(drawn, 1)
    for at in np.flatnonzero(by_votes | mixed).tolist():
        yield at, chosen[ends[at] - drawn[at].sum() : ends[at]], worth[at], bool(by_votes[at])


def _votes(
    samples: Samples, leaf_of: Array, shares: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return `first_vote` and `votes`. A class's votes in a leaf add up to its share there."""
    kind, share = samples.kind, shares[leaf_of, samples.kind]
    group = 3 * leaf_of + kind
    rows = rng.permutation(np.flatnonzero((kind != BACKGROUND) & (share >= SILENT)))
    rows = rows[np.argsort(group[rows], kind="stable")]
    rows = rows[_ranks(group[rows]) < VOTES]
    weight = share[rows] / np.bincount(group[rows])[group[rows]]
    votes = np.column_stack([kind[rows], weight, samples.offset[rows]]).astype(np.float32)
    return np.searchsorted(leaf_of[rows], np.arange(len(shares) + 1)).astype(np.int64), votes


def _ranks(groups: Array) -> Array:
    """Number the members of each group from 0. The groups are sorted."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)
