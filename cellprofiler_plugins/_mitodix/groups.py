"""Checks that a group of image sets is one whole movie, in order. CellProfiler makes none."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, Sequence
from urllib.parse import unquote

from mitodix_core import InputError
from mitodix_core.api import folder_name

TIME_TAG = re.compile(r"metadata_(t|time\w*|frame\w*|tp)", re.IGNORECASE)
FILE_TAG = re.compile(r"(Objects)?URL_")
HEADER_TAG = re.compile(r"Metadata_(FileLocation|Size\w+|ColorFormat|ChannelName)")
SEPARATE = "Give each movie its own group in the Groups module."
MULTI_PAGE = (
    "For multi-page files, let the Metadata module extract from the image file headers. "
    "A 3D movie needs one z-stack file for each time point."
)


def files_of(measurements: Any, image_name: str, numbers: Sequence[int]) -> list[Path]:
    """Return each image set's file: this image's own, or else the first that changes."""
    features = [f for f in measurements.get_feature_names("Image") if FILE_TAG.match(f)]
    columns = [
        [Path(unquote(url)) for url in _column(measurements, feature, numbers)]
        for feature in sorted(features, key=lambda feature: feature != f"URL_{image_name}")
    ]
    return next((files for files in columns if len(set(files)) > 1), columns[0])


def check_movie(
    measurements: Any, numbers: Sequence[int], files: Sequence[Path], whole_run: int, deep: bool
) -> None:
    """Raise an error that names the cause. `whole_run` counts the image sets before any cut."""
    length = whole_run
    if measurements.has_feature("Image", "Group_Length"):
        length = _column(measurements, "Group_Length", numbers[:1])[0]
    if len(numbers) < length:
        raise InputError(
            f"only {len(numbers)} of the {length} frames of the movie of {files[0].name} are in "
            "this run. Split the work by group (-g), not by image number (-f, -l)."
        )
    if len(numbers) == 1 or (deep and len(set(files)) == 1):
        raise InputError(f"{files[0].name} is a movie of one frame. {MULTI_PAGE}")
    changing = {
        tag: values
        for tag in measurements.get_feature_names("Image")
        if tag.startswith("Metadata_") and not HEADER_TAG.fullmatch(tag)
        for values in [_column(measurements, tag, numbers)]
        if len(set(values)) > 1
    }
    for tag, values in changing.items():
        if len(set(values)) < len(values):
            raise InputError(
                f"one group holds several movies: {tag} has {len(set(values))} values in "
                f"{len(values)} frames. {SEPARATE}"
            )
    times = [values for tag, values in changing.items() if TIME_TAG.fullmatch(tag)]
    for values in times or [_numbered(files)]:
        _check_order(values)


def folder_of(measurements: Any, number: int) -> Path:
    """Return a relative folder for an image set's movie: a level for each grouping value."""
    tags = [tag for tag in measurements.get_grouping_tags_only() if tag.startswith("Metadata_")]
    values = [str(_column(measurements, tag, [number])[0]) for tag in tags]
    return Path(*map(folder_name, values)) if values else Path("movie")


def _column(measurements: Any, feature: str, numbers: Sequence[int]) -> list[Any]:
    return list(measurements.get_measurement("Image", feature, image_set_number=list(numbers)))


def _numbered(files: Sequence[Path]) -> list[str]:
    """With no time in the metadata, file names must differ in a single number."""
    parts = [re.split(r"(\d+)", str(file).lower()) for file in files]
    differing = [i for i, column in enumerate(zip(*parts)) if len(set(column)) > 1]
    if len(differing) != 1 or differing[0] % 2 == 0:
        raise InputError(
            f"{files[0].name} to {files[-1].name} may be several movies in one group. {SEPARATE} "
            "If they are one, extract its time as metadata named Time."
        )
    return [name[differing[0]] for name in parts]


def _check_order(times: Sequence[object]) -> None:
    ranks = [[float(n) for n in re.findall(r"\d+(?:\.\d+)?", str(time))] for time in times]
    for t in range(1, len(times)):
        if ranks[t] < ranks[t - 1]:
            raise InputError(
                f"the frames are out of order: {times[t]} comes after {times[t - 1]}. Give the "
                "time metadata the type Integer and match images by it, or pad the numbers with 0."
            )
