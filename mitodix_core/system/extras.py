"""Optional libraries."""

from __future__ import annotations

import sys
from importlib import import_module
from types import ModuleType

from ..records.errors import InputError

# The extras leave these out on other versions of Python 3, as setup.cfg says.
PYTHONS = {"bioio": (11, None), "bioio_czi": (11, 13), "geff": (11, None)}


class MissingExtra(InputError):
    """A library is absent, and installing an extra would bring it."""


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        name, minor = module.partition(".")[0], sys.version_info[1]
        first, last = PYTHONS.get(name, (minor, None))
        if not first <= minor <= (last or minor):
            versions = f"3.{first} to 3.{last}" if last else f"3.{first} or later"
            raise InputError(
                f"{purpose} needs {name}, which installs on Python {versions}, not on 3.{minor}"
            ) from error
        raise MissingExtra(
            f'{purpose} needs {name}: in the Mitodix source folder, run pip install ".[{extra}]"'
        ) from error
