"""Which files of a result folder are Mitodix's to replace. Inputs and strangers never are."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Iterable

from ..errors import InputError
from .atomic import check_writable

FORMAT_VERSION = 1


def read_record(path: Path) -> dict[str, Any]:
    """Read a versioned JSON file of ours."""
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
        newer = record["format_version"] > FORMAT_VERSION
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or was not written by Mitodix") from error
    if newer:
        raise InputError(f"{path} was written by a later Mitodix: update this one")
    return record


def json_bytes(record: dict[str, Any]) -> bytes:
    """Return a versioned JSON file."""
    versioned = {"format_version": FORMAT_VERSION, **record}
    return (json.dumps(versioned, indent=2, default=lambda number: number.item()) + "\n").encode()


def claim(folder: Path, names: Iterable[str], inputs: Iterable[Path], record: str) -> set[str]:
    """Check that these files may be written. Return those that the last run's `record` lists."""
    check_writable(folder)
    own: set[str] = set()
    if (folder / record).exists():
        listed = read_record(folder / record).get("files", ())
        own = {record} | ({path.name for path in folder.iterdir()} & set(map(str, listed)))
    used = {place for path in map(Path.resolve, inputs) for place in (path, *path.parents)}
    for path in (folder / name for name in names):
        if path.resolve() in used:
            raise InputError(f"{path} is an input, and would be replaced: choose another --out")
        if path.exists() and path.name not in own:
            raise InputError(
                f"{path} is not from an earlier result: move it, or choose another --out"
            )
    return {name for name in own if (folder / name).resolve() not in used}
