"""What the user's columns mean: conditions, doses and the control."""

from __future__ import annotations

import math
import re
from itertools import combinations
from typing import Any, Mapping, Sequence

from ..readers.tables import number
from ..records.errors import InputError

Labels = Mapping[str, str]  # one well's columns
MOST_PAIRED = 5  # columns, since every pair is worked out in advance
DOSE = re.compile(r"dos(e|is|age)|conc|konz|(\b|_)[pnuµμm]M\b", re.I)
INCIDENTAL = re.compile(
    r"((bio|tech)\w*[ _])?(rep|replicate|repeat|plate|well|row|col|column|site|notes?|comments?)"
    r"([ _]?(id|name|number))?",
    re.I,
)
CONTROLS = (
    r"dmso|vehicle|veh",
    r"neg(ative)?[ _-]?(control|ctrl|con)|untreated|mock",
    r"control|ctrl|ctl|si[ _-]?(ctrl|control)|scrambled?",
)
PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "m": 1e-3, "": 1.0}
QUANTITY = re.compile(r"([-+]?[\d.,]+(?:[eE][-+]?\d+)?)\s*(\D*)")


def _quantity(text: str) -> tuple[float, float, str]:
    """Return the number, its prefix's factor and the unit without it."""
    found = QUANTITY.fullmatch(text.strip())
    if not found:
        return math.nan, 1, ""
    if unit := re.fullmatch(r"([pnuµμm]?)(M|g/m?[lL])", found[2]):
        return number(found[1]), PREFIXES[unit[1]], unit[2].lower()
    return number(found[1]), 1, found[2]


def in_order(text: str) -> tuple[Any, ...]:
    """Return a key that sorts numbers by value, and before words.

    >>> sorted(["1 µM", "DMSO", "30 nM", "0", "100 nM"], key=in_order)
    ['0', '30 nM', '100 nM', '1 µM', 'DMSO']
    """
    value, factor, _ = _quantity(text)
    if math.isfinite(value):
        return 0, float(f"{value * factor:.9g}"), text
    parts = re.split(r"(\d+)", text.casefold())
    return 1, [int(part) if i % 2 else part for i, part in enumerate(parts)], text


def doses_of(texts: Sequence[str]) -> tuple[list[float], str]:
    """Return doses in the smallest of their units, and that unit. Unlike units give only NaN."""
    parsed = [_quantity(text) for text in texts]
    given = [(one[1], one[2], text) for one, text in zip(parsed, texts) if one[0] > 0]
    if len({kind for _, kind, _ in given}) != 1:
        return [math.nan] * len(texts), ""
    least, _, text = min(given)
    doses = [float(f"{value * factor / least:.9g}") for value, factor, _ in parsed]
    return doses, QUANTITY.findall(text)[0][1]


def dose_column(wells: Sequence[Labels], columns: Sequence[str]) -> str | None:
    """Return the first column that is named like a dose and holds at least two."""
    for name in filter(DOSE.search, columns):
        if len({d for d in doses_of([one.get(name, "") for one in wells])[0] if d >= 0}) > 1:
            return name
    return None


def groupings(wells: Sequence[Labels]) -> list[tuple[str, ...]]:
    """Return the ways to group wells. The first is the design: all that sets conditions apart."""
    names = list(dict.fromkeys(name for well in wells for name in well))
    kinds = {name: len({well.get(name, "") for well in wells}) for name in names}
    varied = [name for name in names if kinds[name] > 1]
    dose = dose_column(wells, varied)
    meant = [name for name in varied if not INCIDENTAL.fullmatch(name)]
    design = [name for name in meant if kinds[name] < len(wells) or name == dose] or meant[:1]
    if len({tuple(well.get(name) for name in design) for well in wells}) == 2:
        design = design[:1]  # any one of the columns tells two conditions apart
    shared = [name for name in varied if kinds[name] < len(wells)]
    paired = list(dict.fromkeys(design + shared))[:MOST_PAIRED]
    found = [design or names[:1], *([name] for name in varied), *combinations(paired, 2)]
    # The dose comes last, so that each drug's doses stand together.
    return list(dict.fromkeys(tuple(sorted(one, key=lambda n: n == dose)) for one in found))


def control_of(wells: Sequence[Labels], asked: str | None) -> dict[str, str]:
    """Return the columns that mark control wells: as asked, or by a usual name, or none."""
    names = list(dict.fromkeys(name for well in wells for name in well))
    cells = list(dict.fromkeys((name, well.get(name, "")) for name in names for well in wells))
    if asked:
        whole = [{name: text} for name, text in cells if _same(text, asked)]
        whole.sort(key=lambda one: not DOSE.search(next(iter(one))))
        spelt = {name.casefold(): name for name in names}
        pairs = (part.partition("=") for part in re.split(r",(?=[^,]*=)", asked))
        named = {spelt.get(k.strip().casefold(), k): v.strip() for k, _, v in pairs}
        for control in [*whole, named]:
            if control.keys() <= set(names) and any(is_control(one, control) for one in wells):
                return control
        known = ", ".join(names) or "none"
        raise InputError(f"no well is the control {asked!r}: give COLUMN=VALUE. Columns: {known}")
    for pattern in CONTROLS:
        for name, text in (one for one in cells if not re.search("solvent|vehicle", one[0], re.I)):
            # A column that says DMSO everywhere names the solvent too.
            if re.fullmatch(pattern, text, re.I) and any(w.get(name) != text for w in wells):
                return {name: text}
    dose = dose_column(wells, names)
    return next(({n: text} for n, text in cells if n == dose and _same(text, "0")), {})


def is_control(well: Labels, control: Labels) -> bool:
    """Say whether a well has all of the control's values."""
    return bool(control) and all(_same(well.get(name, ""), text) for name, text in control.items())


def _same(a: str, b: str) -> bool:
    (x, p, unit), (y, q, other) = _quantity(a), _quantity(b)
    equal = x == y == 0 or (unit == other and math.isclose(x * p, y * q))
    return equal or a.strip().casefold() == b.strip().casefold()


def matched(values: Sequence[str], controls: Mapping[int, Sequence[str]]) -> int | None:
    """Of several controls, as of two cell lines, return the one most like this condition."""
    alike = {i: sum(a == b for a, b in zip(values, other)) for i, other in controls.items()}
    best = [i for i, score in alike.items() if score == max(alike.values())]
    return best[0] if len(best) == 1 else None
