"""Mitodix finds cell divisions in time-lapse movies.

    result = mitodix_core.detect("movie.tif", "masks.tif")
    result.save("results")
    events = mitodix_core.load("results").columns("events")

`Session` takes a movie a frame at a time. `readers` opens files, `simulation` makes movies with a
known lineage, and `forest` trains a model. All other packages are private.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .records.errors import Cancelled, InputError
from .records.files import VERSION as __version__
from .records.settings import Settings

if TYPE_CHECKING:
    from .api import Result, Session, detect, load

__all__ = [
    "Cancelled",
    "InputError",
    "Result",
    "Session",
    "Settings",
    "__version__",
    "detect",
    "load",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `mitodix --help` does not wait for numpy and scipy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return vars(import_module(f"{__name__}.api"))[name]


def __dir__() -> list[str]:
    return __all__
