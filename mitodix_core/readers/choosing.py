"""The one movie of a folder that is meant."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

from ..records.errors import InputError
from .folders import masks_for
from .names import cut, well_of
from .series import Series
from .source import Ambiguous, listed, pick


def choose(
    movies: Sequence[Series],
    position: int | str | None,
    path: Path,
    images: Series | None,
    are_masks: bool,
) -> tuple[Series, int | str | None]:
    """Return a movie, and the position within its file. Masks follow their `images`."""
    check_timed(movies, path)
    names = [one.name for one in movies]
    name, _, inner = ("" if position is None else str(position)).partition("/")
    if images:
        fitting = masks_for(images, movies)
        if len(fitting) != 1:
            raise InputError(
                f"{path} holds {len(fitting) or 'no'} series of masks for {images.name}: "
                f"it has {listed(names)}"
            )
        return fitting[0], inner or (position if name.isdecimal() else None)
    if len(movies) == 1 and name.casefold() != names[0].casefold():
        return movies[0], position
    if position is None:
        raise Ambiguous(
            f"{path} holds more than one series of {'masks' if are_masks else 'frames'}: "
            f"choose one with `position`: {listed(names)}",
            names,
        )
    # A well's name will do, if it has one site.
    of_well = [one for one in movies if one.well and one.well == well_of(name)]
    chosen = of_well[0] if len(of_well) == 1 else movies[pick(name, names, "position", str(path))]
    return chosen, inner or None


def check_timed(movies: Sequence[Series], path: Path) -> None:
    """Refuse several files of which none differs from another in time."""
    if any(one.whole or one.unclear or one.times > 1 for one in movies):
        return
    planes = [plane for one in movies for planes in one.channels.values() for plane in planes]
    if len(planes) > 1:
        ways = len(movies), len(movies[0].channels), len({plane.depth for plane in planes})
        files = sorted(Path(plane.file).name for plane in planes)
        alike = len({cut(plane.file)[0] for plane in planes}) == 1
        advice = ": if they are times, give `axes=TYX`" * (alike and max(ways) == len(planes))
        raise InputError(
            f"{path} holds no movie: {files[0]} to {files[-1]} look like positions, channels or "
            f"slices at one time{advice}"
        )
