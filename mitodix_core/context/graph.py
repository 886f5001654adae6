"""A movie as hypotheses, the edges that may join them, and what changes along each edge."""

from __future__ import annotations

from dataclasses import replace
from typing import Dict, NamedTuple

import numpy as np

from ..imaging.masks import radius_of
from ..records.arrays import Array, length
from ..system.parallel import in_blocks
from .edges import Edges, Places, find_edges
from .evidence import Evidence
from .hypotheses import Hypotheses
from .outlines import MASK, Conflicts

Changes = Dict[str, Array]


class Forecast(NamedTuple):
    """What each hypothesis is expected to do by the next frame."""

    step: Array  # (n, axis)
    stray: Array  # how far it may stray from that step, beside a typical cell
    growth: Array  # the change of its log size
    unrest: Array  # and how far it may stray from that


class Graph:
    """Lengths are in radii, and drift and bleaching are taken out.

    Where the light is a marker, it shares in the size and gives the shape.
    """

    def __init__(
        self,
        cells: Hypotheses,
        conflicts: Conflicts,
        evidence: Evidence,
        radii: Array,
        field: float,
    ) -> None:
        """`radii` has the typical radius of each frame, and `field` is its area or volume."""
        self.conflicts, self.evidence, self.ndim = conflicts, evidence, cells.centre.shape[1]
        radius, size, covariance = np.median(radii[cells.frame]), cells.size, cells.covariance
        if evidence.marker:
            size, covariance = (
                np.sqrt(size * cells.intensity / cells.brightness),
                cells.light_covariance,
            )
        self.cells = cells = replace(
            cells,
            centre=cells.centre / radius,
            size=size / radius**self.ndim,
            covariance=covariance / np.float32(radius**2),
            margin=cells.margin / float(radius),
        )
        self.unit = (radii / radius).astype(np.float32)[
            cells.frame
        ]  # cells may shrink as the movie goes on
        self.density = (
            np.bincount(cells.frame, cells.kind == MASK)[cells.frame].clip(1)
            / field
            * radius**self.ndim
        )
        self.amounts = {"size": cells.size} if evidence.outlines or evidence.marker else {}
        if evidence.marker:
            self.amounts["intensity"] = cells.intensity
        sizes = np.log(cells.size / self.unit**self.ndim)
        self.relative_size = (sizes - np.median(sizes)) * bool(self.amounts)  # as a log ratio
        self.radius = radius_of(cells.size, self.ndim)
        self.shape = shape_of(cells.covariance)
        self._mean_shape = self.shape.mean(axis=0)  # flat nuclei are all flat the same way
        self.shape -= self._mean_shape
        self.forecast = Forecast(
            0 * cells.centre, self.unit, np.zeros(len(cells)), np.ones(len(cells))
        )
        starts = np.searchsorted(cells.frame, range(len(radii) + 1)).tolist()
        self.frames = list(map(slice, starts, starts[1:]))

    @property
    def amount(self) -> Array:
        """What a division shares out: light if it can, or else size. It is NaN for points."""
        return [np.full(len(self), np.nan), *self.amounts.values()][-1]

    def __len__(self) -> int:
        return len(self.cells)

    def places(self, later: int = 0) -> Places:
        """Return where each hypothesis is, in its own frame or in a later one."""
        return Places(
            np.arange(len(self), dtype=np.int32),
            self.cells.frame + later,
            self.cells.centre,
            self.amount,
        )

    def edges_between(self, early: Array, late: Array, frames: int, crowding: float = 1) -> Edges:
        """Search for edges over so many frames, among the hypotheses that two masks select."""
        return find_edges(self.places(frames)[early], self.places()[late], crowding)[0]

    def edges_with_rivals(self, between_masks: Edges) -> Edges:
        """Return all edges, given those of the masks, whose rows count no rivals."""
        is_mask, frame = self.cells.kind == MASK, self.cells.frame
        if is_mask.all():
            return between_masks
        reached = np.union1d(frame[~is_mask], frame[~is_mask] + 1)
        early, late = np.isin(frame + 1, reached), np.isin(frame, reached)
        more = self.edges_between(early, late, 1, crowding=1.5)
        return Edges.joined(
            [
                (np.flatnonzero(is_mask).astype(np.int32)[own] for own in between_masks),
                (own[~is_mask[own].all(axis=1)] for own in more),
            ]
        )

    def displacement(self, edges: Array) -> Array:
        """Return the way from each edge's first hypothesis to the centre of its others."""
        first, middle, *other = (self.cells.centre.take(rows, 0) for rows in edges.T)
        if other:
            middle += (other[0] - middle) * self._share(edges[:, 2], edges[:, 1])[:, None]
        return middle - first

    def _share(self, one: Array, other: Array) -> Array:
        """Return the share of one part in the size of both."""
        return 1 / (1 + self.cells.size[other] / self.cells.size[one])

    def surprises(self, edges: Array, found: Changes) -> Changes:
        """Return how far each edge's `changes` stray from the forecast, as in a single frame.

        `step` is in radii. In `own_step` and `own_size` the unit is the cell's own likely error,
        and `stretch` is the log of the volume by which that stretches them.
        """
        way = -1 if (np.diff(self.cells.frame[edges[:1, :2]]) < 0).any() else 1  # merges look back
        step, stray, growth, unrest = (x.take(edges[:, int(way < 0)], 0) for x in self.forecast)
        away = length(self.displacement(edges) - way * step) / np.sqrt(found["gap"] + 1.0)
        surprises = {
            "step": away / self.unit[edges[:, 0]],
            "own_step": away / stray,
            "stretch": self.ndim * np.log(stray),
        }
        if self.amounts:
            surprises["own_size"] = (found["size"] - way * growth) / unrest
            surprises["stretch"] += np.log(unrest)
        return _single(surprises)

    def changes(self, edges: Array) -> Changes:
        """Compare each edge's first hypothesis with its others, taken together."""
        found = {
            name: np.empty(len(edges), x.dtype) for name, x in self._changes(edges[:0]).items()
        }

        def fill(rows: slice) -> None:
            for name, values in self._changes(edges[rows]).items():
                found[name][rows] = values

        in_blocks(fill, len(edges))
        return found

    def _changes(self, edges: Array) -> Changes:
        cells, (one, *others) = self.cells, np.ascontiguousarray(edges.T)
        found = {
            "unit": self.ndim * np.log(self.unit[one]),
            "lapses": sum(abs(cells.bare[rows] - cells.bare[one]) for rows in others),
            **{
                n: np.log(sum(x[rows] for rows in others) / x[one]) for n, x in self.amounts.items()
            },
        }
        if len(others) == 2:
            found.update(self._parts(others[0], others[1], self.unit[one]))
        if self.amounts:
            found.update(self._shapes(one, others))
        found = {
            **_single(found),
            "gap": (abs(cells.frame[others[0]] - cells.frame[one]) - 1).astype(np.int8),
            "clipped": cells.clipped[edges.T].any(axis=0).astype(np.int8),
        }
        return {**found, **self.surprises(edges, found)}

    def _parts(self, first: Array, second: Array, unit: Array) -> Changes:
        """Compare the two parts of splits or merges with each other."""
        centre = self.cells.centre
        apart = np.maximum(length(centre.take(first, 0) - centre.take(second, 0)), 0.1)
        found = {
            "apart": np.log(apart / unit),
            "contact": np.log(apart / (self.radius[first] + self.radius[second])),
            **{f"unequal_{n}": np.log(x[first] / x[second]) for n, x in self.amounts.items()},
        }
        if self.evidence.marker:
            found["unequal_brightness"] = found["unequal_intensity"] - found["unequal_size"]
        return found

    def _shapes(self, one: Array, others: list[Array]) -> Changes:
        """Compare shapes with each other and, for two parts, with the axis between them."""
        before, shape, *other = (self.shape.take(rows, 0) for rows in (one, *others))
        found = {}
        if other:
            between = np.subtract(*self.cells.centre.take(others, 0), dtype=np.float32)
            along = np.einsum("ni,nj->nij", between, between)
            axis, share = shape_of(along), self._share(*others)[:, None, None].astype(np.float32)
            found["mother_along"] = np.einsum("ni,ni->n", before, axis)
            found["parts_along"] = np.einsum("ni,ni->n", shape + other[0], axis) / 2
            first, second = self.cells.covariance.take(others, 0)
            both = share * first + (1 - share) * (second + share * along)
            shape = shape_of(both) - self._mean_shape
        found["shape_before"], found["shape"] = length(before), length(shape)
        found["shape_kept"] = np.einsum("ni,ni->n", before, shape)
        return found


def _single(changes: Changes) -> Changes:
    """Single precision halves the memory, and the time of each logarithm."""
    return {name: values.astype(np.float32, copy=False) for name, values in changes.items()}


def shape_of(covariance: Array) -> Array:
    """Return each covariance without its size: S / trace(S) - I / d, flattened. A ball gives 0."""
    ndim = covariance.shape[-1]
    trace = np.einsum("nii->n", covariance)
    shape = covariance.reshape(len(trace), ndim**2) / np.maximum(trace, 1e-12)[:, None]
    shape[:, :: ndim + 1] -= ((trace > 0) / ndim)[:, None]
    return shape
