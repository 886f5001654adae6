"""The movies of a file, folder or pattern, without their pixels."""

from __future__ import annotations

from contextlib import closing, suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ..records.errors import InputError
from .axes import name_axes
from .files import find, positions
from .folders import masks_for
from .formats import open_source
from .names import well_of
from .series import Series
from .source import reading


@dataclass(frozen=True)
class Listed:
    """`open_movie(path, position=position)` opens it, and `open_labels(masks, movie)` its masks."""

    name: str
    path: str
    position: str | None
    well: str | None  # such as B03
    site: str | None
    channels: tuple[str, ...]  # "" for one without a name
    frames: int  # 1 for what is no movie, and 0 if the file cannot be read as it is
    masks: str | None


def list_movies(path: str | PathLike[str], axes: str | None = None) -> list[Listed]:
    """List the movies, in the order in which `position` numbers them. Masks are not among them."""
    path = Path(path)
    with reading(path):
        found = find(path, axes)
        if isinstance(found, Path):
            return [
                Listed(
                    "_".join(filter(None, [path.stem, name])),
                    str(path),
                    number,
                    well_of(name),
                    number,
                    *_inside(found, number, axes, True),
                    None,
                )
                for number, name in _positions(found)
            ]
        listed, alone, inside = [], len(found.movies) == 1, None
        for one in found.movies:
            masks = masks_for(one, found.masks)
            # Masks that would fit several movies are those of none.
            own = len(masks) == 1 and masks_for(masks[0], found.movies) == [one]
            for number, _ in _positions(one.first) if one.whole else [(None, "")]:
                if one.whole or inside is None:  # the frames of a plate are all alike
                    channels, frames = _inside(one.first, number, axes, one.whole)
                    inside = inside if one.whole else channels
                if not one.whole:
                    channels, frames = inside or ("",), _frames(one)
                position = "/".join(filter(None, [None if alone else one.name, number]))
                listed.append(
                    Listed(
                        position.replace("/", "_") if not alone else _name(path, one, number),
                        str(path),
                        position or None,
                        one.well,
                        one.site or number,
                        tuple(one.channels) if len(one.channels) > 1 else channels,
                        frames,
                        str(path) if own else None,
                    )
                )
        return listed


def _name(path: Path, one: Series, number: str | None) -> str:
    plain = path.is_dir() and not (one.well or one.site)
    return "_".join(filter(None, [path.absolute().name if plain else one.name, number]))


def _frames(one: Series) -> int:
    return max(len(one.frames(channel)) for channel in one.channels)


def _positions(file: Path) -> list[tuple[str | None, str]]:
    with suppress(InputError):
        if names := positions(file):
            return [(str(number), name or str(number)) for number, name in enumerate(names)]
    return [(None, "")]


def _inside(
    file: Path, position: str | None, axes: str | None, holds_time: bool
) -> tuple[tuple[str, ...], int]:
    """Return a file's channels and frames. One bad file must not hide the rest of a plate."""
    with suppress(InputError), reading(file), closing(open_source(file, position)) as source:
        sizes = dict(zip(name_axes(source, axes, holds_time), source.shape))
        count = 1 if source.axes.endswith("S") else sizes.get("C", 1)
        return (*source.channel_names, *[""] * count)[:count], sizes.get("T", 1)
    return ("",), 0
