"""The movie as one ImageJ hyperstack, in the result's units.

TrackMate opens its image with a bare `IJ.openImage`, and draws by that image's own calibration.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import tifffile

from ..analysis.outcome import Outcome
from ..imaging.display import shown
from ..readers.scale import micrometres
from ..readers.tiff_scale import tagged_scale
from ..records.arrays import Array

IMAGEJ_TYPES = (np.uint8, np.uint16, np.int16, np.float32)


def steps_of(result: Outcome) -> list[float]:
    """Return the steps along z, y and x: in micrometres if they are known, else in pixel widths."""
    return [(result.settings.pixel_size or 1) * step for step in (1, *result.aspect)[-3:]]


def hyperstack_for(result: Outcome, copy: Path) -> Path | None:
    """Return the movie's own file if it will do. Else write `copy`, and return its bare name.

    Return None if there are no pixels to write.
    """
    kind = "images" if "images" in result.inputs else "labels"
    movie = result.images if kind == "images" else result.labels
    if movie is None:
        return None
    axes = movie.description.get("axes")  # frames that a host gave may differ from their files
    if axes and len(movie.files) == 1 and _will_do(movie.files[0].absolute(), axes, result):
        return movie.files[0].absolute()
    _write(result, copy)
    return Path(copy.name)


def _will_do(file: Path, axes: str, result: Outcome) -> bool:
    """Say whether ImageJ gives a file the result's axes, steps and units."""
    if file.suffix.lower() not in (".tif", ".tiff") or not str(file).isprintable():
        return False  # XML has no way to write control characters
    with tifffile.TiffFile(file) as tiff:
        about, series = tiff.imagej_metadata, tiff.series[0]
        if not about or tiff.is_ome or tiff.is_micromanager or series.keyframe.compression != 1:
            return False
        if series.axes.replace("S", "C") != axes:
            return False
        scale = tagged_scale(tiff, series)
    settings, ndim = result.settings, len(result.shape)
    steps = [scale.z or 1, scale.y or 1, scale.x or 1] if scale.unit else [1, 1, 1]
    return bool(
        micrometres(1, scale.unit) == (1 if settings.pixel_size else None)
        and not about.keys() & {"yunit", "zunit"}
        and np.allclose(steps[-ndim:], steps_of(result)[-ndim:], rtol=1e-5, atol=0)
        # A spot that is added in TrackMate takes its time from the image, whatever the unit.
        and scale.interval == settings.interval
        and np.isclose(about.get("finterval", 0), settings.interval or 0)
    )


def _write(result: Outcome, path: Path) -> None:
    def frame(t: int) -> Array:
        if result.images is None and result.labels is not None:
            return np.asarray(result.labels[t])
        return shown(result, t)

    settings, times, (z, y, x) = result.settings, len(result.cells_per_frame), steps_of(result)
    own = frame(0).dtype
    dtype = next((kind for kind in IMAGEJ_TYPES if np.can_cast(own, kind)), np.float32)
    about = {
        "axes": "T" + "ZYX"[-len(result.shape) :],
        "unit": "micron" if settings.pixel_size else "pixel",
        "spacing": z,
        **({"finterval": settings.interval, "tunit": "min"} if settings.interval else {}),
    }
    planes = (frame(t).astype(dtype).reshape(-1, *result.shape[-2:]) for t in range(times))
    tifffile.imwrite(
        path,
        (plane for stack in planes for plane in stack),
        shape=(times, *result.shape),
        dtype=dtype,
        imagej=True,
        resolution=(1 / x, 1 / y),
        metadata=about,
    )
