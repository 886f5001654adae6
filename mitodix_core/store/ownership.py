"""Which files of a result folder are Mitodix's to replace. Inputs and strangers never are."""

from __future__ import annotations

import itertools
import json
import os
import shutil
import zlib
from pathlib import Path
from typing import Any, Collection, Iterable, Mapping

from ..records.errors import InputError
from ..records.files import FORMAT_VERSION
from ..system.atomic import check_closed, check_writable, writing


def read_record(path: Path, newest: int = FORMAT_VERSION) -> dict[str, Any]:
    """Read a versioned JSON file of ours."""
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
        newer = record["format_version"] > newest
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


def claim(
    folder: Path, names: Iterable[str], inputs: Collection[Path], record: str
) -> dict[str, str]:
    """Check that these files may be written. Return the checksums that the last `record` has."""
    with writing(folder):
        check_writable(folder)
        return _claim(folder, list(names), inputs, record)


def _claim(folder: Path, names: list[str], inputs: Collection[Path], record: str) -> dict[str, str]:
    listed = read_record(folder / record).get("files", {}) if (folder / record).exists() else {}
    if not isinstance(listed, dict):
        raise InputError(f"{folder / record} is damaged, or was not written by Mitodix")
    own = {path.name: listed[path.name] for path in folder.iterdir() if path.name in listed}
    for path in (folder / name for name in names):
        if is_input(path, inputs):
            raise InputError(f"{path} is an input, and would be replaced: save elsewhere")
        if path.exists() and path.name not in (*own, record):
            raise InputError(f"{path} is not from an earlier result: move it, or save elsewhere")
    check_closed(folder / name for name in names)
    return own


def is_input(path: Path, inputs: Iterable[Path]) -> bool:
    """Say whether a file or folder is, or holds, one of the inputs."""
    place = path.resolve()
    return path.exists() and any(place in (one, *one.parents) for one in map(Path.resolve, inputs))


def checksum(path: Path) -> str:
    """Return a short digest of a file, or of all that a folder holds."""
    digest = 0
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file() and file.name not in (".DS_Store", "Thumbs.db"):
            digest = zlib.crc32(os.fsencode(file.name), digest)
            with file.open("rb") as stream:
                while block := stream.read(2**20):
                    digest = zlib.crc32(block, digest)
    return f"{digest:08x}"


def hand_over(folder: Path, scratch: Path, earlier: Mapping[str, str]) -> dict[str, str]:
    """Return the new files' checksums. Of each that they replace, keep a copy if it was edited."""
    written = {path.name: checksum(path) for path in sorted(scratch.iterdir())}
    for name in written.keys() & earlier.keys():
        if checksum(folder / name) != earlier[name]:
            copies = (f"edited-{number}-{name}" for number in itertools.count(1))
            free = next(copy for copy in copies if not (folder / copy).exists())
            keep: Any = shutil.copytree if (folder / name).is_dir() else shutil.copy2
            keep(folder / name, scratch / free)
    return written
