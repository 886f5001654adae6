"""Mitodix for PyImageJ and Fiji's Python mode. The caller starts the JVM; this never does."""

from __future__ import annotations

from functools import partial
from typing import Any

import mitodix_core
from mitodix_core import InputError
from mitodix_core.readers.movie import ALL, LABELS, SourceMovie, labels_like

from .results import ImageJResult
from .rois import RoiLabels, rois_in
from .sources import source_of

__all__ = ["ImageJResult", "detect"]


def detect(
    image: Any,
    labels: Any = None,
    *,
    channel: int | str | None = None,
    axes: str | None = None,
    use_image: bool = True,
    **settings: Any,
) -> ImageJResult:
    """Find the divisions in an ImagePlus, an ImageJ2 Dataset or an xarray from PyImageJ.

    Parameters
    ----------
    image
        It may be None, if `labels` is a label image or mask. ROIs need it for their frames.
    labels
        A label image or binary mask, of any of those kinds; the ROI Manager or a list of ROIs,
        whose numbers from 1 become the labels; or None, for the built-in segmentation.
    channel
        The nuclear channel, counted from 0 as everywhere in Mitodix.
    axes
        Letters of TZCYX, where the image's own are wrong.
    use_image
        If False, `labels` are used alone, and the image gives only their frames and units.
    **settings
        As for `mitodix_core.detect`. The image's calibration gives the scale.
    """
    if image is None:
        if labels is None or rois_in(labels) is not None:
            raise InputError("without an image, `labels` must be a label image or a mask")
        masks = SourceMovie(source_of(labels, labels=True), LABELS, axes)
        settings = {"name": masks.source.name, "channel": channel, **settings}
        return ImageJResult.of(mitodix_core.detect(None, masks, **settings))
    if not use_image and labels is None:
        raise InputError("without the image, give `labels`")
    if channel is None and settings.get("model") is not None:
        channel = ALL
    movie = SourceMovie(source_of(image), channel if use_image else channel or 0, axes)
    rois = rois_in(labels)
    cells: Any = None if rois is None else RoiLabels(rois, movie)
    if labels is not None and rois is None:
        cells = labels_like(movie, partial(SourceMovie, source_of(labels, labels=True), LABELS))
    settings = {"name": movie.source.name, **settings}
    if use_image:
        return ImageJResult.of(mitodix_core.detect(movie, cells, **settings))
    return ImageJResult.of(mitodix_core.detect(None, cells, **{**movie.scale, **settings}))
