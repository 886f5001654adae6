"""A folder or pattern of files, put in order by the numbers in their names."""

from __future__ import annotations

import glob
import os
import re
from pathlib import Path
from typing import Sequence

import numpy as np

from ..records.errors import InputError
from ..records.files import EXPORTS, OWN_MASKS
from .formats import ARRAY_SUFFIXES

SUFFIXES = (".tif", ".tiff", ".png", ".stk", ".lsm")
# The letters before a number that say that it counts something else than time.
NOT_TIME = re.compile(r"(?<![a-z])(s|site|p|pos|position|xy|w|c|ch|channel|z|well)[ _-]?$")
TIME, DEPTH = (re.compile(rf"(?<![a-z])({words})[ _-]?$") for words in ("t|time|frame", "z|slice"))


def matching(pattern: Path) -> list[Path]:
    """Return what a pattern with * or ? matches. Brackets are text, as they are in file names."""
    return sorted(map(Path, glob.glob(str(pattern).replace("[", "[[]"))))


def image_files(path: Path) -> list[Path]:
    """Return the images of a folder or pattern, without the files that systems leave."""
    found = sorted(path.iterdir()) if path.is_dir() else matching(path)
    if not found and not path.exists():
        raise InputError(f"{path} does not exist")
    pictured = any(file.suffix.lower() in SUFFIXES for file in found)
    files = [
        file
        for file in found
        if file.suffix.lower() in (SUFFIXES if pictured else ARRAY_SUFFIXES)
        and not file.name.startswith((".", "~$"))
        and not re.search(r"_thumb(_|\.)", file.name.lower())  # MetaMorph's previews
        and file.name not in (OWN_MASKS, EXPORTS["movie"].file)
    ]
    if not files:
        raise InputError(f"{path} holds no TIFF or PNG files")
    return files


def in_order(files: Sequence[Path], *, are_times: bool, allow_gaps: bool) -> list[list[Path]]:
    """Return the files of each frame: one, or one for each slice.

    `are_times` is the user's word that the one number that varies counts frames.
    """
    if len(files) == 1:
        return [list(files)]
    home = Path(os.path.commonpath([file.absolute().parent for file in files]))
    names = [str(file.absolute().relative_to(home)) for file in files]
    parts = [re.split(r"(\d+)", _in_minutes(os.path.splitext(name)[0].lower())) for name in names]
    for other, name in zip(names, parts):
        if name[::2] != parts[0][::2]:
            raise _mixed(home, names[0], other, -1)
    numbers = [[int(number) for number in column] for column in list(zip(*parts))[1::2]]
    varying = [i for i, column in enumerate(numbers) if len(set(column)) > 1]
    times, depths = ([i for i in varying if kind.search(parts[0][2 * i])] for kind in (TIME, DEPTH))
    if len(varying) == 2 and times and depths:
        time, depth = numbers[times[0]], numbers[depths[0]]
    elif len(varying) == 1:
        time, depth = numbers[varying[0]], [0] * len(files)
        if not are_times and NOT_TIME.search(parts[0][2 * varying[0]]):
            raise InputError(
                f"{names[0]} to {names[-1]} in {home} look like positions, channels or slices: "
                "name one file, or if they are times, give `axes=TYX`"
            )
    else:
        raise _mixed(home, names[0], names[-1], (times or varying or [-1])[-1])
    frames: dict[int, list[Path]] = {}
    for t, _, file in sorted(zip(time, depth, files)):
        frames.setdefault(t, []).append(file)
    if len(set(zip(time, depth))) < len(files):
        twice = max(frames.values(), key=len)
        raise InputError(f"{home} has one frame twice: {twice[0].name} and {twice[1].name}")
    _check_whole(frames, home, allow_gaps)
    return list(frames.values())


def _in_minutes(name: str) -> str:
    """Make one number of a time such as 01d06h30m."""

    def minutes(time: re.Match[str]) -> str:
        return f"t{(int(time[1] or 0) * 24 + int(time[2])) * 60 + int(time[3])}"

    return re.sub(r"(?:(\d+)d)?(\d+)h(\d+)m", minutes, name)


def _mixed(home: Path, first: str, other: str, time: int) -> InputError:
    parts = re.split(r"(\d+)", first)
    if len(parts) > 1:
        parts[2 * time + 1 if time >= 0 else -2] = "*"
    return InputError(
        f"{home} holds more than one series of frames ({first}, {other}): "
        f'name one with a pattern in quotes, such as "{home / "".join(parts)}"'
    )


def _check_whole(frames: dict[int, list[Path]], home: Path, allow_gaps: bool) -> None:
    stacks, steps = list(frames.values()), np.diff(np.array(list(frames), object))
    if min(map(len, stacks)) < max(map(len, stacks)):
        raise InputError(f"{home} lacks slices of the frame of {min(stacks, key=len)[0].name}")
    if steps.min() != steps.max() and not allow_gaps:
        at = int(np.argmax(steps))
        raise InputError(
            f"{home} lacks a frame between {stacks[at][0].name} and {stacks[at + 1][0].name}: "
            "restore it, or give `allow_gaps` to take the frames as consecutive"
        )
