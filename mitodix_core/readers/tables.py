"""CSV tables, as spreadsheets, Fiji, TrackMate and CellProfiler save them."""

from __future__ import annotations

import csv
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Sequence

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError
from .scale import micrometres

SEPARATORS = ",;\t"
UNIT = re.compile(r"[(\[](px|pixels?|[u\xb5\u03bc]m|microns?)[)\]]\s*$")  # as in "X (px)"
HEADER_WITHIN = 50  # lines


@dataclass(frozen=True)
class Sheet:
    """A table's text, below its header."""

    path: Path
    separator: str
    header: list[str]  # as written
    rows: list[tuple[int, list[str]]]  # each with its line number

    @property
    def columns(self) -> list[str]:
        """The names in lower case, with underscores between words."""
        return [re.sub(r"[\s_-]+", "_", UNIT.sub("", name).strip().lower()) for name in self.header]

    def find(self, pattern: str) -> str | None:
        """Return the column that the first fitting choice of "a|b|c" names."""
        found = (n for one in pattern.split("|") for n in self.columns if re.fullmatch(one, n))
        return next(found, None)

    def texts(self, name: str) -> list[str]:
        """Return a column."""
        if self.columns.count(name) != 1:
            raise InputError(f"{self.path} must have exactly one column named {name}")
        at = self.columns.index(name)
        return [row[at].strip() if at < len(row) else "" for _, row in self.rows]

    def numbers(self, names: Sequence[str], *, blanks: bool = False) -> Array:
        """Return the named columns as an array (row, column). With `blanks`, those are NaN."""
        values = np.zeros((len(self.rows), len(names)))
        for column, name in zip(values.T, names):
            texts = self.texts(name)
            column[:] = [number(text, self.separator) for text in texts]
            for i in np.flatnonzero(~np.isfinite(column)):
                if not blanks or texts[i].lower() not in ("", "na", "nan"):
                    line = self.rows[i][0]
                    raise InputError(
                        f"{self.path}, line {line}: {name} is {texts[i]!r}, not a number"
                    )
        return values

    def below_headers(self, time: str, x: str) -> tuple[Sheet, str | None]:
        """Drop up to three rows of names and units, as TrackMate writes. Return any unit of x."""
        top, count = replace(self, rows=self.rows[:3]), 0
        words = UNIT.findall(self.header[self.columns.index(x)])
        for texts in zip(top.texts(time), top.texts(x)):
            if any(np.isfinite(number(text, self.separator)) for text in texts):
                break
            words, count = [*words, texts[1].strip("()[]")], count + 1
        units = ["pixels" if w.startswith(("px", "pixel")) else w for w in words]
        known = (unit for unit in units if unit == "pixels" or micrometres(1, unit))
        return replace(self, rows=self.rows[count:]), next(known, None)

    def frames(self, name: str = "frame", base: int = 0) -> Array:
        """Return a column of frames, counted from 0."""
        frames = self.numbers([name])[:, 0]
        for i in np.flatnonzero((frames < base) | (frames % 1 != 0) | (frames > 2**31)):
            raise InputError(
                f"{self.path}, line {self.rows[i][0]}: frame {frames[i]:g} is not {base}, "
                f"{base + 1}, {base + 2} ... (see `frame_base`)"
            )
        return frames.astype(int) - base


def number(text: str, separator: str = ",") -> float:
    """Return NaN for what is no number. Between commas, a quoted 1,234 may be a thousand."""
    if separator != "," or not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        text = text.replace(",", ".")
    try:
        return math.nan if "_" in text else float(text)
    except ValueError:
        return math.nan


def read_sheet(path: Path, needed: Sequence[str]) -> Sheet:
    """Read a table. Its header is the first row that fits each `needed` pattern of `Sheet.find`."""
    try:
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines(keepends=True)
        for separator in SEPARATORS:
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            for _, header in zip(range(HEADER_WITHIN), reader):
                if all(map(Sheet(path, separator, header, []).find, needed)):
                    if lines[reader.line_num - 1].startswith(f" {separator}"):
                        header[0] = " "  # the mark of a table from Fiji
                    rows = [(reader.line_num, r) for r in reader if "".join(r).strip()]
                    return _checked(Sheet(path, separator, header, rows))
    except (OSError, csv.Error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    names = ", ".join(pattern.partition("|")[0] for pattern in needed)
    raise InputError(f"{path} must be a UTF-8 CSV file with the columns {names}")


def _checked(sheet: Sheet) -> Sheet:
    for line, row in sheet.rows:
        if "".join(row[len(sheet.header) :]).strip():
            raise InputError(f"{sheet.path}, line {line}: more values than the header has columns")
    return sheet
