"""The result folder."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Collection, Iterable

from .. import __version__, biology
from ..readers.series import OWN_MASKS
from ..report.page import PICTURES, REPORT, write_report
from ..result import Result
from ..review.applying import reviewed
from ..review.decisions import DECISIONS, Decision, decisions_bytes, saved_decisions
from .atomic import GONE, staging
from .events import candidate_columns, event_columns, track_columns
from .exports import EXPORTS, check_exports, write_export
from .ownership import claim, json_bytes
from .tables import columns_of, csv_bytes

RUN, REVIEWED = "run.json", "reviewed"
TABLES = ("events.csv", "candidates.csv", "tracks.csv", "frames.csv", "summary.csv")


def claim_outputs(
    folder: Path, inputs: Iterable[Path], report: bool, export: Collection[str], masks: bool
) -> tuple[list[str], set[str]]:
    """Fail unless a result can be saved. Return the files that it will have, and the last one's."""
    check_exports(export)
    names = [*TABLES, *[REPORT, PICTURES] * report, *[OWN_MASKS] * masks]
    names += [EXPORTS[name].file for name in export] + [REVIEWED] * (folder / DECISIONS).exists()
    return names, claim(folder, names, inputs, RUN)


def save(result: Result, folder: Path, report: bool, export: Collection[str]) -> None:
    """Replace the folder's result. Review decisions stay, and are applied to the new one."""
    report, export = report and result.images is not None, list(dict.fromkeys(export))
    names, earlier = claim_outputs(folder, result.paths.values(), report, export, result.segmented)
    decisions = saved_decisions(folder, result)
    with staging(folder) as scratch:
        _write(result, scratch, export, names)
        if result.segmented and result.labels is not None:
            from .stacks import write_labels

            write_labels(scratch / OWN_MASKS, result.labels)
        _write_reviewed(result, decisions, scratch, export)
        if report:
            write_report(result, decisions, scratch)
        for name in earlier - {file.name for file in scratch.iterdir()}:
            (scratch / f"{name}{GONE}").touch()


def update(
    result: Result, folder: Path, decisions: list[Decision], report: bool, export: Collection[str]
) -> None:
    """Write decisions, the report and exports beside a saved result. Its tables stay."""
    check_exports(export := list(dict.fromkeys(export)))
    names = [EXPORTS[name].file for name in export] + [REPORT, PICTURES] * report
    names += [REVIEWED] * bool(decisions)
    earlier = claim(folder, names, result.paths.values(), RUN)
    with staging(folder) as scratch:
        (scratch / RUN).write_bytes(_record(result, sorted({*names, *earlier} - {RUN})))
        for name in export:
            write_export(name, result, scratch)
        if decisions:
            (scratch / DECISIONS).write_bytes(decisions_bytes(result, decisions))
        _write_reviewed(result, decisions, scratch, export)
        if report:
            write_report(result, decisions, scratch, folder / PICTURES)


def _write_reviewed(
    result: Result, decisions: list[Decision], scratch: Path, export: Collection[str]
) -> None:
    if decisions:
        (scratch / REVIEWED).mkdir()
        names = [*TABLES, *(EXPORTS[name].file for name in export)]
        _write(reviewed(result, decisions), scratch / REVIEWED, export, names)


def _write(result: Result, folder: Path, export: Collection[str], names: list[str]) -> None:
    summary = columns_of([{"name": result.name, **biology.of_movie(result)}])
    of_cells = event_columns(result), candidate_columns(result), track_columns(result)
    for name, columns in zip(TABLES, (*of_cells, biology.of_frames(result), summary)):
        (folder / name).write_bytes(csv_bytes(columns))
    (folder / RUN).write_bytes(_record(result, names))
    for name in export:
        write_export(name, result, folder)


def _record(result: Result, names: list[str]) -> bytes:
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
            "files": names,
            "cells_per_frame": result.cells_per_frame,
        }
    )
