"""Adding to a saved result. The detector's own tables stay as they are."""

from __future__ import annotations

import logging
from contextlib import ExitStack
from pathlib import Path
from typing import Collection

from ..analysis.outcome import Outcome
from ..exports import check_exports, try_exports, write_export
from ..records.decisions import AnyDecision
from ..records.files import DECISIONS, EXPORTS, PICTURES, REPORT, REVIEWED, RUN
from ..system.atomic import staging
from .decisions import decisions_bytes, saved_decisions
from .folder import left_out, run_record, write_reviewed
from .loading import ready_to_export, with_pixels
from .ownership import claim, hand_over


def amend(result: Outcome, folder: Path, new: list[AnyDecision], export: Collection[str]) -> None:
    """Write the report and exports and, with `new` decisions, those and the reviewed result."""
    check_exports(export, result.inputs)
    decisions, pictured = new or saved_decisions(folder, result), (folder / PICTURES).exists()
    report, correct = pictured or not new, bool(new or (decisions and export))
    # The reviewed result keeps its exports, so they must follow the decisions.
    kept = [
        name for name, one in EXPORTS.items() if correct and (folder / REVIEWED / one.file).exists()
    ]
    names = [file for name in export for file in EXPORTS[name].files] + [REPORT, PICTURES] * report
    earlier = claim(folder, names + [REVIEWED] * correct, result.paths.values(), RUN)
    with ExitStack() as files, staging(folder) as scratch:
        if result.folder and report and not pictured:
            result = with_pixels(result, files)
        elif result.folder:
            result = ready_to_export(result, [*export, *kept], files)
        faults = try_exports(export, result, scratch) if new else []
        for name in () if new else set(export):  # they are all that was asked for
            write_export(name, result, scratch)
        if correct:
            faults += write_reviewed(result, decisions, scratch, [*export, *kept])
        if report:
            from ..report.page import write_report  # Pillow and all, so only when it is wanted

            write_report(result, decisions, scratch, folder / PICTURES)
        written = hand_over(folder, scratch, earlier)
        (scratch / RUN).write_bytes(run_record(result, {**earlier, **written}))
        if new:
            (scratch / DECISIONS).write_bytes(decisions_bytes(result, new))
    if faults:
        logging.getLogger("mitodix").warning(left_out(folder, faults))
