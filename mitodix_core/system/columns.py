"""Columns to CSV."""

from __future__ import annotations

import csv
import io
import re
from typing import Any, Iterable, Mapping, Sequence

import numpy as np

Columns = Mapping[str, Any]  # each an array of numbers, or a list of anything

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
DIGITS = 6  # significant, and never fewer than the whole part
BLOCK = 2**14  # rows at once: as Python objects, numbers take four times the memory
POWERS = np.array([10**n for n in range(DIGITS + 13)], float)


def plain(column: Any) -> list[Any]:
    """Return a column as a list: NaN as None, and numbers without noise or a needless ".0"."""
    if not isinstance(column, np.ndarray):
        return [plain(np.array([v]))[0] if isinstance(v, float) else v for v in column]
    if column.dtype.kind != "f":
        return column.tolist()
    known = np.isfinite(column)
    values = np.where(known, column, 0).astype(float, copy=False)
    if (values == np.rint(values)).all() and abs(values).max(initial=0) <= 2**53:
        values = values.astype(np.int64)
    else:
        size = np.floor(np.log10(np.maximum(abs(values), 1e-12))).astype(int) + 1
        scale = POWERS[np.maximum(DIGITS - size, 0)]
        values = np.rint(values * scale) / scale
    listed = values.tolist()
    for row in np.flatnonzero(~known).tolist():
        listed[row] = None
    return listed


def rows_of(columns: Columns) -> list[dict[str, Any]]:
    """Return a dictionary for each row."""
    return [dict(zip(columns, row)) for row in zip(*map(plain, columns.values()))]


def columns_of(rows: Sequence[Mapping[str, Any]], first: Iterable[str] = ()) -> Columns:
    """Return the columns of rows that need not all have the same ones."""
    names = dict.fromkeys([*first, *(name for row in rows for name in row)])
    return {name: [row.get(name) for row in rows] for name in names}


def csv_bytes(columns: Columns) -> bytes:
    """Return a table as CSV. Text that a spreadsheet would run as a formula gets an apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    texts = [c if isinstance(c, np.ndarray) else list(map(_inert, c)) for c in columns.values()]
    for at in range(0, max(map(len, texts), default=0), BLOCK):
        writer.writerows(zip(*(plain(column[at : at + BLOCK]) for column in texts)))
    return text.getvalue().encode(errors="replace")


def _inert(value: Any) -> Any:
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky and not NUMBER.fullmatch(value) else value
