"""The settings and the warnings, in plain words."""

from __future__ import annotations

from ..analysis.outcome import Outcome
from ..records.divisions import Flag
from ..records.settings import IN_WORDS
from ..records.words import counted

LOOKS = {"brightness": ("dimmer", "brighter"), "texture": ("smoother", "more textured")}
PLAIN_LOOK = 1.0  # log odds for each standard deviation
FLAGS = {
    Flag.NO_MASK: "a daughter has no mask",
    Flag.SHARED_MASK: "both daughters lie in one mask",
    Flag.CUT_MOTHER: "the mother lies in two masks",
    Flag.MISSING_MOTHER: "the mother has no mask in the frame before",
    Flag.THREE_DAUGHTERS: "a division into three or more",
}


def settings_in_words(result: Outcome) -> list[tuple[str, str]]:
    """Return pairs of a topic and what was used."""
    settings, size, interval = result.settings, result.settings.pixel_size, result.settings.interval
    found = [(kind.capitalize(), str(path)) for kind, path in result.paths.items()]
    if not result.inputs.keys() & {"labels", "points", "model"}:
        found.append(("Masks", "Mitodix's own segmentation"))
    if "masks" in result.estimated:
        found.append(("Masks read as", result.estimated["masks"].capitalize()))
    return [
        *found,
        (
            "Frames",
            f"{len(result.cells_per_frame)} of {' by '.join(map(str, result.shape[::-1]))} pixels",
        ),
        ("Method", IN_WORDS[settings.method]),
        ("Threshold", f"A division is reported from a probability of {settings.threshold:.2f}"),
        ("Asymmetric", f"One daughter is at least {settings.asymmetry:g} times the other's size"),
        *([("Evidence", _evidence(result))] if "evidence" in result.estimated else []),
        ("Cell radius", f"{result.radius:.1f} pixels"),
        ("Pixel size", f"{size:g} micrometres" if size else "Unknown"),
        ("Frame interval", f"{interval:g} minutes" if interval else "Unknown"),
    ]


def _evidence(result: Outcome) -> str:
    """Say what the method found worth looking at."""
    used, taught = result.estimated["evidence"], result.estimated["taught"]
    said = "Position, size and shape." if used["outlines"] else "Position."
    if used["marker"]:
        return f"{said} The image too: its light stays with each cell, and checked the masks."
    if not used["image"]:
        return f"{said} There was no image."
    signs = [
        f"{who} are {words[weight > 0]}"
        for who, looks in taught.items()
        for look, words in LOOKS.items()
        if abs(weight := looks[look]) >= PLAIN_LOOK
    ]
    learnt = f"it showed that {', and '.join(signs)}" if signs else "it counted for little"
    return f"{said} The image is no conserved marker; {learnt}."


def warnings_of(result: Outcome) -> list[str]:
    """Return what the reader should know before trusting the figures."""
    cells, events, settings = result.cells_per_frame, result.events, result.settings
    empty = cells.count(0) if "model" not in result.inputs else 0
    repaired = sum(bool(set(event.flags) & set(FLAGS) - {Flag.THREE_DAUGHTERS}) for event in events)
    tripolar = sum(Flag.THREE_DAUGHTERS in event.flags for event in events)
    step, left_out = (result.estimated.get(name, 0) for name in ("z_step", "objects_left_out"))
    tiny = result.has_pixels and result.radius < 3
    warnings = {
        "The frame interval is unknown, so times and rates are per frame.": not settings.interval,
        "The z step is unknown, and was taken to be one pixel.": len(result.shape) == 3
        and not settings.spacing,
        f"The z step is unknown. The cells are roundest at {step:g} pixels, which was used.": step,
        f"{counted(left_out, 'object')} far too small or large did not count.": left_out,
        "A model sees only dividing cells, so there are no rates or tracks.": "model"
        in result.inputs,
        f"No cell was found in {counted(empty, 'frame')}.": empty,
        f"At {counted(repaired, 'division')} the masks were wrong, so sizes are rough.": repaired,
        f"{counted(tripolar, 'division')} may be into three or more.": tripolar,
        "The stage jumped, which was allowed for.": result.estimated.get("largest_stage_shift", 0)
        > result.radius,
        "The signal faded to under half, which was allowed for.": result.estimated.get(
            "last_frame_gain", 1
        )
        < 0.5,
        f"Cells are only {2 * result.radius:.0f} pixels across: expect more errors.": tiny,
    }
    return [text for text, applies in warnings.items() if applies]
