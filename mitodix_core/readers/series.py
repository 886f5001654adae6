"""The files of one movie, put in order of time and depth."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..records.errors import InputError


class Plane(NamedTuple):
    """A file, and what its name says."""

    time: float
    depth: tuple[int, ...]
    minutes: float | None
    file: str


class Timed(NamedTuple):
    """The files of each frame, and the frames' true times in minutes if the names give them."""

    stacks: list[list[Path]]
    minutes: list[float] | None


@dataclass(eq=False)
class Series:
    """The files of one place, by channel. Their names are relative to `home`."""

    home: Path
    name: str
    label: str  # all that its names share, which tells it from another of the same place
    well: str | None
    site: str | None
    whole: bool = False  # each file holds all the times
    by_clock: bool = False
    unclear: bool = False  # several numbers vary, and any may be time
    channels: dict[str, list[Plane]] = field(default_factory=dict)

    @property
    def first(self) -> Path:
        """A file that stands for it."""
        return self.home / min(next(iter(self.channels.values()))).file

    @property
    def times(self) -> int:
        """The number of times that the names tell."""
        return max(len({plane.time for plane in planes}) for planes in self.channels.values())

    def frames(self, channel: str) -> list[list[Plane]]:
        """Return a channel's planes by frame, without a last frame that was not finished."""
        by_time: dict[float, list[Plane]] = {}
        for plane in sorted(self.channels[channel], key=lambda plane: plane[:2]):
            by_time.setdefault(plane.time, []).append(plane)
        frames = list(by_time.values())
        if len(frames) > 2 and not self.by_clock:
            for planes in self.channels.values():
                times = [plane.time for plane in planes]
                last, before = (times.count(frame[0].time) for frame in frames[:-3:-1])
                if last < before and frames[-3][0].time in times:
                    return frames[:-1]
        elif len(frames) > 2 and len(frames[-1]) < len(frames[-2]):
            return frames[:-1]
        return frames

    def in_order(self, channel: str, allow_gaps: bool) -> Timed:
        """Return a channel's files, if they make a whole movie."""
        frames, home = self.frames(channel), self.home
        if self.unclear:
            raise InputError(
                f"several numbers vary in names such as {self.first}, and nothing says which is "
                "time: rename the files, with t before the time and z before a slice"
            )
        depths = {plane.depth for frame in frames for plane in frame}
        for frame in frames:
            for one, other in zip(frame, frame[1:]):
                if one.depth == other.depth:
                    raise InputError(f"{home} has one frame twice: {one.file} and {other.file}")
            if len(frame) < len(depths):
                raise InputError(f"{home} lacks slices of the frame of {frame[0].file}")
        if len(frames) > 2 and not allow_gaps:
            self._check_steps(frames)
        stamps = [frame[0].minutes for frame in frames if frame[0].minutes is not None]
        rising = len(stamps) > 1 and (np.diff(stamps) > 0).all()
        return Timed(
            [[home / plane.file for plane in frame] for frame in frames],
            [round(stamp - stamps[0], 4) for stamp in stamps] if rising else None,
        )

    def _check_steps(self, frames: list[list[Plane]]) -> None:
        steps = [b[0].time - a[0].time for a, b in zip(frames, frames[1:])]
        usual = sorted(steps)[(len(steps) - 1) // 2] if self.by_clock else min(steps)
        slack = usual / 2 if self.by_clock else 0  # a scan may be late
        at = max(range(len(steps)), key=lambda i: abs(steps[i] - usual))
        if abs(steps[at] - usual) > slack:
            fault = "lacks a frame" if steps[at] > usual else "has too short a step"
            raise InputError(
                f"{self.home} {fault} between {frames[at][0].file} and {frames[at + 1][0].file}: "
                "mend that, or give `allow_gaps` to take the frames as consecutive"
            )


def interval_of(minutes: list[float]) -> float:
    """Return the usual step between true times.

    >>> interval_of([0, 31, 60, 91]), interval_of([0, 2.5, 5, 10])
    (30.0, 2.5)
    """
    steps = np.diff(minutes)
    usual = np.sort(steps)[(len(steps) - 1) // 2]
    steps = steps[abs(steps - usual) <= usual / 2]
    mean = float(steps.mean())
    # A schedule is in whole minutes, if lateness can explain the difference.
    whole = mean > 1 and abs(mean - round(mean)) * len(steps) <= np.ptp(steps)
    return float(round(mean)) if whole else float(f"{mean:.6g}")
