"""Many names, sorted into movies."""

from __future__ import annotations

import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, Callable, Dict, Iterable, List, Sequence, Tuple

from .columns import OTHER, TAG, UNCLEAR, Column, read_columns
from .names import CHANNEL, CLOCK, SITE, SLICE, TIME, WELL, cut, without_mask_words
from .series import Plane, Series

Channels = Dict[Tuple[str, ...], List[Plane]]  # by the parts of the name that tell the channel


def group(
    home: Path,
    names: Iterable[str],
    are_times: bool,
    is_movie: Callable[[Path, int, str | None], bool],
) -> list[Series]:
    """Return the movies among names. Lone pictures beside movies are left out."""
    forms: dict[tuple[str, ...], tuple[list[str], list[list[str]]]] = {}
    for name in names:
        form, parts = cut(name)
        files, rows = forms.setdefault(form, ([], []))
        files.append(name)
        rows.append(parts)
    places: dict[Any, list[tuple[Series, Channels]]] = {}
    moving: set[Series] = set()
    plated: set[Series] = set()
    for form, (files, rows) in forms.items():
        are_movies = partial(is_movie, home / files[0], len(files))
        columns, whole = read_columns(form, rows, are_times, are_movies)
        split = list(_split(home, files, columns, form[-1], whole))
        # A position that stopped after one frame stays, so that it is missed by no one.
        if whole or any(one.unclear or _count_times(channels) > 1 for one, channels in split):
            moving |= {one for one, _ in split}
        if len({one.well for one, _ in split}) > 1:
            plated |= {one for one, _ in split}
        for one, channels in split:
            alike = places.setdefault((one.well, one.site, whole), [])
            # A channel's name, in the file's or a folder's, gives each channel its own form.
            rest = [known for _, known in alike if _complete_each_other(known, channels)]
            if len(rest) == 1:
                rest[0].update(channels)
            else:
                alike.append((one, channels))
    for alike in places.values():
        for one, channels in alike:
            one.channels = _named(channels)
    found = [one for alike in places.values() for one, _ in alike]
    # Beside a plate's images lie those that calibrate its camera.
    if plated:
        found = [one for one in found if one in plated or one.whole or (one.well and one in moving)]
    found = [one for one in found if one in moving] or [one for one in found if one.well] or found
    for attempt in (lambda one: one.label, lambda one: f"{one.label}_{found.index(one)}"):
        taken = Counter(one.name.casefold() for one in found)
        for one in found:
            if not one.name or taken[one.name.casefold()] > 1:
                one.name = attempt(one)
    return sorted(found, key=lambda one: _naturally(one.name))


def _split(
    home: Path, files: Sequence[str], columns: list[Column], end: str, whole: bool
) -> Iterable[tuple[Series, Channels]]:
    def of(*roles: str) -> list[Column]:
        return [one for one in columns if one.role in roles]

    def rows(lists: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
        return list(zip(*lists)) or [()] * len(files)

    clock, time = of(CLOCK), of(TIME) or of(CLOCK)
    stains = [
        [one.word + text if text.isdecimal() else text for text in one.texts] for one in of(CHANNEL)
    ]
    places = rows([one.values for one in of(WELL, SITE, OTHER)])
    depths = rows([one.values for one in of(SLICE)])
    # MetaXpress keeps a projection beside the slices.
    step = next((one for one in of(SLICE) if one.word == "zstep" and one.count > 1), None)
    found: dict[Any, tuple[Series, Channels]] = {}
    for i, (file, place, depth, stain) in enumerate(zip(files, places, depths, rows(stains))):
        if step and step.values[i] == 0:
            continue
        if place not in found:
            found[place] = _series(home, columns, i, end), {}
            found[place][0].whole, found[place][0].by_clock = whole, bool(clock) and time == clock
        plane = Plane(
            time[0].values[i] if time else 0, depth, clock[0].values[i] if clock else None, file
        )
        found[place][1].setdefault(stain, []).append(plane)
    return found.values()


def _series(home: Path, columns: list[Column], i: int, end: str) -> Series:
    well = next((one.values[i] for one in columns if one.role == WELL), None)
    sites = [one for one in columns if one.role == SITE]
    sites = [one for one in sites if one.count > 1] or sites[-1:]
    # A folder often repeats the site of its files.
    sites = [one for n, one in enumerate(sites) if all(one.values != s.values for s in sites[:n])]
    site = "_".join(str(one.values[i]) for one in sites) or None
    label = ""
    for one in columns:
        if one.role in (WELL, SITE, OTHER) or (one.role in (TAG, CHANNEL) and one.count == 1):
            label += one.before + one.texts[i]
        else:
            label += re.sub(rf"(?<![a-z]){one.word}[ _-]?$", "", one.before)
    label = re.sub(r"[\W_]+", "_", without_mask_words(label + end)).strip("_")
    label = f"movie{label}" if label.isdecimal() or not label else label  # a number is an index
    name = "_".join(filter(None, [well, site and f"s{site}"]))
    return Series(home, name, label, well, site, unclear=any(c.role == UNCLEAR for c in columns))


def _count_times(channels: Channels) -> int:
    return len({plane.time for planes in channels.values() for plane in planes})


def _complete_each_other(one: Channels, other: Channels) -> bool:
    """Say whether these are different numbered channels, taken at the same times."""
    numbers = [
        {part for key in channels for part in key if re.match(r"(c|ch|channel|w)\d", part, re.I)}
        for channels in (one, other)
    ]
    if not all(numbers) or numbers[0] & numbers[1]:
        return False
    times = [{plane.time for planes in c.values() for plane in planes} for c in (one, other)]
    return times[0] <= times[1] or times[1] <= times[0]


def _named(channels: Channels) -> dict[str, list[Plane]]:
    """Name channels by the parts that differ, in the order of their numbers if they have any."""
    shared = set.intersection(*map(set, channels))
    named = []
    for key, planes in channels.items():
        parts = list(dict.fromkeys(part for part in key if part not in shared))
        numbered = [part for part in parts if re.match(r"(c|ch|channel|w)\d", part, re.I)]
        name = "_".join(numbered or parts)
        short = re.sub(r"^(w\d|wv |channel)(?=[a-z])|^wv (?=.*\D)", "", name, flags=re.I)
        named.append((_naturally(name), short, "_".join(key), planes))
    named.sort(key=lambda one: one[0])
    distinct = len({one[1] for one in named}) == len(named)
    return {short if distinct else long: planes for _, short, long, planes in named}


def _naturally(name: str) -> list[Any]:
    return [int(p) if n % 2 else p for n, p in enumerate(re.split(r"(\d+)", name.casefold()))]
