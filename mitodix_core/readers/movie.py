"""A movie, as a lazy sequence of frames."""

from __future__ import annotations

from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, Callable, Sequence

import numpy as np

from ..imaging.checks import check_frame_size
from ..records.arrays import Array
from ..records.errors import InputError
from ..records.movie import Movie
from .axes import is_one_colour, name_axes
from .pages import check_pages
from .series import Series
from .source import Index, Source, listed, pick

ALL, LABELS = "all channels", "labels"  # what to read, other than a channel


class SourceMovie(Movie):
    """Frames, each (y, x) or (z, y, x), read when asked for. Threads may share it.

    The whole movie is in `source`, or that is the first of `stacks`: the files of each frame,
    which `read_file` reads. With the channel `ALL`, frames have the channel first.
    """

    series: Series | None = None  # what the names of its files say

    def __init__(
        self,
        source: Source,
        channel: int | str | None = None,
        axes: str | None = None,
        stacks: Sequence[Sequence[Path]] = (),
        read_file: Callable[[Path, Index], Array] | None = None,
    ) -> None:
        source = check_pages(source, axes, holds_time=len(stacks) < 2, labels=channel == LABELS)
        self.source, self._stacks, self._read_file = source, stacks, read_file
        self.sources = [source]  # all that must be closed
        self._beside: dict[int, SourceMovie] = {}  # channels in files of their own
        self._stacked = False
        self._kept: dict[int, Array] | None = None
        self.files = [stack[0] for stack in stacks]
        self._series = len(stacks) > 1
        by_slice = self._series and len(stacks[0]) > 1
        given = axes.upper().replace("Z", "") if axes and by_slice else axes
        self.axes = name_axes(source, given, holds_time=not self._series)
        self._sizes = dict(zip(self.axes, source.shape))
        if by_slice and "Z" in self.axes:
            raise InputError(f"{source.name} is a z-stack, but its name has a slice number")
        depth = len(stacks[0]) if by_slice else self._sizes.get("Z", 1)
        self.shape = (depth, self._sizes["Y"], self._sizes["X"])[depth == 1 :]  # of a frame
        check_frame_size(self.shape, source.name)
        count, names = self._sizes.get("C", 1), source.channel_names
        self._is_rgb = source.axes.endswith("S") and self.axes.endswith("C")
        if self._is_rgb:
            names = ("red", "green", "blue", "alpha")
        self.channel_names = list(names[:count]) if len(names) >= count else [""] * count
        self._channel = self._chosen(channel)
        self.scale = source.scale.settings(deep=len(self.shape) == 3)
        self.channel_count = (
            len(self.channel_names[: 3 if self._is_rgb else None]) if self._channel == ALL else 1
        )
        self.description: dict[str, Any] = {
            "path": source.name,
            "files": sum(map(len, stacks)),
            "axes": "TZ"[: self._series + by_slice] + self.axes,
            "channel": "colours added" if self._channel is None else self._channel,
            "channels": 1 if self._is_rgb else count,
            "position": source.position,
            "scale": self.scale,
        }

    def join(self, names: list[str], channel: int | str, others: dict[int, SourceMovie]) -> None:
        """Become `channel` of those called `names`, which each have their own files."""
        self.sources += [other.source for other in others.values()]
        fit = len(self), self.shape
        self._beside = {n: one for n, one in others.items() if (len(one), one.shape) == fit}
        own = channel if isinstance(channel, int) else 0
        unfit = [name for n, name in enumerate(names) if n != own and n not in self._beside]
        self.channel_names, self._stacked = names, channel == ALL
        self.description.update(channel=channel, channels=len(names), channel_name=names[own])
        if unfit:
            self.description["channels_left_out"] = unfit
        if self._stacked:
            self.channel_count = len(names)
            if unfit:
                self.close()
                raise InputError(
                    f"channel {unfit[0]} has other times or sizes than {self.source.name}: "
                    "choose one with `channel`"
                )

    def other_channels(self) -> dict[str, SourceMovie]:
        """Return the channels that were not chosen, by their numbers."""
        if "channel_name" in self.description:
            return {} if self._stacked else {str(n): one for n, one in self._beside.items()}
        others = {}
        if isinstance(self._channel, int):
            for number in range(min(len(self.channel_names), 3 if self._is_rgb else 99)):
                if number != self._channel:
                    others[str(number)] = other = copy(self)
                    other._channel, other._kept = number, None
        return others

    def __len__(self) -> int:
        return len(self._stacks) if self._series else self._sizes.get("T", 1)

    def keep_frames(self, most_bytes: int) -> None:
        """Until it is closed, decode each frame only once, if all of them fit."""
        if len(self) * self[0].nbytes <= most_bytes:
            self._kept = {}

    def __getitem__(self, t: int) -> Array:
        if (kept := self._kept) is None:
            return self._decoded(t)
        if t not in kept:
            kept[t] = self._decoded(t)
        return kept[t].copy()

    def _decoded(self, t: int) -> Array:
        if self._stacked:
            return np.stack([one._frame(t) for one in (self, *self._beside.values())])
        return self._frame(t)

    def _frame(self, t: int) -> Array:
        number = self._channel if isinstance(self._channel, int) else None
        planes = self._read(range(len(self))[t], number)
        if self._channel == ALL:
            return planes[: self.channel_count]
        if len(planes) == 1:
            return planes[0]
        if self._channel != LABELS:
            return planes[:3].sum(axis=0, dtype=np.float32)
        if (planes[0] == planes[1:3]).all():
            return planes[0]
        return np.tensordot(
            [2**32, 2**16, 1] if planes.itemsize > 1 else [65536, 256, 1], planes[:3], 1
        )

    def file_of(self, t: int) -> str:
        """Return the name of the file that holds a frame."""
        return str(self.files[t]) if self._series else self.source.name

    def close(self) -> None:
        """Release the files, and any frames that were kept."""
        self._kept = None
        for source in self.sources:
            source.close()

    def __enter__(self) -> SourceMovie:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _read(self, t: int, channel: int | None) -> Array:
        """Return a frame as (channel, [z,] y, x)."""
        picked = {"T": t} if channel is None else {"T": t, "C": channel}
        index = tuple(picked.get(axis, slice(None)) for axis in self.axes)
        left = [axis for axis in self.axes if axis not in picked]
        order = [left.index(axis) for axis in "CZYX" if axis in left]
        if not self._series:
            return self.source.read(index).transpose(order).reshape(-1, *self.shape)
        assert self._read_file
        slices = [self._read_file(file, index).transpose(order) for file in self._stacks[t]]
        return (np.stack(slices, axis=-3) if slices[1:] else slices[0]).reshape(-1, *self.shape)

    def _chosen(self, channel: int | str | None) -> int | str | None:
        """None stands for the sum of the colours."""
        names, name = self.channel_names, self.source.name
        if channel not in (None, ALL, LABELS):
            return pick(channel, names, "channel", name)
        if len(names) == 1:
            return 0
        if channel == LABELS:
            if not self._is_rgb:
                raise InputError(f"{name} has {len(names)} channels, but labels have one")
            return LABELS
        some = {0, len(self) // 2, len(self) - 1}
        if self._is_rgb and all(is_one_colour(self._read(t, None)) for t in some):
            return None
        if channel is None:
            raise InputError(
                f"{name} has {len(names)} channels: choose the nuclear one with `channel` "
                f"({listed(names)}), or if they are times or slices, say so with `axes`"
            )
        return ALL


def labels_like(images: SourceMovie, opener: Callable[[str | None], SourceMovie]) -> SourceMovie:
    """Open labels with their own axes or, if they fit the images only so, with the images'."""
    for axes in (None, images.description["axes"].replace("C", "")):
        with suppress(InputError):
            labels = opener(axes)
            if (len(labels), labels.shape) == (len(images), images.shape):
                return labels
            labels.close()
    return opener(None)  # for the complaint
