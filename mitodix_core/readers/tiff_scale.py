"""The calibration of a TIFF that has no OME metadata."""

from __future__ import annotations

from typing import Any

import numpy as np

from .scale import Scale, micrometres, minutes


def tagged_scale(file: Any, series: Any) -> Scale:
    """Read what Zeiss, MetaMorph or ImageJ wrote, or the standard tags."""
    if file.is_lsm:
        lsm = file.lsm_metadata
        x, y, z = (micrometres(lsm.get(f"VoxelSize{axis}"), "m") for axis in "XYZ")
        stamps = lsm.get("TimeStamps", ())
        timed = 1 < len(stamps) == lsm.get("DimensionTime")
        step = np.median(np.diff(stamps)) if timed else lsm.get("TimeIntervall")
        return Scale(x, y, z, "um", minutes(step, "s"))
    if file.is_stk and not file.is_imagej and "Z" in series.axes:
        # The step says that this is a z-stack. Its unit is not recorded, so x and y stay unknown.
        return Scale(z=abs(float(file.stk_metadata["ZDistance"][0])))
    tags, imagej = series.keyframe.tags, file.imagej_metadata or {}
    ratios: list[Any] = [tags[n].value if n in tags else (1, 1) for n in (282, 283)]
    x, y = (below / above if above else None for above, below in ratios)
    unit = imagej.get("unit", "cm" if 296 in tags and tags[296].value == 3 else "")
    interval = minutes(imagej.get("finterval"), imagej.get("tunit", "sec"))
    scale = Scale.of_imagej(x, y, imagej.get("spacing"), unit, interval, "frames" in imagej)
    return scale.converted(imagej.get("yunit", unit), imagej.get("zunit", unit))
