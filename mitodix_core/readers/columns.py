"""What each part of like names stands for, judged by its letters and by how it varies."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Callable, Sequence

from .names import (
    CHANNEL,
    CLOCK,
    LETTERS,
    SITE,
    SLICE,
    TIME,
    WELL,
    dated_minutes,
    elapsed_minutes,
    well_of,
)

OTHER, TAG, UNCLEAR = "other", "tag", "unclear"  # tells movies apart; says nothing; may be time


@dataclass(eq=False)
class Column:
    """One part of the names, over all the files of one form."""

    before: str  # the text in front of it
    word: str  # the letters that say what it counts
    texts: Sequence[str]
    values: list[Any]
    role: str = ""

    def __post_init__(self) -> None:
        self.count = len(set(self.values))


def read_columns(
    form: Sequence[str],
    parts: Sequence[Sequence[str]],
    are_times: bool,
    are_movies: Callable[[str | None], bool],
) -> tuple[list[Column], bool]:
    """Return the columns with their roles, and whether each file is a whole movie.

    `are_times` is the user's word that the one number that varies counts frames. `are_movies`
    looks into a file, given the letters of what would otherwise be taken for time.
    """
    columns = [_column(*one) for one in zip(form[::2], form[1::2], zip(*parts))]
    _settle_places(columns)
    time = _time(columns, are_times)
    lettered = time is not None and time.role == TIME
    whole = not lettered and are_movies(time.word if time else None)
    if whole:
        time = None
    for before, column in zip([None, *columns], columns):
        if column is time:
            column.role = CLOCK if column.role == CLOCK else TIME
        elif column.role in (TIME, CLOCK) or (whole and column.role == UNCLEAR):
            column.role = TAG if column.role == CLOCK else ""
        elif before and before.role == WELL and not column.role and column.before == "_":
            column.role = SITE  # B2_1
    _tell_apart(columns, len(parts))
    if time and time.role == TIME:  # beside a counter, a stamp gives the true times
        for stamp in columns:
            if stamp.role == TAG and stamp.word == CLOCK and stamp.count > 1:
                stamp.role = CLOCK
                break
    return columns, whole


def _column(before: str, kind: str, texts: Sequence[str]) -> Column:
    def each(read: Callable[[str], Any]) -> list[Any]:
        known = {text: read(text) for text in set(texts)}
        return [known[text] for text in texts]

    if kind == "stain":
        return Column(before, "", texts, list(texts), CHANNEL)
    if kind == "elapsed":
        return Column(before, CLOCK, texts, each(elapsed_minutes), CLOCK)
    if kind == "date":
        distinct = list(set(texts))
        if minutes := dated_minutes(distinct):
            return Column(before, CLOCK, texts, each(dict(zip(distinct, minutes)).get), CLOCK)
        return Column(before, "", texts, each(lambda text: int(re.sub(r"\D", "", text))))
    if kind == "well":
        initials, wells = {text[0].lower() for text in texts}, each(well_of)
        word = min(initials) if len(initials) == 1 else ""
        if all(wells) or not word:
            return Column(before, word, texts, wells if all(wells) else list(texts), WELL)
        values = each(lambda text: int(re.sub(r"\D", "", text)))
        return Column(before, word, texts, values, LETTERS.get(word, ""))
    word = re.findall(r"([a-z]*)[ _-]?$", before)[0]
    role = LETTERS.get(word, SITE if word.endswith("xy") else "")
    if word == "w" and len(texts[0]) > 3 and texts[0][0] == "0":  # Yokogawa numbers its wells
        role = SITE
    return Column(before, word, texts, each(int), role)


def _settle_places(columns: list[Column]) -> None:
    """C01, F01 and P01 may be wells, or count what their letters say. A name has one well."""
    wells = [one for one in columns if one.role == WELL]
    well = max(wells[::-1], key=lambda one: (one.word not in LETTERS, one.count), default=None)
    has_channel = any(one.role == CHANNEL and one.count > 1 for one in columns)
    for one in wells:
        short = min(map(len, one.texts)) < 3
        first = min(one.values)[1:] == "01" and one.count > 1
        counts = (first and not has_channel) if one.word == "c" else short and first
        if one is not well or (one.word in LETTERS and counts):
            repeats = one is not well and well is not None and one.values == well.values
            one.role = TAG if repeats else LETTERS.get(one.word, "")
    for before, one in zip(columns, columns[1:]):
        if (before.word, one.before) == ("f", "p"):  # Harmony's planes
            one.role = SLICE


def _time(columns: list[Column], are_times: bool) -> Column | None:
    varying = [one for one in columns if one.count > 1 and one.role != TAG]
    if lettered := [one for one in varying if one.role == TIME]:
        return max(lettered, key=lambda one: one.count)
    known = [one for one in varying if one.role not in ("", CLOCK)]
    free: list[Column] = []
    for one in varying:
        if not one.role and not _follows(one, known) and not any(_same(one, f) for f in free):
            free.append(one)
    clock = max((c for c in varying if c.role == CLOCK), key=lambda c: c.count, default=None)
    sites = [b for a, b in zip(columns, columns[1:]) if a.role == WELL and b.before == "_"]
    if clock and all(clock.count >= one.count or one in sites for one in free):
        return clock
    if len(free) > 1:
        # In img_003_012 either may be the slice. A word or a folder marks a movie's number.
        in_name = columns[max(i * ("/" in one.before) for i, one in enumerate(columns)) :]
        if any(
            one in in_name and one not in sites and not one.before[-1:].isalpha()
            for one in free[:-1]
        ) or free[-1].count <= max(one.count for one in free[:-1]):
            for one in free:
                one.role = UNCLEAR
            return None
    if free:
        return free[-1]
    if any(one.role == TIME for one in columns) and not are_times:
        return None
    # With nothing else to count frames, f may be a frame rather than a field.
    if len(varying) == 1 and (are_times or varying[0].word in ("f", "m", "series")):
        varying[0].values = [int(re.sub(r"\D", "", text) or 0) for text in varying[0].texts]
        varying[0].role = ""
        return varying[0]
    return None


def _tell_apart(columns: list[Column], files: int) -> None:
    """An unexplained part is a mere tag, unless files would be confused without it."""
    needed = [one for one in columns if one.role not in ("", TAG) and one.count > 1]
    for one in sorted(columns, key=lambda one: one.count):
        if one.role in ("", TAG):
            tells = one.count > 1 and _distinct(needed) < files and not _follows(one, needed)
            one.role = OTHER if tells else TAG
            needed += [one] * tells


def _distinct(columns: Sequence[Column]) -> int:
    return len(set(zip(*(one.values for one in columns)))) or 1


def _follows(column: Column, others: Sequence[Column]) -> bool:
    return _distinct([column, *others]) == _distinct(others)


def _same(one: Column, other: Column) -> bool:
    return one.count == other.count and _follows(one, [other])
