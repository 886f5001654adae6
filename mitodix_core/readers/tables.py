"""Tables, as spreadsheets, Fiji, TrackMate and CellProfiler save them."""

from __future__ import annotations

import csv
import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Iterator, Sequence

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError
from .scale import micrometres
from .source import reading

SEPARATORS = ",;\t"
UNIT = re.compile(
    r"[(\[](px|pixels?|[u\xb5\u03bc]m|microns?|inch|inches)[)\]]\s*$"
)  # as in "X (px)"
WORKBOOKS, ENCODINGS = (".xlsx", ".xlsm"), ["utf_8", "utf_16", "cp1252"]
HEADER_WITHIN = 50  # lines


@dataclass(frozen=True)
class Sheet:
    """A table's text, below its header."""

    path: Path
    separator: str
    header: list[str]  # as written
    rows: list[tuple[int, list[str]]]  # each with its line number

    @cached_property
    def columns(self) -> list[str]:
        """The names in lower case, with underscores between words."""
        return list(map(column_name, self.header))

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
            column[:] = _numbers(texts, self.separator)
            for i in np.flatnonzero(~np.isfinite(column)).tolist():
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
        known = (
            unit for unit in units if unit in ("pixels", "inch", "inches") or micrometres(1, unit)
        )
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


def column_name(written: str) -> str:
    """Return a name as `Sheet.columns` has it.

    >>> column_name("Spot position X (px)")
    'spot_position_x'
    """
    return re.sub(r"[\s_-]+", "_", UNIT.sub("", written).strip().lower())


def number(text: str, separator: str = ",") -> float:
    """Return NaN for what is no number. Between commas, a quoted 1,234 may be a thousand."""
    if separator != "," or not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        text = text.replace(",", ".")
    try:
        return math.nan if "_" in text else float(text)
    except ValueError:
        return math.nan


def _numbers(texts: list[str], separator: str) -> list[float]:
    """Return each `number`. Most columns are plain, and then take a fifth of the time."""
    if "_" not in "".join(texts):
        with suppress(ValueError):
            return [float(text) if text else math.nan for text in texts]
    return [number(text, separator) for text in texts]


def read_sheet(path: Path, needed: Sequence[str]) -> Sheet:
    """Read a table. Its header is the first row that fits each `needed` pattern of `Sheet.find`.

    Where one row does not name the columns apart, the row below or above completes the names.
    """
    for separator, listed in grids(path):
        top = list(islice(listed, HEADER_WITHIN))
        for i, (_, header) in enumerate(top):
            above, below = (top[j][1] if 0 <= j < len(top) else [] for j in (i - 1, i + 1))
            twice = {name for name in header if header.count(name) > 1}
            alone = [
                f"{a} {h}" if h in twice and a else h
                for h, a in zip_longest(header, above[: len(header)])
            ]
            for names, used in ((alone, 1), (list(map(" ".join, zip(header, below))), 2)):
                sheet = Sheet(path, separator, names, [])
                if all(map(sheet.find, needed)) and (used == 1 or twice - {""}):
                    rows = [
                        row for row in chain(top[i + used :], listed) if "".join(row[1]).strip()
                    ]
                    return _checked(replace(sheet, rows=rows))
    wanted = ", ".join(pattern.partition("|")[0] for pattern in needed)
    raise NoHeader(f"{path} must be a table with the columns {wanted}")


class NoHeader(InputError):
    """No row names the columns that are needed."""


def grids(path: Path) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """Yield each way to read a file as numbered rows: its separators, or a workbook's sheets."""
    with reading(path):
        if path.suffix.lower() in WORKBOOKS:
            import openpyxl  # CellProfiler lacks both libraries

            for page in openpyxl.load_workbook(path, data_only=True).worksheets:
                yield (
                    ";",
                    enumerate(
                        (["" if v is None else str(v) for v in row] for row in page.values), 1
                    ),
                )
            return
        import charset_normalizer

        text = charset_normalizer.from_path(path, threshold=1, cp_isolation=ENCODINGS).best()
        lines = str(text or "").splitlines(keepends=True)
    for separator in SEPARATORS:
        yield separator, _rows(path, lines, separator)


def _rows(path: Path, lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with reading(path):
        for row in reader:
            if lines[reader.line_num - 1].startswith(f" {separator}"):
                row[0] = " "  # in a header, the mark of a table from Fiji
            yield reader.line_num, row


def _checked(sheet: Sheet) -> Sheet:
    for line, row in sheet.rows:
        if "".join(row[len(sheet.header) :]).strip():
            raise InputError(f"{sheet.path}, line {line}: more values than the header has columns")
    return sheet
