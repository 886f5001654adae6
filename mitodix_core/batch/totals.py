"""Keeping a batch's combined files true when movies move, and when one is reviewed."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Mapping

from ..readers.folders import matching
from ..records.errors import InputError
from ..records.files import DECISIONS, REVIEWED, RUN
from ..store.ownership import json_bytes, read_record
from ..system.atomic import staging, writing
from .combining import combine
from .earlier import fault_of, origin_of, records_in
from .plan import RECORD, Entry
from .results import listed


def write_totals(
    entries: list[Entry], errors: Mapping[str, str], folder: Path, control: str | None
) -> int:
    """Combine, and record what it takes to do so again. Return the divisions."""
    with writing(folder):
        divisions = combine(entries, errors, folder, control)
        record = {**read_record(folder / RECORD), "errors": dict(errors)}
        with staging(folder) as scratch:
            (scratch / RECORD).write_bytes(json_bytes(record))
    return divisions


def update_batch_of(result: Path) -> str:
    """Combine again the batch that a result lies in, if any. Return what there is to say."""
    result = result.resolve()
    for folder in (one for one in result.parents if (one / RECORD).is_file()):
        try:
            record = read_record(folder / RECORD)
        except InputError:  # another program's
            continue
        entries = listed(folder)
        if any(Path(entry.job.out).resolve() == result for entry in entries):
            errors = {entry.name: entry.fault for entry in entries if entry.fault}
            write_totals(entries, errors, folder, record.get("control"))
            return f"; the batch in {folder} is updated"
        if not entries and folder == result.parent:
            return f"; run mitodix batch again to update the tables in {folder}"
    return ""


def has_moved(entry: Entry) -> bool:
    """Say whether a movie's files are gone, and its result stands for them."""
    job = entry.job
    gone = [path for path in job.inputs if not (path.exists() or matching(path))]
    if not gone or fault_of(Path(job.out)):
        return False
    record = read_record(Path(job.out, RUN))
    before = {
        Path(v.get("path", "")).name for v in record["inputs"].values() if isinstance(v, dict)
    }
    chosen = json.loads(json.dumps(job.settings))
    if any(path.name not in before for path in gone) or any(
        record["settings"].get(name) != value for name, value in chosen.items()
    ):
        raise InputError(
            f"{gone[0]} does not exist, and {job.out} is from other files or settings: "
            "mend the path, or remove that folder"
        )
    return True


def follow_renamed(entries: list[Entry], folder: Path) -> None:
    """Copy the decisions of a movie that the user has renamed to its new folder."""
    homes = {Path(entry.job.out) for entry in entries}
    reviews = {
        origin_of(record): home / DECISIONS
        for home, record in records_in(folder).items()
        if home not in homes and (home / DECISIONS).exists()
    }
    for entry in entries:
        home, review = Path(entry.job.out), reviews.get(entry.job.origin or "")
        if review and not home.exists():
            with staging(home) as scratch:
                shutil.copy(review, scratch)


def left_behind(entries: list[Entry], folder: Path) -> list[Entry]:
    """Return the last run's movies whose files are gone, unless they are here by a new name."""
    homes = {Path(entry.job.out) for entry in entries}
    if not (others := [one for one in listed(folder) if Path(one.job.out) not in homes]):
        return []
    records = records_in(folder)
    here = {record.get("fingerprint") for home, record in records.items() if home in homes}
    return [
        one
        for one in others
        if (record := records.get(Path(one.job.out)))
        and not one.fault
        and record.get("fingerprint") not in here
        and not Path(origin_of(record).rpartition("#")[0]).exists()
    ]


def unused_reviews(entries: list[Entry], folder: Path) -> list[str]:
    """Return the folders whose decisions are not in the totals."""
    homes = {Path(entry.job.out) for entry in entries}
    used = {home for home in homes if (home / REVIEWED).is_dir()}
    copies = {(home / DECISIONS).read_bytes() for home in used if (home / DECISIONS).exists()}
    files = {*folder.glob(f"*/{DECISIONS}"), *(home / DECISIONS for home in homes)}
    return sorted(
        file.parent.name
        for file in files
        if file.exists()
        and file.parent not in used
        and (file.parent in homes or file.read_bytes() not in copies)
    )
