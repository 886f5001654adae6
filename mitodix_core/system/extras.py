"""Optional libraries."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

from ..records.errors import InputError


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs {module.partition('.')[0]}: "
            f'in the Mitodix source folder, run pip install ".[{extra}]"'
        ) from error
