"""A table with a row for each movie."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Collection, Sequence

from ..records.errors import InputError
from .synonyms import HEADERS, meant_columns
from .tables import WORKBOOKS, NoHeader, read_sheet

TABLES = (".csv", ".tsv", ".txt", *WORKBOOKS)
MOVIES = ("images", "labels", "points", "lineage")  # any one of these makes a movie
PATHS = (*MOVIES, "divisions")


@dataclass(frozen=True)
class Listed:
    """One row."""

    known: dict[str, str]  # the filled columns that Mitodix reads; paths are made absolute
    own: dict[str, str]  # the user's other columns, under their own names


def read_movie_list(path: Path, needed: Sequence[str], known: Collection[str]) -> list[Listed]:
    """Read the table. Its paths count from its own folder, and may have either kind of slash."""
    try:
        sheet = read_sheet(path, needed or ["|".join(MOVIES)])
    except NoHeader as error:
        try:
            sheet = read_sheet(path, needed or [HEADERS])
        except NoHeader:
            raise error from None
    names = {name: written.strip() for name, written in zip(sheet.columns, sheet.header) if name}
    columns, listed = {name: sheet.texts(name) for name in names}, []
    meant = meant_columns(sheet, (*needed, *known))
    for i, (line, _) in enumerate(sheet.rows):
        row = {name: column[i] for name, column in columns.items()}
        row.update({name: column[i] for name, column in meant.items()})
        for name in needed:
            if not row[name]:
                raise InputError(f"{path}, line {line}: {name} is empty")
        read = {name: text for name, text in row.items() if name in (*needed, *known) and text}
        if not read.keys() & MOVIES:
            raise InputError(
                f"{path}, line {line}: {sheet.find('|'.join(MOVIES)) or 'images'} is empty"
            )
        for name in set(PATHS) & set(read):
            read[name] = str(path.absolute().parent / read[name].replace("\\", "/"))
        own = {names[name]: text for name, text in row.items() if name not in (*needed, *known)}
        listed.append(Listed(read, own))
    if not listed:
        raise InputError(f"{path} lists no movie")
    return listed
