"""Every setting, declared once. Each interface builds its options from these fields."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, Callable, Mapping

from .errors import InputError

METHODS = ("context", "published")
FOREST = "forest"  # the method of a result that a trained model gave
IN_WORDS = {
    "context": "Context: each division was weighed against every other explanation of its cells",
    "published": "The symmetry method of Gilad et al. (2019)",
    FOREST: "A trained Hough forest",
}


def numbers(text: str) -> tuple[float, ...]:
    """Parse "2,0.5,0.5"."""
    return tuple(float(part) for part in text.split(","))


def _setting(default: Any, parse: Callable[[str], Any], metavar: str, about: str) -> Any:
    return field(default=default, metadata={"parse": parse, "metavar": metavar, "help": about})


@dataclass(frozen=True)
class Settings:
    """What a user may choose. The defaults are meant for every movie."""

    method: str = _setting(
        METHODS[0],
        str,
        "|".join(METHODS),
        "'context' weighs each division against every other explanation, and recovers from mask "
        "errors. 'published' is the symmetry method of Gilad et al. (2019).",
    )
    threshold: float = _setting(
        0.5, float, "P", "Report divisions with at least this probability. Lower it to miss fewer."
    )
    spacing: tuple[float, ...] | None = _setting(
        None,
        numbers,
        "Z,Y,X",
        "Voxel size along each axis, in any one unit. Default: from the file, else estimated.",
    )
    pixel_size: float | None = _setting(
        None, float, "UM", "Width of a pixel in micrometres. It only gives units to the output."
    )
    interval: float | None = _setting(
        None,
        float,
        "MINUTES",
        "Minutes between frames. It gives units to the output, and helps to tell a mitosis's entry "
        "and fate. It does not change which divisions are found.",
    )
    radius: float | None = _setting(
        None, float, "PIXELS", "Radius of a typical nucleus or cell. Default: estimated."
    )
    cycle_frames: float | None = _setting(
        None,
        float,
        "FRAMES",
        "Cap each frame's divisions at its cells divided by this cell-cycle length, as the paper "
        "does. Default: no cap, since a cap would erase a synchronous wave.",
    )
    asymmetry: float = _setting(
        1.5,
        float,
        "RATIO",
        "Call a division asymmetric if one daughter is at least this many times the other's size. "
        "It does not change what is detected.",
    )
    seed: int = _setting(
        0, int, "N", "Seed for the random steps of the published method and training."
    )

    def __post_init__(self) -> None:
        if self.method not in IN_WORDS:
            raise InputError(f"`method` must be one of {', '.join(METHODS)}, not {self.method!r}")
        if not 0 <= self.threshold <= 1:
            raise InputError(f"`threshold` must be between 0 and 1, not {self.threshold}")
        if not 1 < self.asymmetry < math.inf:
            raise InputError(f"`asymmetry` must be a ratio above 1, not {self.asymmetry}")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"`seed` must be between 0 and {2**32 - 1}, not {self.seed}")
        for name in ("pixel_size", "interval", "radius", "cycle_frames"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"`{name}` must be above 0, not {value}")
        if self.spacing is not None:
            object.__setattr__(self, "spacing", tuple(map(float, self.spacing)))
            if not all(0 < step < math.inf for step in self.spacing):
                raise InputError(f"`spacing` must be above 0 on every axis, not {self.spacing}")

    @classmethod
    def of(cls, *sources: Mapping[str, Any]) -> Settings:
        """Return the defaults, overridden by each source in turn. None is no choice."""
        return cls(**{k: v for source in sources for k, v in source.items() if v is not None})

    def aspect(self, ndim: int) -> tuple[float, ...]:
        """Return the step along each axis, in pixel widths: the unit of all internal lengths."""
        spacing = self.spacing or (1.0,) * ndim
        if len(spacing) != ndim:
            raise InputError(f"`spacing` has {len(spacing)} values, but the frames are {ndim}D")
        return tuple(step / spacing[-1] for step in spacing)
