"""Mitodix finds cell divisions in fluorescence time-lapse movies."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import InputError
    from .pipeline import detect
    from .result import Result
    from .settings import Settings

__all__ = ["InputError", "Result", "Settings", "detect"]
__version__ = "0.1.0"

_HOMES = {"InputError": "errors", "Result": "result", "Settings": "settings", "detect": "pipeline"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `mitodix --help` does not wait for numpy and scipy."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
