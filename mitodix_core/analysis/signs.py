"""The sign of mitosis in each cell: how far she has gone from her own resting look to a mother's.

Nothing is trained. This movie's mothers show which looks change, and by how much. Where few cells
divide, the prior is that of a chromatin marker: the same light in about half the area.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import Callable, Mapping, NamedTuple, Sequence

import numpy as np

from ..records.arrays import TINY, Array
from ..records.record import Record
from .linking import Tracks
from .order import Order

CONDENSED = 0.7  # prior: the log of the brightness in mitosis over that at rest
PRIOR_MOTHERS = 2  # what that prior counts for
HALFWAY = 0.4  # of a mother's change, from which a cell is more likely in mitosis than not
PLAIN = 4  # times a look's own noise by which mothers must change in it
SPECIAL = 0.15  # the greatest share of all cells that may have such a look
RISE, FALL = 0.25, 0.4  # a resting level follows by this share of the noise, and of a drop
UNSEEN = "Mothers look much like other cells here, so entry into mitosis cannot be seen."
ODD_LOOK = 4.0  # log odds from which a cell that is first seen is taken to be in mitosis


@dataclass(frozen=True)
class Signs:
    """Arrays have a row per cell."""

    sign: Array  # 0 at rest and 1 for a typical mother; NaN where she was not measured
    noise: float  # of the sign in a resting cell
    area: Array  # the log of the area that her light fills, or else her mask
    amount: Array  # the log of what mitosis conserves: a marker's light, or else NaN


def signs_of(result: Record, tracks: Tracks, order: Order) -> Signs | str:
    """Return the signs, or why this movie has none."""
    cells, mothers = tracks.cells, tracks.anchors[:, 0]
    if not any(result.cells_per_frame) or np.isnan(cells.size).all():
        return "Only the places of cells are known, and those do not show entry into mitosis."
    brightness = cells.brightness
    if np.isnan(brightness).all():  # results of 0.1.0
        brightness = cells.intensity / cells.size
    brightness = np.where(brightness > 0, brightness, np.nan)
    # Weighted by the light itself, so that a loose mask does not hide a thin plate.
    peak = np.log(brightness + np.nan_to_num(cells.texture) ** 2 / brightness)
    mothers = mothers[order.before[mothers] >= 0]
    marker = result.estimated.get("evidence", {}).get("marker", np.isfinite(peak).mean() > 0.8)
    light = np.log(np.where(cells.intensity > 0, cells.intensity, np.nan))
    area = light - peak if marker else np.log(cells.size)
    if marker:
        found = _combined({"brighter": peak, "denser": -area}, order, mothers, CONDENSED)
        if len(found) == 2:  # both: a merged mask changes the area alone, and focus the brightness
            return Signs(*_signs(list(found.values()), np.fmin, area, tracks, order), area, light)
    looks = {"smaller": -np.log(cells.size), "rounder": -np.log(cells.elongation)}
    for name, values in (("brightness", cells.brightness), ("texture", cells.texture)):
        looks.update({f"more {name}": values, f"less {name}": -values})
    found = _combined(looks, order, mothers, 0)
    if not found:
        if len(mothers) <= PRIOR_MOTHERS:
            return "Too few cells divide to show how mitosis looks, and no marker shows it."
        return UNSEEN
    sign, noise = _signs(list(found.values()), lambda a, b: (a + b) / 2, area, tracks, order)
    if (sign > HALFWAY).mean() > SPECIAL:
        return UNSEEN
    return Signs(sign, noise, area, np.full(len(cells), np.nan))


class _Look(NamedTuple):
    values: Array
    noise: float
    change: float  # of a typical mother


def _combined(
    looks: Mapping[str, Array], order: Order, mothers: Array, prior: float
) -> dict[str, _Look]:
    """Return the looks in which mothers plainly change."""
    found = {}
    for name, values in looks.items():
        steps = (values - values[order.before])[order.before >= 0]
        steps = abs(steps[np.isfinite(steps)])
        if len(steps):
            noise = float(max(1.5 * np.median(steps), 1e-3 * np.nanstd(values), TINY))
            start = _Look(values, noise, prior or PLAIN * noise)
            over = _over_rest(start, order.steps, np.zeros(len(values), bool))
            changes = over[mothers]
            change = float(np.median([*changes[np.isfinite(changes)], *[prior] * PRIOR_MOTHERS]))
            # Without a marker's prior, a look must be the mothers' own, and no drift of all cells.
            special = prior or (over > HALFWAY * change).mean() < SPECIAL
            if change > max(PLAIN * noise, prior / 4) and special:
                found[name] = _Look(values, noise, change)
    return found


def _over_rest(look: _Look, steps: Sequence[tuple[Array, Array]], in_mitosis: Array) -> Array:
    """Return each value over her resting level, which follows slow drift but waits out a mitosis.

    `in_mitosis` says which tracks start in it.
    """
    rest, over = look.values - in_mitosis * look.change, in_mitosis * look.change
    for rows, before in steps:
        values, level = look.values[rows], rest[before]
        level = np.where(np.isnan(level), values, level)
        over[rows] = above = values - level
        drift = np.where(above < 0, FALL * above, np.minimum(above, look.noise) * RISE)
        rest[rows] = np.where(above <= HALFWAY * look.change, level + drift, level)
    return over


def _signs(
    looks: Sequence[_Look],
    join: Callable[[Array, Array], Array],
    area: Array,
    tracks: Tracks,
    order: Order,
) -> tuple[Array, float]:
    """Return the sign and its noise."""

    def joined(steps: Sequence[tuple[Array, Array]], in_mitosis: Array) -> Array:
        return reduce(join, (_over_rest(look, steps, in_mitosis) / look.change for look in looks))

    nobody = np.zeros(len(area), bool)
    sign = joined(order.steps, nobody)
    # A cell with no past is judged by her size and shape, against those seen to enter mitosis.
    cells, odds = tracks.cells, np.zeros(len(area))
    if (sign > 0.7).sum() > 2 * PRIOR_MOTHERS:
        for values in (area, np.log(cells.elongation)):
            mitotic, resting = (
                _log_density(values, own) for own in (sign > 0.7, abs(sign) < HALFWAY)
            )
            odds += np.nan_to_num(mitotic - resting)
    first = (order.before < 0) & (tracks.parent == 0)
    soon = np.isin(order.last, tracks.anchors[:, 0]) & ~(sign[order.last] > HALFWAY)
    in_mitosis = first & np.where(soon, odds > 0, (odds > ODD_LOOK) & (cells.frame == 0))
    noise = min(look.noise / look.change for look in looks)
    # A young nucleus is dense already. If she slips, her way out shows more than her way in.
    sign = joined(order.steps, in_mitosis)
    backwards = joined([(before, rows) for rows, before in order.steps[::-1]], nobody)
    return np.fmax(sign, np.minimum(3 * sign, (sign + backwards) / 2)), noise


def _log_density(values: Array, own: Array) -> Array:
    """Of all values, under a Student's t that is fitted to some."""
    some = values[own & np.isfinite(values)]
    if not len(some):
        return np.zeros(len(values))
    centre = np.median(some)
    scale = 1.5 * np.median(abs(some - centre)) + 0.03
    return -np.log(scale) - 4 * np.log1p(((values - centre) / scale) ** 2 / 7)
