"""The data of index.html. The page draws these figures, and works out none of its own."""

from __future__ import annotations

import math
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ..records.divisions import Fate
from ..records.files import REPORT
from .conditions import Comparison
from .finished import Finished
from .wells import COUNTED, Well

MOST_RATIOS = 2500  # of a figure in one grouping: beyond, only the largest conditions are offered


def relative(path: Path, start: Path) -> str:
    """Return the way from a folder, or the whole path if it lies on another drive."""
    try:
        return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
    except ValueError:
        return path.resolve().as_posix()


def compact(value: Any) -> Any:
    """Return it as JSON can hold it, with NaN as None."""
    if isinstance(value, dict):
        return {name: compact(one) for name, one in value.items()}
    if isinstance(value, (list, tuple, np.ndarray)):
        return [compact(one) for one in value]
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value


def well_data(wells: list[Well], figures: list[dict[str, Any]], folder: Path) -> list[Any]:
    """Wells with the same name go on different plates."""
    seen: Counter[tuple[str, str]] = Counter()
    found = []
    for well, own in zip(wells, figures):
        plate = next((f"{n} {v}" for n, v in well.columns.items() if n.casefold() == "plate"), "")
        seen[plate, well.name] += 1
        again = seen[plate, well.name]
        found.append(
            {
                "name": well.name,
                "plate": plate if again == 1 else f"{plate} ({again})".strip(),
                "place": _place(well.movies[0].entry.well or ""),
                "columns": list(well.columns.items()),
                "status": well.status,
                "figures": own,
                "movies": [_movie(one, folder) for one in well.movies],
            }
        )
    return found


def _place(well: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"(A?)([A-Z])0*([1-9]\d?)", well)
    return (26 * len(found[1]) + ord(found[2]) - ord("A"), int(found[3]) - 1) if found else None


def _movie(movie: Finished, folder: Path) -> dict[str, Any]:
    home, link = Path(movie.entry.job.out), None
    if not movie.error and (home / REPORT).exists():
        way = relative(home / REPORT, folder)
        # A report is written before its batch is combined, so the link tells it the way back.
        back = quote(quote(relative(folder / "index.html", home)))
        link = Path(way).as_uri() if Path(way).is_absolute() else f"{quote(way)}?overview={back}"
    status = "suspect" if movie.suspect else movie.status
    note = movie.error or movie.suspect
    return {"name": movie.entry.name, "link": link, "status": status, "note": note}


def grouping_data(one: Comparison, wells: list[Well]) -> dict[str, Any]:
    """Return the conditions, with their ratios to each control that the page offers."""
    count, numbers = len(one.values), {id(well): i for i, well in enumerate(wells)}
    largest = sorted((i for i in range(count) if one.used[i]), key=lambda i: -len(one.used[i]))
    choices: list[tuple[int | None, list[int | None]]] = [(None, one.controls)]
    choices += [(i, [i] * count) for i in sorted(largest[: MOST_RATIOS // count])]
    return {
        "columns": one.columns,
        "conditions": [
            {
                "name": one.names[i],
                "values": one.values[i],
                "wells": [numbers[id(well)] for well in one.used[i]],
                "leftOut": len(one.members[i]) - len(one.used[i]),
                "figures": {name: each[i] for name, each in one.figures.items()},
                "times": one.times[i],
                "curves": {name: each[i] for name, each in one.curves.items()},
                "survival": one.survival[i][:2],
            }
            for i in range(count)
        ],
        "fates": Fate.ALL,
        "replicated": any(rate.freedom for rate in one.rates["division_rate"]),
        "controls": [
            {"chosen": i, "of": of, "ratios": {name: one.ratios(name, of) for name in COUNTED}}
            for i, of in choices
        ],
    }
