"""Giving each movie what the plate map says of its well."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from pathlib import Path

from ..readers.plate_map import read_plate_map
from ..readers.source import listed
from ..records.errors import InputError
from .plan import Entry


def with_map(entries: list[Entry], path: Path | None) -> tuple[list[Entry], list[str]]:
    """Return the movies with the map's columns, and notes on wells that are on one side only."""
    notes = []
    if path:
        wells, seen = read_plate_map(path), {entry.well for entry in entries}
        if not seen & wells.keys():
            raise InputError(
                f"no movie is in a well of {path}: it has {listed(list(wells))}, and the movies "
                f"are {listed([entry.name for entry in entries])}"
            )
        unmapped = dict.fromkeys(e.well or e.name for e in entries if e.well not in wells)
        for words, names in (
            ("not in the plate map", list(unmapped)),
            ("in the plate map, but without a movie", sorted(wells.keys() - seen)),
        ):
            notes += [f"{words}: {', '.join(names)}"] * bool(names)
        blank = dict.fromkeys(next(iter(wells.values())), "")
        entries = [
            replace(e, columns={**blank, **e.columns, **wells.get(e.well or "", {})})
            for e in entries
        ]
    places = Counter((entry.well, entry.site) for entry in entries if entry.well)
    if twice := [well for (well, _), count in places.items() if count > 1]:
        # Wells of different plates must not be pooled as if they were sites of one.
        if path and len(places) > len({well for well, _ in places}):
            raise InputError(f"a site of {twice[0]} occurs twice: give one plate at a time")
        notes.append(f"{twice[0]} occurs twice, so each movie counts as a replicate of its own")
        entries = [replace(entry, well=None, site=None) for entry in entries]
    return entries, notes
