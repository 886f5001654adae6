"""Cell centres from a CSV file."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from .tables import read_sheet


@dataclass(frozen=True)
class Points:
    """An array of (frame, [z,] y, x) that remembers its file."""

    path: Path
    rows: Array

    @property
    def description(self) -> dict[str, Any]:
        """What run.json records."""
        return {"path": str(self.path), "points": len(self)}

    def file_of(self, t: int) -> Path:
        """Return the file that holds a frame's points."""
        return self.path

    def __len__(self) -> int:
        return len(self.rows)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.rows, dtype)


def read_points(path: str | PathLike[str]) -> Points:
    """Read the columns frame, x, y and perhaps z. A z that is always 0 is left out."""
    sheet = read_sheet(Path(path), ["frame", "x", "y"])
    deep = "z" in sheet.columns and sheet.numbers(["z"]).any()
    where = sheet.numbers(["z", "y", "x"] if deep else ["y", "x"])
    return Points(Path(path), np.column_stack([sheet.frames(), where]))
