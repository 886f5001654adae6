"""The data of report.html."""

from __future__ import annotations

import json
import math
import shutil
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Collection, Generator

from ..analysis.outcome import Outcome
from ..analysis.review import (
    SAME,
    SAME_IN_MASK,
    SAME_MOTHER,
    as_accepted,
    listed_in,
    mitoses_of,
    reviewed,
    subjects,
)
from ..analysis.tables import TABLES
from ..readers.source import reading
from ..records.decisions import (
    ACCEPT,
    REJECT,
    UNDECIDED,
    AnyDecision,
    Decision,
    as_record,
    by_kind,
    placed,
    spot,
)
from ..records.divisions import Division, Fate, FateDecision
from ..records.files import DECISIONS_VERSION, PICTURES, REPORT
from ..system.columns import plain, rows_of
from .html import page_parts
from .lineage import lineage_data
from .mitoses import MOST_STRIPS, fate_bars, mitosis_item, to_review
from .movie import player_data
from .pictures import write_pictures
from .targets import targets
from .traces import trace_data
from .words import FLAGS, settings_in_words, warnings_of

ASSETS = (
    *("plots.js", "exporting.js", "figures.js", "mitoses.js", "traces.js", "trees.js"),
    *("clicks.js", "decisions.js", "outcome.js", "strips.js", "fates.js", "review.js", "adding.js"),
    *("player.css", "player.js", "movie.js"),
    *("map.js", "leads.js", "aiming.js"),
)
NEAR = 0.05  # the least probability of a near miss that is shown
FEWEST_MISSES = 200  # shown at most, or as many as there are events


def write_report(
    result: Outcome, decisions: list[AnyDecision], folder: Path, pictures: Path | None = None
) -> None:
    """Write the page and its pictures: those of an earlier run, or else new ones."""
    verdicts, fates = by_kind(decisions)
    # Cards give the detector's fates, so that a change can be undone.
    unjudged = reviewed(result, verdicts) if verdicts else result
    final = reviewed(result, decisions) if fates else unjudged
    listed, found = listed_in(result), subjects(verdicts, result)
    shown, mitoses = _shown(result, set(found)), to_review(unjudged)
    if pictures and pictures.exists():
        shutil.copy(pictures, folder / PICTURES)
    else:
        divisions = {name: one for name, (one, _) in shown.items()}
        paths = {name: path for name, (_, path) in list(mitoses.items())[:MOST_STRIPS]}
        write_pictures(result, divisions, paths, folder / PICTURES)
    with reading(pictures or folder / PICTURES), zipfile.ZipFile(folder / PICTURES) as archive:
        index = json.loads(archive.read("index.json"))
        overlays = player_data(final, archive)
        held = set(archive.namelist())
        cells = [
            archive.read(name).decode()
            if (name := f"cells-{t}.json") in held
            else targets(result, t, None)
            for t in range(len(result.cells_per_frame))
        ]
    # After a rerun, a decision moves to the division or mitosis that it is about.
    saved = [_saved(one, listed[i] if i >= 0 else None, result) for one, i in zip(verdicts, found)]
    cards = [one for one, _ in mitoses.values()]
    for one, i in zip(fates, mitoses_of(fates, cards, unjudged)):
        moved = replace(one, frame=cards[i].frame, position=cards[i].position) if i >= 0 else one
        saved.append(_as_verdict(moved, result.decimals))
    data = {
        "version": DECISIONS_VERSION,
        "name": result.name,
        "movie": result.identity,
        "shape": result.shape,
        "bounds": result.bounds.tolist(),
        "decimals": result.decimals,
        "radius": result.radius,
        "aspect": result.aspect[::-1],
        "same": [SAME, SAME_IN_MASK, SAME_MOTHER],
        "cells": cells,
        "masked": bool(result.cells.label.any()),
        "slabs": index.get("slabs", []),
        "threshold": result.settings.threshold,
        "interval": result.settings.interval,
        "items": [
            _item(name, *entry, index["strips"].get(name), result.decimals)
            for name, entry in shown.items()
        ],
        "mitosisItems": [
            mitosis_item(name, *entry, index["strips"].get(name), result.decimals)
            for name, entry in mitoses.items()
        ],
        "saved": saved,
        "applied": sum(one["verdict"] != UNDECIDED for one in saved),
        "unit": "pixels" if result.has_pixels else "units of the points",
        "pixelSize": result.settings.pixel_size,
        **overlays,
        "step": index["step"],
        "covered": index.get("covered"),
        "events": [
            [e.frame, *(round(at, result.decimals - 1) for at in e.mother.position[-2:])]
            for e in final.events
        ],
        "biology": {name: plain(column) for name, column in final.biology.items()},
        "channels": result.channel_names,
        "frames": {name: plain(column) for name, column in TABLES["frames"](final).items()},
        "summary": rows_of(TABLES["summary"](final))[0],
        "hidden": final.course.hidden,
        "fates": Fate.ALL,
        "mitoses": fate_bars(final),
        "lineage": lineage_data(final),
        "traces": trace_data(final),
        "settings": settings_in_words(result),
        "warnings": warnings_of(result),
    }
    images = _images(folder / PICTURES, pictures or folder / PICTURES)
    with closing(images), (folder / REPORT).open("wb") as file:
        file.writelines(page_parts("report.html", ASSETS, data, images))


def _images(path: Path, called: Path) -> Generator[tuple[str, bytes], None, None]:
    with reading(called), zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.endswith(".jpg"):
                yield name[:-4], archive.read(name)


def _saved(decision: Decision, subject: Division | None, result: Outcome) -> dict[str, Any]:
    """Return it with the cells that it stands for: as it is, and without its correction."""
    record = as_record(replace(decision, about=subject or decision.about), result.decimals)
    for name, one in (("shown", decision), ("plain", replace(decision, corrected=None))):
        record[name] = _labelled(as_accepted(one, subject, result), result.decimals)
    return record


def _labelled(division: Division, decimals: int) -> dict[str, Any]:
    return {**placed(division, decimals), "labels": [cell.label for cell in division.cells]}


def _as_verdict(decision: FateDecision, decimals: int) -> dict[str, Any]:
    """Return it as the page keeps every decision: the fate is the correction."""
    verdict = {Fate.REJECTED: REJECT, UNDECIDED: UNDECIDED}.get(decision.fate, ACCEPT)
    return {
        "verdict": verdict,
        "about": spot(decision.frame, decision.position, decimals),
        "corrected": decision.fate if verdict == ACCEPT else None,
        "changed": decision.changed,
    }


def _shown(result: Outcome, decided: Collection[int]) -> dict[str, tuple[Division, str]]:
    """Return the events and the likeliest or decided near misses, by name, with any reason."""
    misses = sorted(
        enumerate(result.near_misses, 1), key=lambda m: -round(m[1].division.probability, 4)
    )
    most = max(FEWEST_MISSES, len(result.events))
    return {
        **{f"event-{number}": (event, "") for number, event in enumerate(result.events, 1)},
        **{
            f"candidate-{number}": (miss.division, miss.reason)
            for rank, (number, miss) in enumerate(misses)
            if (rank < most and round(miss.division.probability, 4) >= NEAR)
            or len(result.events) + number - 1 in decided
        },
    }


def _item(name: str, division: Division, reason: str, strip: Any, decimals: int) -> dict[str, Any]:
    return {
        "name": name,
        "about": placed(division, decimals),
        "labels": [cell.label for cell in division.cells],
        "probability": round(division.probability, 4),
        "reason": reason,
        "flags": [FLAGS.get(flag, flag) for flag in division.flags],
        "cues": {k: round(round(v, 4), 2) for k, v in division.cues.items() if math.isfinite(v)},
        "strip": strip,
    }
