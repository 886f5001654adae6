"""The modules' windows: the frame with marks, and a line that says how far to trust them."""

from __future__ import annotations

from typing import Any

import numpy as np

from mitodix_core.records.files import COLOURS

MOTHER, DAUGHTER, _ = (f"#{bytes(colour).hex()}" for colour in COLOURS)


def frame_axes(workspace: Any, figure: Any, title: str) -> Any:
    """Show the stored frame, and return its axes."""
    figure.set_subplots((1, 1))
    frame = workspace.display_data.frame
    axes = figure.subplot(0, 0)
    axes.imshow(frame, cmap="gray", vmin=frame.min(), vmax=np.percentile(frame, 99.9))
    axes.set_autoscale_on(False)
    axes.set_title(title, fontsize="medium")
    return axes


def draw_triplets(axes: Any, triplets: Any) -> None:
    """Join each mother's last place to her daughters. Positions are in array order."""
    for triplet in triplets:
        y, x = np.asarray(triplet)[[1, 0, 2], -2:].T
        axes.plot(x, y, color=DAUGHTER, marker="o", markevery=[0, 2], markerfacecolor="none")
        axes.plot(x[1], y[1], color=MOTHER, marker="+", markersize=9)
