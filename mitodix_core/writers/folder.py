"""The result folder."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Collection

from .. import __version__, biology
from ..readers.series import OWN_MASKS
from ..report.page import PICTURES, REPORT, write_report
from ..result import Result
from ..review.applying import reviewed
from ..review.decisions import DECISIONS, Decision, saved_decisions
from .atomic import GONE, staging
from .events import candidate_columns, event_columns, track_columns
from .exports import EXPORTS, check_exports, write_export
from .ownership import checksum, claim, hand_over, is_input, json_bytes
from .tables import columns_of, csv_bytes

RUN, REVIEWED = "run.json", "reviewed"
TABLES = ("events.csv", "candidates.csv", "tracks.csv", "frames.csv", "summary.csv")


def claim_outputs(
    folder: Path, inputs: Collection[Path], report: bool, export: Collection[str], masks: bool
) -> dict[str, str]:
    """Fail unless a result can be saved. Return the last one's files, with their checksums."""
    check_exports(export)
    names = [*TABLES, *[REPORT, PICTURES] * report, *[OWN_MASKS] * masks]
    names += [EXPORTS[name].file for name in export] + [REVIEWED] * (folder / DECISIONS).exists()
    return claim(folder, names, inputs, RUN)


def save(result: Result, folder: Path, report: bool, export: Collection[str]) -> None:
    """Replace the folder's result. Review decisions stay, and are applied to the new one."""
    report, inputs = report and result.images is not None, result.paths.values()
    earlier = claim_outputs(folder, inputs, report, export, result.segmented)
    decisions = saved_decisions(folder, result)
    with staging(folder) as scratch:
        _write(result, scratch, export)
        if result.segmented and result.labels is not None:
            from .stacks import write_labels

            write_labels(scratch / OWN_MASKS, result.labels)
        write_reviewed(result, decisions, scratch, export)
        if report:
            write_report(result, decisions, scratch)
        files = hand_over(folder, scratch, earlier)
        for name in sorted(earlier.keys() - files.keys()):
            if is_input(folder / name, inputs) or checksum(folder / name) != earlier[name]:
                files[name] = earlier[name]
            else:
                (scratch / f"{name}{GONE}").touch()
        (scratch / RUN).write_bytes(run_record(result, files))


def write_reviewed(
    result: Result, decisions: list[Decision], scratch: Path, export: Collection[str]
) -> None:
    """Write the corrected result, if there are decisions."""
    if decisions:
        corrected, folder = reviewed(result, decisions), scratch / REVIEWED
        folder.mkdir()
        _write(corrected, folder, export)
        (folder / RUN).write_bytes(run_record(corrected, {}))


def _write(result: Result, folder: Path, export: Collection[str]) -> None:
    summary = columns_of([{"name": result.name, **biology.of_movie(result)}])
    of_cells = event_columns(result), candidate_columns(result), track_columns(result)
    for name, columns in zip(TABLES, (*of_cells, biology.of_frames(result), summary)):
        (folder / name).write_bytes(csv_bytes(columns))
    for name in set(export):
        write_export(name, result, folder)


def run_record(result: Result, files: dict[str, str]) -> bytes:
    """Return run.json."""
    return json_bytes(
        {
            "program_version": __version__,
            "name": result.name,
            "settings": asdict(result.settings),
            "inputs": result.inputs,
            "fingerprint": result.fingerprint,
            "frame_shape": result.shape,
            "events": len(result.events),
            "estimated": result.estimated,
            "cues": result.cue_names,
            "channels": result.channel_names,
            "files": files,
            "cells_per_frame": result.cells_per_frame,
        }
    )
