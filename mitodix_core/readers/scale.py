"""Calibration, from the many ways that files spell their units."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

_MICROMETRES = {
    1e-3: "nm nanometer nanometre",
    1.0: "um \u03bcm \\u00b5m micron micrometer micrometre",
    1e3: "mm millimeter millimetre",
    1e4: "cm centimeter centimetre",
    1e6: "m meter metre",
}
_MINUTES = {
    1 / 60_000: "ms msec millisecond",
    1 / 60: "s sec second",
    1.0: "m min minute",
    60.0: "h hr hour",
}


@dataclass(frozen=True)
class Scale:
    """Steps along the axes, in any one unit. None is unknown."""

    x: float | None = None
    y: float | None = None
    z: float | None = None
    unit: str = ""
    interval: float | None = None  # minutes

    @classmethod
    def of_imagej(
        cls, x: Any, y: Any, z: Any, unit: str, interval: float | None, has_frames: bool
    ) -> Scale:
        """To ImageJ a z step of 1 is none. It counts only in a calibrated hyperstack."""
        return cls(
            x, y, z or (1.0 if has_frames and micrometres(1, unit) else None), unit, interval
        )

    def converted(self, y_unit: str, z_unit: str) -> Scale:
        """Return all steps in the unit of x, where those along y and z came in their own."""
        y, z = in_unit(self.y, y_unit, self.unit), in_unit(self.z, z_unit, self.unit)
        return replace(self, y=y, z=z)

    @property
    def pixel_size(self) -> float | None:
        """In micrometres. One as coarse as a printer's dot is a drawing program's default."""
        size = micrometres(self.x, self.unit)
        return size if size and size < 30 else None

    def settings(self, deep: bool) -> dict[str, Any]:
        """Return the fields of `Settings` that this gives, for frames in 3D or in 2D."""
        steps = (self.z, self.y or self.x, self.x)[0 if deep else 1 :]
        known = all(step and 0 < step < math.inf for step in steps)
        flat = known and not deep and math.isclose(steps[0] or 0, steps[1] or 0, rel_tol=0.01)
        found = {
            "spacing": steps if known and not flat else None,
            "pixel_size": self.pixel_size,
            "interval": self.interval,
        }
        return {name: value for name, value in found.items() if value}


def micrometres(value: object, unit: object) -> float | None:
    """Convert a length, if it is positive and its unit is known."""
    return _converted(value, unit, _MICROMETRES)


def in_unit(value: float | None, own: str, unit: str) -> float | None:
    """Convert a length from its own unit, if both are known or they are the same."""
    if own == unit:
        return value
    length, step = micrometres(value, own), micrometres(1, unit)
    return length / step if length and step else None


def minutes(value: object, unit: object) -> float | None:
    """Convert a time, if it is positive and its unit is known."""
    return _converted(value, unit, _MINUTES)


def _converted(value: Any, unit: object, table: dict[float, str]) -> float | None:
    word = str(unit).strip().casefold()
    for factor, names in table.items():
        if any(word == name or (len(name) > 1 and word == f"{name}s") for name in names.split()):
            amount = float(value or 0) * factor
            return float(f"{amount:.7g}") if 0 < amount < math.inf else None
    return None
