"""ROC and precision-recall curves (Eq. 17 of Gilad et al.)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..records.arrays import Array


@dataclass(frozen=True)
class Curve:
    """Counts at each operating point, from the strictest threshold to the loosest."""

    threshold: Array
    tp: Array
    fp: Array
    positives: int
    negatives: int | None  # cells that do not divide, where that is known

    @classmethod
    def from_scores(
        cls, scores: Array, correct: Array, positives: int, negatives: int | None
    ) -> Curve:
        """Rank detections by score. Equal scores share an operating point."""
        threshold, rank = np.unique(-scores, return_inverse=True)
        tp, fp = (np.bincount(rank[kind], minlength=len(threshold)) for kind in (correct, ~correct))
        return cls(-threshold, tp.cumsum(), fp.cumsum(), positives, negatives)

    @property
    def recall(self) -> Array:
        """The true positive rate."""
        return self.tp / max(self.positives, 1)

    @property
    def precision(self) -> Array:
        """The share of detections that are true."""
        return self.tp / (self.tp + self.fp)

    @property
    def f1(self) -> Array:
        """The harmonic mean of precision and recall."""
        return 2 * self.tp / (self.tp + self.fp + self.positives)

    @property
    def false_positive_rate(self) -> Array:
        """False events for each cell that does not divide; NaN if the cells were not counted."""
        return self.fp / (self.negatives or np.nan)

    @property
    def max_f1(self) -> float:
        """F1 at the best operating point."""
        return float(self.f1.max(initial=0)) if self.positives or len(self.tp) else 1.0

    @property
    def pr_auc(self) -> float:
        """The area under the precision-recall curve, as average precision."""
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    @property
    def roc_auc(self) -> float | None:
        """The area under the ROC curve. What was never detected ties for last place."""
        if not self.negatives:
            return None
        x, y = (np.r_[0, rate, 1] for rate in (self.false_positive_rate, self.recall))
        return float(np.diff(x) @ (y[1:] + y[:-1]) / 2)
