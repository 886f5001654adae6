"""The weighted similarity of Gilad et al., Eq. 1-8."""

from __future__ import annotations

import numpy as np
from scipy import ndimage as ndi
from scipy.special import expit

from ..records.arrays import TINY, Array

EDGE_UNCERTAINTY = np.pi / 2  # epsilon of Eq. 7, in pixel widths


def similarity(first: Array, second: Array, weights: Array) -> Array:
    """Compare patches, one to a row: (C + 1) / 2 * M, from 0 to 1 (Eq. 5).

    C is the weighted, uncentred correlation and M the ratio of the weighted means, smaller to
    larger. The scale of the weights cancels in both, so they need no normalising.

    >>> patch = np.array([[1.0, 2.0, 3.0]])
    >>> similarity(patch, 2 * patch, np.ones((1, 3))).round(6)
    array([0.5])
    """
    a, b = first * weights, second * weights
    covariance, own_a, own_b = (
        np.einsum("np,np->n", *pair).astype(float)
        for pair in ((a, second), (a, first), (b, second))
    )
    means = np.maximum([a.sum(axis=1), b.sum(axis=1)], 0).astype(float)
    correlation = covariance / (np.sqrt(own_a * own_b) + TINY)
    return (correlation + 1) / 2 * means.min(axis=0) / (means.max(axis=0) + TINY)


def soft_masks(masks: Array, step: float) -> Array:
    """Turn a stack of binary patches into 1 / (1 + exp(-d / epsilon)) (Eq. 7-8).

    d is the signed distance to the edge, in pixel widths; `step` is the size of a patch pixel.
    """
    if not len(masks):
        return masks.astype(np.float32)
    sampling = (1e6,) + (1,) * (masks.ndim - 1)  # keeps the patches apart in one call
    depth = ndi.distance_transform_edt(masks, sampling) - ndi.distance_transform_edt(
        ~masks, sampling
    )
    distance = (depth - np.sign(depth) / 2) * step
    return expit(distance / EDGE_UNCERTAINTY).astype(np.float32)
