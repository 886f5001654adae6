"""The result folder."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Collection

from ..analysis.outcome import Outcome
from ..analysis.programme import each_once
from ..analysis.review import reviewed
from ..analysis.tables import TABLES
from ..exports import check_exports, need_pixels, try_exports
from ..records.decisions import AnyDecision
from ..records.errors import InputError
from ..records.files import DECISIONS, EXPORTS, OWN_MASKS, PICTURES, REPORT, REVIEWED, RUN, VERSION
from ..system.atomic import GONE, staging, writing
from ..system.columns import csv_bytes
from .carrying import carried_over
from .decisions import decisions_bytes, saved_decisions
from .loading import ready_to_export, with_pixels
from .ownership import checksum, claim, hand_over, is_input, json_bytes
from .stacks import write_labels


def claim_outputs(
    folder: Path, inputs: Collection[Path], report: bool, export: Collection[str], masks: bool
) -> dict[str, str]:
    """Fail unless a result can be saved. Return the last one's files, with their checksums."""
    check_exports(export)
    names = [
        *(f"{name}.csv" for name in TABLES),
        *[REPORT, PICTURES] * report,
        *[OWN_MASKS] * masks,
    ]
    names += [file for name in export for file in EXPORTS[name].files]
    names += [REVIEWED] * (folder / DECISIONS).exists()
    return claim(folder, names, inputs, RUN)


def save(result: Outcome, folder: Path, report: bool, export: Collection[str]) -> str:
    """Replace the folder's result. Review decisions stay, and are applied to the new one.

    An export that fails is left out. Return what there is to say of that, if anything.
    """
    check_exports(export, result.inputs)
    lost = result.has_pixels and not result.folder and result.images is result.labels is None
    if lost and need_pixels(export):
        raise InputError(
            "these exports draw the movie's frames, so the session needs `keep_frames`"
        )
    with writing(folder):
        return left_out(folder, _replace(result, folder, report, export))


def left_out(folder: Path, faults: list[str]) -> str:
    """Return a sentence on the exports that failed, or nothing."""
    said = "; ".join(dict.fromkeys(faults))
    return said and f"the result is saved in {folder}, but {said}"


def _replace(result: Outcome, folder: Path, report: bool, export: Collection[str]) -> list[str]:
    inputs = result.paths.values()
    earlier = claim_outputs(folder, inputs, report, export, result.segmented)
    own = saved_decisions(folder, result)
    decisions = own or carried_over(folder, result)
    with staging(folder) as scratch, ExitStack() as opened:
        if result.folder and (report or result.segmented):
            result = with_pixels(result, opened)
        elif result.folder:
            result = ready_to_export(result, export, opened)
        _write_tables(result, scratch)
        if result.segmented and result.labels is not None:
            write_labels(scratch / OWN_MASKS, result.labels)
        drawn_from = result.images if "images" in result.inputs else result.labels
        if report and (drawn_from is not None or not result.has_pixels):
            from ..report.page import write_report  # Pillow and all, so only when it is wanted

            write_report(result, decisions, scratch)
        faults = write_reviewed(result, decisions, scratch, export)
        faults += try_exports(export, result, scratch)
        files = hand_over(folder, scratch, earlier)
        for name in sorted(earlier.keys() - files.keys()):
            if is_input(folder / name, inputs) or checksum(folder / name) != earlier[name]:
                files[name] = earlier[name]
            else:
                (scratch / f"{name}{GONE}").touch()
        (scratch / RUN).write_bytes(run_record(result, files))
        if decisions and not own:
            (scratch / DECISIONS).write_bytes(decisions_bytes(result, decisions))
    return faults


def write_reviewed(
    result: Outcome, decisions: list[AnyDecision], scratch: Path, export: Collection[str]
) -> list[str]:
    """Write the corrected result, if there are decisions. Return why any export is missing."""
    if not decisions:
        return []
    corrected, folder = reviewed(result, decisions), scratch / REVIEWED
    folder.mkdir()
    _write_tables(corrected, folder)
    (folder / RUN).write_bytes(run_record(corrected, {}))
    return try_exports(export, corrected, folder)


def _write_tables(result: Outcome, folder: Path) -> None:
    for name, columns in TABLES.items():
        (folder / f"{name}.csv").write_bytes(csv_bytes(columns(result)))


def run_record(result: Outcome, files: dict[str, str]) -> bytes:
    """Return run.json."""
    return json_bytes(
        {
            "program_version": VERSION,
            "name": result.name,
            "settings": asdict(result.settings),
            "inputs": result.inputs,
            "fingerprint": result.fingerprint,
            "frame_shape": result.shape,
            "events": len(result.events),
            "rows": {"candidates": len(result.near_misses), "tracks": len(result.tracks.cells)},
            "estimated": result.estimated,
            "cues": result.cue_names,
            "channels": result.channel_names,
            "files": files,
            "cells_per_frame": result.cells_per_frame,
            "conflict_sets": _conflict_sets(result),
        }
    )


def _conflict_sets(result: Outcome) -> list[str]:
    """Return the rows that exclude each other, counted through events.csv and candidates.csv."""
    listed = result.events + [miss.division for miss in result.near_misses]
    sets = each_once(division.conflict_sets for division in listed)
    return sorted({" ".join(map(str, rows)) for rows, _ in sets if rows[1:]})
