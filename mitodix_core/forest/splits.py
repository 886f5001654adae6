"""The best test for a node: a feature and a threshold, by information gain or by uniform votes."""

from __future__ import annotations

import math

import numpy as np
from scipy.special import xlogy

from ..records.arrays import Array
from .haar import kernel

FLAT = 1e-3  # a feature whose values span less than this tells nothing
SAMPLES_A_CUT = 4  # closer thresholds would part the samples in much the same way


def best_test(
    values: Array, kind: Array, offset: Array, worth: Array, by_votes: bool, cuts: int, leaf: int
) -> tuple[int, float]:
    """Try evenly spaced thresholds on each row of `values`. The row is -1 if none will do.

    `worth` is the weight of a sample of each class. Each side keeps `leaf` samples or more.
    """
    mass = worth[:, None] * np.arange(len(kind) + 1)
    sums = np.empty((min(cuts, len(kind) // SAMPLES_A_CUT + 1) + 1, 3, 3), np.float32)
    return _search(values, kind, offset, worth, xlogy(mass, mass), by_votes, leaf, sums)


@kernel
def _search(
    values: Array,
    kind: Array,
    offset: Array,
    worth: Array,
    x_log_x: Array,
    by_votes: bool,
    leaf: int,
    sums: Array,
) -> tuple[int, float]:
    """`sums` is (cut, class, 3): the count of the samples below a cut, and their y and x."""
    best, threshold, most, last = -1, 0.0, -1e30, len(sums) - 1
    for f in range(len(values)):
        low = high = values[f, 0]
        for i in range(len(kind)):
            low = values[f, i] if values[f, i] < low else low
            high = values[f, i] if values[f, i] > high else high
        if high - low < FLAT:
            continue
        for j in range(sums.size):
            sums.flat[j] = 0
        scale = len(sums) / (high - low) * 0.9999  # the highest value stays in the last bin
        for i in range(len(kind)):
            at, own = np.uint32((values[f, i] - low) * scale), np.uint32(kind[i])
            sums[at, own, 0] += 1
            if by_votes:
                sums[at, own, 1] += offset[i, 0]
                sums[at, own, 2] += offset[i, 1]
        for k in range(3):
            n = y = x = np.float32(0)
            for cut in range(len(sums)):
                n, y, x = n + sums[cut, k, 0], y + sums[cut, k, 1], x + sums[cut, k, 2]
                sums[cut, k, 0], sums[cut, k, 1], sums[cut, k, 2] = n, y, x
        before = 0
        for cut in range(last):
            count = sums[cut, 0, 0] + sums[cut, 1, 0] + sums[cut, 2, 0]
            if count > before and leaf <= count <= len(kind) - leaf:
                if by_votes:
                    score = _uniformity(sums, cut, worth)
                else:
                    score = _purity(sums, cut, worth, x_log_x)
                if score > most:
                    best, threshold, most = f, low + (cut + 1) / scale, score
            before = count
    return best, threshold


@kernel
def _purity(sums: Array, cut: int, worth: Array, x_log_x: Array) -> float:
    """Return minus the weighted entropy of both sides."""
    score = first = second = 0.0
    for k in range(3):
        left, right = np.uint32(sums[cut, k, 0]), np.uint32(sums[-1, k, 0] - sums[cut, k, 0])
        score += x_log_x[k, left] + x_log_x[k, right]
        first, second = first + left * worth[k], second + right * worth[k]
    return score - first * math.log(first) - second * math.log(second)


@kernel
def _uniformity(sums: Array, cut: int, worth: Array) -> float:
    """Return minus the scatter of the offsets about each side's mean, less a constant."""
    score = 0.0
    for k in range(1, 3):
        count, y, x = sums[cut, k, 0], sums[cut, k, 1], sums[cut, k, 2]
        score += worth[k] * (y * y + x * x) / (count + 1e-3)
        count, y, x = sums[-1, k, 0] - count, sums[-1, k, 1] - y, sums[-1, k, 2] - x
        score += worth[k] * (y * y + x * x) / (count + 1e-3)
    return score
