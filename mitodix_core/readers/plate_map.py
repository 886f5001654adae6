"""A plate map: what is in each well, as a list of wells or as grids."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterator

from ..records.errors import InputError
from .names import well_of
from .tables import NoHeader, grids, read_sheet

WELL = "well|well_?id|well_?name|well_?position|well_?address"
ROW, COLUMN = "(?:well_?)?row", "(?:well_?)?col(?:umn)?"


def read_plate_map(path: Path) -> dict[str, dict[str, str]]:
    """Return each well's values by the names of the columns or grids. All wells have all names."""
    wells: dict[str, dict[str, str]] = {}
    names: dict[str, None] = {}
    for line, well, name, text in list(_in_grids(path)) or _in_list(path):
        names[name] = None
        if wells.setdefault(well, {}).setdefault(name, text) != text:
            raise InputError(
                f"{path}, line {line}: {well} has the {name} {wells[well][name]!r} and {text!r}: "
                "give the map of one plate, with a name of its own for each column or grid"
            )
    filled = {well: row for well, row in wells.items() if any(row.values())}
    if not filled:
        raise InputError(f"{path} says nothing about any well")
    return {well: {name: row.get(name, "") for name in names} for well, row in filled.items()}


def _in_list(path: Path) -> Iterator[tuple[int, str, str, str]]:
    for needed in ([WELL], [ROW, COLUMN], ["position"]):
        try:
            sheet = read_sheet(path, needed)
            break
        except NoHeader:
            continue
    else:
        raise InputError(
            f"{path} must have a column well, or be a grid with 1, 2, 3 above and A, B, C beside it"
        )
    keys = [str(sheet.find(pattern)) for pattern in needed]
    own = {
        written.strip(): sheet.texts(name)
        for name, written in zip(sheet.columns, sheet.header)
        if name and name not in keys
    }
    for i, ((line, _), *parts) in enumerate(zip(sheet.rows, *map(sheet.texts, keys))):
        numbered = len(parts) == 2 and parts[0].isdecimal()
        well = well_of("r{}c{}".format(*parts) if numbered else "".join(parts))
        if not well:
            raise InputError(f"{path}, line {line}: {' '.join(parts)!r} is no well such as B03")
        yield from ((line, well, name, texts[i]) for name, texts in own.items())


def _in_grids(path: Path) -> Iterator[tuple[int, str, str, str]]:
    """A grid is named by its corner, or else by the cell above that."""
    for _, listed in grids(path):
        rows = [(line, [text.strip() for text in row]) for line, row in listed]
        rows = [(line, row) for line, row in rows if any(row)]
        for i, (_, header) in enumerate(rows[:-1]):
            for corner in range(len(header)):
                columns = _counted(header[corner + 1 :])
                if len(columns) < 2 or not _is_letter(rows[i + 1][1], corner):
                    continue
                if _is_letter(header, corner):  # a row of doses, such as 1, 2, 3
                    continue
                above = rows[i - 1][1][corner : corner + 2] if i else []
                title = "" if _is_letter(above, 0) else next(filter(None, above), "")
                named = re.fullmatch(r"\W*|rows?(\W+col\w*)?|wells?", header[corner], re.I) is None
                name = header[corner] if named else title or "condition"
                for line, row in rows[i + 1 :]:
                    if not _is_letter(row, corner):
                        if _counted(row[corner + 1 :])[1:] or not any(row[corner + 2 :]):
                            break
                        raise InputError(f"{path}, line {line}: the row's letter is missing")
                    for column, text in zip(columns, row[corner + 1 :]):
                        if text and (well := well_of(f"{row[corner]}{column}")):
                            yield line, well, name, text


def _is_letter(row: list[str], at: int) -> bool:
    return at < len(row) and bool(re.fullmatch("[A-Za-z]", row[at]))


def _counted(texts: list[str]) -> list[int]:
    """Return the numbers at the start, as far as each is one more than the last."""
    numbers: list[int] = []
    for text in texts:
        if not re.fullmatch(r"\d+(\.0+)?", text) or (numbers and float(text) != numbers[-1] + 1):
            break
        numbers.append(int(float(text)))
    return numbers
