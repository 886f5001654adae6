"""How much each cell changes between two frames (Section 3.1 of the paper, first stage)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..imaging.frame import Frame
from ..imaging.moments import Moments, measure
from ..records.arrays import Array, length, nearest
from .patches import Patches, aligned_similarity, cut, principal_axes

MOVE_REACH = 3.0  # radii within which a cell may have a counterpart in the other frame


@dataclass(frozen=True)
class View:
    """A frame with every cell's patch, centred and turned onto its principal axes."""

    frame: Frame
    moments: Moments
    patches: Patches
    radius: float  # the scale of the patches


def view(frame: Frame, radius: float) -> View:
    """Cut the patches of all cells."""
    moments = measure(frame.signal, frame.regions, len(frame.masks), frame.grid)
    rows = np.arange(len(frame.masks))[:, None]
    patches = cut(frame, rows, frame.masks.centre, principal_axes(moments.spread), radius)
    return View(frame, moments, patches, radius)


def compare(these: View, those: View) -> tuple[Array, Array]:
    """Return each cell's similarity to the nearest cell of the other frame, and how far that is.

    A cell with no other near it has similarity 0 and distance NaN.
    """
    here, there = these.frame.masks.centre, those.frame.masks.centre
    cell, other = nearest(here, there, 1, MOVE_REACH * these.radius)
    score, distance = np.zeros(len(here)), np.full(len(here), np.nan)
    score[cell] = aligned_similarity(these.patches[cell], those.patches[other], here.shape[1])
    distance[cell] = length(here[cell] - there[other])
    return score, distance
