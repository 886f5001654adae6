"""Which axis of a file is time, depth or channel."""

from __future__ import annotations

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError
from .source import Source

# tifffile's letters for what is known to be neither time nor depth.
OTHER_AXES = {
    "R": "positions",
    "M": "tiles",
    "E": "wavelengths",
    "H": "lifetimes",
    "A": "angles",
    "L": "exposures",
}


def name_axes(source: Source, given: str | None, holds_time: bool) -> str:
    """Return a letter of TZCYX for each axis of a file.

    One unnamed or slice axis is time in a whole movie, unless the file gives a z step, and is
    depth in a single frame.
    """
    if given:
        axes = given.upper() if holds_time else given.upper().replace("T", "")
        if source.axes.endswith("S") and "C" not in axes and len(axes) < len(source.shape):
            axes += "C"  # nobody thinks of RGB as an axis
        valid = set("YX") <= set(axes) <= set("TZCYX") and len(set(axes)) == len(axes)
        if not valid or len(axes) != len(source.shape):
            raise InputError(
                f"{source.name} has shape {source.shape}, which the axes {given} do not fit: "
                "give one letter of TZCYX for each"
            )
        return axes
    if not set("YX") <= set(source.axes):
        raise InputError(
            f"{source.name} has the axes {source.axes}, and a frame needs Y and X: "
            "if they are misnamed, name them with `axes`"
        )
    if other := next((OTHER_AXES[a] for a in source.axes if a in OTHER_AXES), None):
        raise InputError(
            f"{source.name} has an axis of {other} ({source.axes}): "
            "save one alone, or if it is misnamed, name the axes with `axes`"
        )
    axes = "".join(a if a in "TZCYX" else "C" if a == "S" else "?" for a in source.axes)
    if holds_time and "T" not in axes and "?" not in axes and not source.scale.z:
        axes = axes.replace("Z", "T")
    is_time = holds_time and "T" not in axes and ("Z" in axes or not source.scale.z)
    unnamed = axes.count("?")
    axes = axes.replace("?", "T" if is_time else "Z", 1)
    if unnamed > 1 or len(set(axes)) < len(axes):
        raise InputError(
            f"cannot tell the axes of {source.name}, of shape {source.shape}: "
            "name them with `axes`, such as TZYX"
        )
    if "T" in axes and not holds_time:
        raise InputError(
            f"{source.name} is a whole movie: name it alone, or give mitodix batch a pattern"
        )
    if holds_time and "Z" in axes and "T" not in axes:
        raise InputError(
            f"{source.name} is one z-stack: if its slices are times, "
            f"give `axes={axes.replace('Z', 'T')}`"
        )
    return axes


def is_one_colour(colours: Array) -> bool:
    """Say whether colour planes (colour, ...) are one channel drawn through a colour table."""
    planes = colours[:3].reshape(len(colours[:3]), -1)[:, ::7].astype(float)
    covariance = np.atleast_2d(np.cov(planes))
    own = np.diag(covariance)
    # A colour table may bend, but a second stain, however faint, goes its own way.
    follows = covariance[own.argmax()] >= 0.3 * np.sqrt(own * own.max())
    unused = own <= 1e-4 * own.max()
    return bool((follows | unused).all() and np.linalg.eigvalsh(covariance)[-1] >= 0.95 * own.sum())
