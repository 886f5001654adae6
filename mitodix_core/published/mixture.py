"""The mitotic cluster of the published method (Eq. 12-13)."""

from __future__ import annotations

import numpy as np

from ..records.arrays import Array

FEWEST_FOR_TWO_CLUSTERS = 100
STARTS = 10


def mitotic_posterior(symmetry: Array, mother_similarity: Array, seed: int) -> Array:
    """Return each triplet's membership of the cluster with the more symmetric daughters.

    Too few triplets make one cluster, of which each is a full member.
    """
    if len(symmetry) < FEWEST_FOR_TWO_CLUSTERS:
        return np.ones(len(symmetry))
    from sklearn.mixture import GaussianMixture

    features = np.column_stack([symmetry, mother_similarity])
    mixture = GaussianMixture(2, covariance_type="diag", n_init=STARTS, random_state=seed)
    return mixture.fit(features).predict_proba(features)[:, np.argmax(mixture.means_[:, 0])]
