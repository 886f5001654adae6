"""The optional files of a result folder."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Iterable

from ..analysis.outcome import Outcome
from ..records.errors import InputError
from ..records.files import EXPORTS
from ..system.extras import require


def check_exports(names: Iterable[str]) -> None:
    """Fail now, not after the work, if an export is unknown or lacks its library."""
    for name in names:
        if name not in EXPORTS:
            raise InputError(f"there is no export {name!r}: choose from {', '.join(EXPORTS)}")
        if EXPORTS[name].needs:
            require(EXPORTS[name].needs, name, f"the {name} export")


def need_pixels(names: Iterable[str]) -> bool:
    """Say whether any of these exports reads the movie or its masks."""
    return any(export.draws for name, export in EXPORTS.items() if name in names)


def write_export(name: str, result: Outcome, folder: Path) -> None:
    """Write one export into a folder."""
    import_module(f"{__package__}.{name}").write(result, folder / EXPORTS[name].file)
