"""The data of report.html."""

from __future__ import annotations

import json
import math
import shutil
import zipfile
from base64 import b64encode
from pathlib import Path
from typing import Any

from ..analysis.outcome import Outcome
from ..analysis.review import matches, reviewed
from ..analysis.summary import of_frames, of_movie
from ..readers.source import reading
from ..records.decisions import UNDECIDED, Decision, as_record, placed
from ..records.divisions import Division
from ..records.files import FORMAT_VERSION, PICTURES, REPORT
from ..system.columns import columns_of, plain, rows_of
from .html import page_bytes
from .pictures import write_pictures
from .words import FLAGS, settings_in_words, warnings_of

SCRIPTS = ("plots.js", "figures.js", "decisions.js", "strips.js", "review.js", "adding.js")
NEAR = 0.05  # the least probability of a near miss that is shown
FEWEST_MISSES = 200  # shown at most, or as many as there are events


def write_report(
    result: Outcome, decisions: list[Decision], folder: Path, pictures: Path | None = None
) -> None:
    """Write the page and its pictures: those of an earlier run, or else new ones."""
    shown = _shown(result)
    if pictures and pictures.exists():
        shutil.copy(pictures, folder / PICTURES)
    else:
        write_pictures(result, {name: one for name, (one, _) in shown.items()}, folder / PICTURES)
    with reading(pictures or folder / PICTURES), zipfile.ZipFile(folder / PICTURES) as archive:
        index = json.loads(archive.read("index.json"))
        names = (name for name in archive.namelist() if name.endswith(".jpg"))
        images = {name[:-4]: b64encode(archive.read(name)).decode() for name in names}
    final = reviewed(result, decisions) if decisions else result
    # After a rerun, a decision moves to the division that it is about.
    listed = [division for division, _ in shown.values()]
    found = matches([one.about for one in decisions], listed, result)
    saved = [{**as_record(d, result.decimals), "item": i} for d, i in zip(decisions, found)]
    data = {
        "version": FORMAT_VERSION,
        "name": result.name,
        "movie": result.identity,
        "shape": result.shape,
        "bounds": result.bounds.tolist(),
        "decimals": result.decimals,
        "radius": result.radius,
        "threshold": result.settings.threshold,
        "interval": result.settings.interval,
        "items": [
            _item(name, *entry, index["strips"].get(name), result.decimals)
            for name, entry in shown.items()
        ],
        "saved": saved,
        "applied": sum(one.verdict != UNDECIDED for one in decisions),
        "images": images,
        "step": index["step"],
        "covered": index.get("covered"),
        "events": [
            [e.frame, *(round(at, result.decimals - 1) for at in e.mother.position[-2:])]
            for e in final.events
        ],
        "biology": {name: plain(column) for name, column in final.biology.items()},
        "channels": result.channel_names,
        "frames": {name: plain(column) for name, column in of_frames(final).items()},
        "summary": rows_of(columns_of([of_movie(final)]))[0],
        "settings": settings_in_words(result),
        "warnings": warnings_of(result),
    }
    (folder / REPORT).write_bytes(page_bytes("report.html", SCRIPTS, data))


def _shown(result: Outcome) -> dict[str, tuple[Division, str]]:
    """Return the events and the likeliest near misses, by name, each with any reason against it."""
    misses = sorted(
        enumerate(result.near_misses, 1), key=lambda m: -round(m[1].division.probability, 4)
    )
    return {
        **{f"event-{number}": (event, "") for number, event in enumerate(result.events, 1)},
        **{
            f"candidate-{number}": (miss.division, miss.reason)
            for number, miss in misses[: max(FEWEST_MISSES, len(result.events))]
            if round(miss.division.probability, 4) >= NEAR
        },
    }


def _item(name: str, division: Division, reason: str, strip: Any, decimals: int) -> dict[str, Any]:
    return {
        "name": name,
        "about": placed(division, decimals),
        "probability": round(division.probability, 4),
        "reason": reason,
        "flags": [FLAGS.get(flag, flag) for flag in division.flags],
        "cues": {k: round(round(v, 4), 2) for k, v in division.cues.items() if math.isfinite(v)},
        "strip": strip,
    }
