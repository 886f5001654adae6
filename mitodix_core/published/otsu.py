"""The cut between cells that change and cells that do not."""

from __future__ import annotations

import numpy as np
from skimage.filters import threshold_otsu

from ..records.arrays import Array

# The authors' limits on the share of cells that are candidates.
MOTHER_SHARE, DAUGHTER_SHARE = 0.1, 0.2


def candidate_cut(similarities: Array, share: float) -> float:
    """Return Otsu's threshold, taken again on the low class if that holds over `share`.

    The second cut stops at `share`: where noise leaves one broad mode, it would lose most mitoses.
    """
    known = similarities[np.isfinite(similarities)]
    if not len(known):
        return 0.0
    cut = threshold_otsu(known)
    low = known[known < cut]
    if len(low) > share * len(known):
        cut = max(threshold_otsu(low), np.quantile(known, share))
    return float(cut)
