"""One file's name, cut into the parts that may say where and when it was taken."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from typing import Sequence

TIME, SLICE, CHANNEL, SITE, WELL, CLOCK = "time", "slice", "channel", "site", "well", "clock"
# What a number counts, by the letters before it.
LETTERS = {
    word: role
    for role, words in {
        TIME: "t tp time timepoint frame sk",
        SLICE: "z slice zstep plane",
        CHANNEL: "c ch chan channel w wave",
        SITE: "s site p pos position point xy f fld field fov scene series stage m tile well",
    }.items()
    for word in words.split()
}
_STAINS = (
    "dapi|hoechst|[em]?[gyrcb]fp|mcherry|cherry|fitc|tritc|txred|texas ?red|cy[357]|h2b|sir-?dna"
    "|phase|phc|ph|bf|bright ?field|dic|trans|red|green|blue|orange|nir|(?-i:[RGBYP])"
)
_GUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_MASK = re.compile(
    r"[ _.-]?(?<![a-z])(?:cp_)?(?:masks?|labels?|seg|segm|segmentations?|segmented)(?![a-z])", re.I
)
_PREVIEW = re.compile(r"_thumb|_(cp_output|cp_outlines|outlines|cp_flows|flows|dp)\.\w+$", re.I)
_ENDING = re.compile(r"(\.ome)?\.\w+$", re.I)
# Micro-Manager 1 gives its numbers no letters.
_UNLETTERED = re.compile(r"img_(\d{9})_([^/]+)_(\d{3})$")
_PART = re.compile(
    r"(?=[\dA-Za-z])(?:"
    r"(?P<date>(?<!\d)20\d\d(?:[y_.-]?\d\d[m_.-]?\d\dd?[T _-]{0,2}\d\d"
    r"(?:[h.:-]?\d\d(?:m?[.:-]?\d\ds?|m)?|_\d\d_\d\d)|-\d\d-\d\d)(?!\d))"
    r"|(?P<elapsed>(?:\d+d)?\d+h\d+m(?:in)?(?:\d+s)?"
    r"|\d+(?:\.\d+)?[ ]?(?:msec|ms|sec|s|min|hrs?|h)(?![a-z\d]))"
    r"|(?P<number>\d+)"
    r"|(?<![a-z\d])(?:(?P<well>r\d\dc\d\d(?!\d)|well[ _-]?[a-p]\d\d?(?!\d)"
    r"|(?-i:[A-P])(?:[ ]-[ ])?\d+(?![a-z\d]))"
    r"|(?P<stain>w\d(?![stz]\d)[a-z][^_/]*(?=_[st]\d)|wv[ ].+?(?=[ -]+(?:z|time)[ ]?\d|\)|$)"
    rf"|(?:channel)?(?:{_STAINS})(?![a-z\d]))))",
    re.I,
)
_UNITS = {"d": 1440, "h": 60, "hr": 60, "hrs": 60, "m": 1, "min": 1, "s": 1 / 60, "sec": 1 / 60}


def is_preview(name: str) -> bool:
    """Say whether a file is a thumbnail, or a picture that a segmenter drew."""
    return bool(_PREVIEW.search(name))


def mask_words(name: str) -> int:
    """Count the words that mark masks. The images' own names may have some too."""
    return len(_MASK.findall(name))


def without_mask_words(name: str) -> str:
    """Return what a mask's name shares with its image's."""
    return _MASK.sub("", name)


def telling_words(name: str) -> str:
    """Return a name without the words that only say whether it is an image or its masks.

    >>> telling_words("Drug_images"), telling_words("drug-labels")
    ('drug', 'drug')
    """
    words = re.split(r"[\W_]+", without_mask_words(name).casefold())
    return " ".join(w for w in words if not re.fullmatch("|images?|imgs?|raw|movies", w))


def cut(name: str) -> tuple[tuple[str, ...], list[str]]:
    """Return a name's form, which is text and kinds of part by turns, and its parts.

    >>> cut("B03_t07.tif")
    (('', 'well', '_t', 'number', ''), ['B03', '07'])
    """
    name = _UNLETTERED.sub(r"img_t\1_z\3_wv \2", _GUID.sub("", _ENDING.sub("", name)))
    form, parts, end = [], [], 0
    for part in _PART.finditer(name):
        form += [name[end : part.start()].lower(), part.lastgroup or ""]
        parts.append(part[0])
        end = part.end()
    return (*form, name[end:].lower()), parts


def well_of(text: str) -> str | None:
    """Spell a well in one way.

    >>> [well_of(text) for text in ("B3", "r02c03", "B - 03", "WellB03", "B99")]
    ['B03', 'B03', 'B03', 'B03', None]
    """
    if found := re.fullmatch(r"r(\d+)c(\d+)", text.strip(), re.I):
        row, column = int(found[1]), int(found[2])
    elif found := re.fullmatch(r"(?:well[ _-]?)?([a-z])[ -]*(\d+)", text.strip(), re.I):
        row, column = ord(found[1].upper()) - 64, int(found[2])
    else:
        return None
    letters = "A" * (row > 26) + chr(65 + (row - 1) % 26)
    return f"{letters}{column:02}" if 0 < row <= 32 and 0 < column <= 48 else None


def elapsed_minutes(text: str) -> float:
    """Read a time such as 01d06h30m."""
    amounts = re.findall(r"([\d.]+) ?([a-z]+)", text.lower())
    return sum(float(amount) * _UNITS.get(unit, 1 / 60_000) for amount, unit in amounts)


def dated_minutes(texts: Sequence[str]) -> list[float] | None:
    """Read dates with their times, unless they are a date and a counter, as 20240314_0001 is."""
    digits = [re.sub(r"\D", "", text) for text in texts]
    counts = max(map(int, digits)) - min(map(int, digits)) == len(set(digits)) - 1
    if not counts or re.search(r"\d[h:]\d|-\d\d$", texts[0]):
        with suppress(ValueError):
            dates = (datetime.strptime(one.ljust(14, "0"), "%Y%m%d%H%M%S") for one in digits)
            return [(date - datetime(2000, 1, 1)).total_seconds() / 60 for date in dates]
    return None
