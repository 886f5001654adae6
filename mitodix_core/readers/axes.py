"""Which axis of a file is time, depth or channel."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .tiff import Tiff


def name_axes(tiff: Tiff, given: str | None, holds_time: bool) -> str:
    """Return a letter of TZCYX for each axis of a file.

    One unnamed or slice axis is time in a whole movie, unless the file gives a z step, and is
    depth in a single frame.
    """
    if given:
        axes = given.upper() if holds_time else given.upper().replace("T", "")
        valid = set("YX") <= set(axes) <= set("TZCYX") and len(set(axes)) == len(axes)
        if not valid or len(axes) != len(tiff.shape):
            raise InputError(
                f"{tiff.path} has shape {tiff.shape}, which the axes {given} do not fit: "
                "give one letter of TZCYX for each"
            )
        return axes
    axes = "".join(a if a in "TZCYX" else "C" if a == "S" else "?" for a in tiff.axes)
    if holds_time and "T" not in axes and "?" not in axes and not tiff.has_z_step:
        axes = axes.replace("Z", "T")
    axes = axes.replace("?", "T" if holds_time and "T" not in axes else "Z", 1)
    if "?" in axes or len(set(axes)) < len(axes) or ("T" in axes and not holds_time):
        raise InputError(
            f"cannot tell the axes of {tiff.path}, of shape {tiff.shape}: "
            "name them with --axes, such as TZYX"
        )
    if holds_time and "Z" in axes and "T" not in axes:
        raise InputError(f"{tiff.path} is one z-stack: if its slices are times, give --axes TYX")
    return axes


def is_one_colour(colours: Array) -> bool:
    """Say whether colour planes (colour, ...) are one channel drawn through a colour table."""
    planes = colours[:3].reshape(len(colours[:3]), -1).astype(float)
    planes -= planes.mean(axis=1, keepdims=True)
    variances = np.linalg.eigvalsh(planes @ planes.T)
    return bool(variances[-1] >= 0.95 * variances.sum())
