"""What would be read from a path, in words."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Iterator

import numpy as np

from ..imaging.meaning import describe_masks
from ..readers import Listed, list_movies, open_labels, open_movie
from ..readers.movie import LABELS, SourceMovie
from ..readers.names import mask_words
from ..readers.source import listed
from ..records.errors import InputError
from ..records.settings import Settings

MOST_LINES = 24


def inspect(
    path: str,
    *,
    channel: str | None = None,
    position: str | None = None,
    axes: str | None = None,
    allow_gaps: bool = False,
    masks: bool = False,
) -> str:
    """List the movies of a path, and describe the chosen one or else the first."""
    movies = list_movies(path, axes)
    lines = [f"{path}: {len(movies)} movie{'s' * (len(movies) > 1)}"]
    if len(movies) > 1:
        lines += [f"  {_row(one)}" for one in movies[:MOST_LINES]]
        lines += [f"  and {len(movies) - MOST_LINES} more"] * (len(movies) > MOST_LINES)
    reading: Any = {"axes": axes, "allow_gaps": allow_gaps}
    reading["position"] = movies[0].position if position is None else position
    several = len(movies[0].channels) > 1
    try:
        first = 0 if channel is None and several else channel
        with open_movie(path, channel=LABELS if masks else first, **reading) as movie:
            own = movie.description["position"]
            shown = next((one for one in movies if one.position == own), movies[0])
            lines.append(f"{shown.name}:")
            lines += [f"  {line}" for line in _details(movie, shown, channel, masks)]
    except InputError as error:
        if position is not None or not any(one.frames > 1 for one in movies[1:]):
            raise
        lines.append(f"{movies[0].name}: {error}")
    return "\n".join(lines)


def _row(one: Listed) -> str:
    facts = [f"well {one.well}" if one.well else "", f"site {one.site}" if one.site else ""]
    facts += [f"{one.frames} frame{'s' * (one.frames > 1)}" if one.frames else "unreadable"]
    facts += [f"{len(one.channels)} channels" * (len(one.channels) > 1), "masks" * bool(one.masks)]
    return f"`position={one.position}`: {', '.join(filter(None, facts))}"


def _details(movie: SourceMovie, one: Listed, channel: str | None, masks: bool) -> Iterator[str]:
    about, scale, frame = movie.description, movie.scale, movie[0]
    if one.well or one.site:
        yield f"well: {one.well or 'none'}, site: {one.site or 'none'}"
    yield f"frames: {len(movie)}, of {' x '.join(map(str, movie.shape))} pixels, {frame.dtype}"
    yield f"axes: {about['axes']}, from {about['files']} file{'s' * (about['files'] > 1)}"
    if len(one.channels) > 1:
        yield f"channels: {listed(one.channels)}" + "; choose one with `channel`" * (not channel)
    else:
        yield "channels: 1"
    if unfit := about.get("channels_left_out"):
        yield f"not measured, for their other times or sizes: {', '.join(unfit)}"
    for name, unit in (("pixel_size", "um"), ("interval", "min")):
        value = f"{scale[name]:g} {unit}" if name in scale else f"unknown; give `{name}`"
        yield f"{name.replace('_', ' ')}: {value}"
    if "spacing" in scale or len(movie.shape) > 2:
        steps = ", ".join(f"{step:g}" for step in scale.get("spacing", ()))
        yield f"spacing: {steps or 'unknown; give `spacing`'}"
    if times := about.get("times_min"):
        yield f"true times: 0 to {times[-1]:g} min, from the names"
    try:
        if one.masks and not masks:
            with open_labels(one.masks, movie) as labels:
                yield f"masks: {_kind(labels)}; use them with `labels={one.masks}`"
        elif masks or mask_words(movie.files[0].name + "/" + Path(one.path).name) or _flat(frame):
            yield f"as masks: {_kind(movie)}"
    except InputError as error:
        yield f"masks: {error}"


def _flat(frame: Any) -> bool:
    """Masks have the same value from one pixel to the next, also away from the background."""
    inside = frame[..., 1:] != frame.min()
    same = frame[..., 1:] == frame[..., :-1]
    return bool(inside.any() and np.mean(same[inside]) > 0.7)


def _kind(labels: SourceMovie) -> str:
    return str(
        describe_masks(
            labels[0], np.asarray(Settings.of(labels.scale, {}).aspect(len(labels.shape)))
        )
    )
