"""CSV tables of numbers, as spreadsheets save them."""

from __future__ import annotations

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

import numpy as np

from ..arrays import Array
from ..errors import InputError

SEPARATORS = ",;\t"


@dataclass(frozen=True)
class Sheet:
    """A table's text, below its header."""

    path: Path
    separator: str
    columns: list[str]  # in lower case, with underscores between words
    rows: list[tuple[int, list[str]]]  # each with its line number

    def numbers(self, names: Sequence[str]) -> Array:
        """Return the named columns as an array (row, column)."""
        for name in names:
            if self.columns.count(name) != 1:
                raise InputError(f"{self.path} must have exactly one column named {name}")
        values = [[self._number(line, row, name) for name in names] for line, row in self.rows]
        return np.array(values, float).reshape(len(values), len(names))

    def frames(self) -> Array:
        """Return the column of frames."""
        frames = self.numbers(["frame"])[:, 0]
        for (line, _), frame in zip(self.rows, frames):
            if frame < 0 or frame % 1:
                raise InputError(f"{self.path}, line {line}: frame {frame:g} is not 0, 1, 2 ...")
        return frames.astype(int)

    def _number(self, line: int, row: list[str], name: str) -> float:
        at = self.columns.index(name)
        text = row[at].strip() if at < len(row) else ""
        try:
            value = float(text if self.separator == "," else text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{self.path}, line {line}: {name} is {text!r}, not a number")
        return value


def read_sheet(path: Path, needed: Sequence[str]) -> Sheet:
    """Read a table. Its header is the first row that names the `needed` columns."""
    try:
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines(keepends=True)
        for separator in SEPARATORS:
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            for row in reader:
                columns = [re.sub(r"[\s_-]+", "_", name.strip().lower()) for name in row]
                if set(needed) <= set(columns):
                    rows = [(reader.line_num, r) for r in reader if "".join(r).strip()]
                    return _checked(Sheet(path, separator, columns, rows))
    except (OSError, csv.Error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    raise InputError(f"{path} must be a UTF-8 CSV file with the columns {', '.join(needed)}")


def _checked(sheet: Sheet) -> Sheet:
    for line, row in sheet.rows:
        if "".join(row[len(sheet.columns) :]).strip():
            raise InputError(f"{sheet.path}, line {line}: more values than the header has columns")
    return sheet
