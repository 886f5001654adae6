"""The curves as a table and a picture."""

from __future__ import annotations

import json
from pathlib import Path

from ..system.atomic import staging
from ..system.columns import csv_bytes
from ..system.extras import require
from .evaluation import Score


def save_score(score: Score, folder: Path) -> None:
    """Write score.json, curves.csv and curves.png."""
    curve = score.curve
    names = ["threshold", "tp", "fp", "precision", "recall", "false_positive_rate", "f1"]
    earlier = folder / "score.json"
    own = earlier.is_file() and all(
        f'"{name}"'.encode() in earlier.read_bytes() for name in score.figures()
    )
    with staging(folder, replaces=own) as scratch:
        (scratch / "score.json").write_text(json.dumps(score.figures(), indent=2) + "\n")
        (scratch / "curves.csv").write_bytes(csv_bytes({n: getattr(curve, n) for n in names}))
        _plot(score, scratch / "curves.png")


def _plot(score: Score, path: Path) -> None:
    figures = require("matplotlib.figure", "plots", "drawing the curves")
    curve, figure = score.curve, figures.Figure(figsize=(9, 4), constrained_layout=True)
    left, right = figure.subplots(1, 2)
    left.plot(curve.recall, curve.precision, ".-")
    left.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
    left.set_title(f"Precision-recall: AUC {curve.pr_auc:.3f}, max F1 {curve.max_f1:.3f}")
    right.plot(curve.false_positive_rate, curve.recall, ".-")
    right.set(xlabel="False positive rate", ylabel="True positive rate", ylim=(0, 1.02))
    auc = curve.roc_auc
    right.set_title("ROC: needs the number of cells" if auc is None else f"ROC: AUC {auc:.3f}")
    figure.savefig(path, dpi=120)
