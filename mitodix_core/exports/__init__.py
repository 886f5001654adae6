"""The optional files of a result folder."""

from __future__ import annotations

import shutil
from importlib import import_module
from pathlib import Path
from typing import Container, Iterable

from ..analysis.outcome import Outcome
from ..records.errors import InputError, in_one_line
from ..records.files import EXPORTS, NOT_SAVED
from ..system.extras import require


def check_exports(names: Iterable[str], given: Container[str] = ()) -> None:
    """Fail now, not after the work, if an export is unknown, or lacks its library or its input.

    `given` holds the kinds of input, such as "images" and "points".
    """
    for name in names:
        if name not in EXPORTS:
            raise InputError(f"there is no export {name!r}: choose from {', '.join(EXPORTS)}")
        if "points" in given and name == "roles":
            raise InputError("the roles export needs masks, not points")
        if "points" in given and "images" not in given and EXPORTS[name].draws:
            others = " or ".join(other for other, one in EXPORTS.items() if not one.draws)
            raise InputError(
                f"the {name} export needs images or masks: for points alone, use {others}"
            )
        if EXPORTS[name].needs:
            require(EXPORTS[name].needs, name, f"the {name} export")


def need_pixels(names: Iterable[str]) -> bool:
    """Say whether any of these exports reads the movie or its masks."""
    return any(export.draws for name, export in EXPORTS.items() if name in names)


def write_export(name: str, result: Outcome, folder: Path) -> None:
    """Write one export into a folder."""
    import_module(f"{__package__}.{name}").write(result, folder / EXPORTS[name].file)


def try_exports(names: Iterable[str], result: Outcome, folder: Path) -> list[str]:
    """Write those that can be written. Return why the others are missing, and note it there."""
    faults = []
    for name in sorted(set(names)):
        try:
            write_export(name, result, folder)
        except Exception as error:  # whatever an export does, the result must be saved
            for partial in (folder / file for file in EXPORTS[name].files):
                shutil.rmtree(partial) if partial.is_dir() else partial.unlink(missing_ok=True)
            cause = getattr(error, "strerror", None) or in_one_line(error)
            faults.append(f"the {name} export failed: {cause}")
    if faults:
        (folder / NOT_SAVED).write_text("\n".join([*faults, ""]), "utf-8", "backslashreplace")
    return faults
