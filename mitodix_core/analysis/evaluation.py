"""Which detected divisions are true (Eq. 16 of Gilad et al.)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np
from scipy.spatial import cKDTree

from ..records.arrays import Array, length
from ..records.divisions import Division
from ..records.errors import InputError
from .curves import Curve


@dataclass(frozen=True)
class Score:
    """The outcome of each detected and each true division."""

    correct: Array  # for each detection
    false: Array  # for each detection; one in the border is neither correct nor false
    missed: Array  # for each true division
    curve: Curve

    @property
    def f1(self) -> float:
        """F1 of the whole table; 1 where there was nothing to find and nothing was found."""
        tp, errors = self.correct.sum(), self.false.sum() + self.missed.sum()
        return float(2 * tp / (2 * tp + errors)) if errors else 1.0

    def figures(self) -> dict[str, Any]:
        """Return the counts and the measures of Eq. 17. What is undefined is None."""
        tp, fp, fn = (int(kind.sum()) for kind in (self.correct, self.false, self.missed))
        curve = self.curve
        return {
            "tp": tp,
            "fp": fp,
            "fn": fn,
            "precision": tp / (tp + fp) if tp + fp else None,
            "recall": tp / (tp + fn) if tp + fn else None,
            "false_positive_rate": fp / curve.negatives if curve.negatives else None,
            "f1": self.f1,
            "max_f1": curve.max_f1,
            "pr_auc": curve.pr_auc if curve.positives else None,
            "roc_auc": curve.roc_auc if curve.positives else None,
        }

    def summary(self) -> str:
        """Return the score in one line."""
        found = self.figures()
        measures = {"precision": "precision", "recall": "recall", "max_f1": "max F1"}
        measures.update(pr_auc="PR AUC", roc_auc="ROC AUC")
        known = [f"{name} {found[k]:.3f}" for k, name in measures.items() if found[k] is not None]
        counts = f"{found['tp']} right, {found['fp']} false, {found['fn']} missed"
        return f"F1 {self.f1:.3f}: {counts} ({', '.join(known)})"


def evaluate(
    found: Sequence[Division],
    truth: Sequence[Division],
    *,
    radius: float,
    aspect: Sequence[float] | None = None,
    border: float = 0,
    shape: Sequence[int] | None = None,
    cells: int | None = None,
) -> Score:
    """Match one to one: birth within a frame, and all three cells within `radius` pixel widths.

    An unmatched detection is ignored if its mother is within `border` pixels of the edge of a
    frame of this `shape`. `cells`, the number in the whole movie, gives the true negatives.
    """
    probability = np.array([division.probability for division in found])
    partner = _match(fits(found, truth, radius, aspect), np.argsort(-probability, kind="stable"))
    correct = np.isin(np.arange(len(found)), list(partner.values()))
    false = ~correct
    if border and len(found):
        if shape is None:
            raise InputError("a border needs the frame's size")
        mothers = np.array([division.mother.position[-2:] for division in found])
        false &= np.minimum(mothers, np.subtract(shape[-2:], mothers)).min(axis=1) >= border
    counted = correct | false
    negatives = max(cells - len(truth), int(false.sum())) if cells else None
    curve = Curve.from_scores(probability[counted], correct[counted], len(truth), negatives)
    return Score(correct, false, ~np.isin(np.arange(len(truth)), list(partner)), curve)


def fits(
    found: Sequence[Division],
    truth: Sequence[Division],
    radius: float,
    aspect: Sequence[float] | None,
) -> list[list[int]]:
    """List, for each detection, the true divisions that it could be."""
    if not (found and truth):
        return [[] for _ in found]
    ours, true = (np.array([[c.position for c in d.cells] for d in ds]) for ds in (found, truth))
    if ours.shape[2] != true.shape[2]:
        raise InputError(f"the events are {ours.shape[2]}D, but the truth is {true.shape[2]}D")
    ours, true = ours * (aspect or 1), true * (aspect or 1)
    return [
        [
            j
            for j in near
            if abs(found[i].frame - truth[j].frame) <= 1
            and length(true[j, [[1, 2], [2, 1]]] - ours[i, 1:]).max(axis=1).min() <= radius
        ]
        for i, near in enumerate(cKDTree(true[:, 0]).query_ball_point(ours[:, 0], radius))
    ]


def _match(options: list[list[int]], order: Array) -> dict[int, int]:
    """Map true divisions to detections, taken in `order`.

    A matched detection may move aside but is never dropped, so the matching is the largest
    possible at every threshold.
    """
    partner: dict[int, int] = {}

    def seat(detection: int, tried: set[int]) -> bool:
        for true in options[detection]:
            if true not in tried:
                tried.add(true)
                if true not in partner or seat(partner[true], tried):
                    partner[true] = detection
                    return True
        return False

    for detection in order:
        seat(int(detection), set())
    return partner
