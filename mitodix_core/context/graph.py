"""A movie as hypotheses, the edges that may join them, and what changes along each edge."""

from __future__ import annotations

from dataclasses import replace
from typing import Dict, NamedTuple

import numpy as np

from ..imaging.masks import radius_of
from ..records.arrays import Array, length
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
            margin=cells.margin / radius,
        )
        self.unit = (radii / radius)[cells.frame]  # cells may shrink as the movie goes on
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
            np.arange(len(self)), self.cells.frame + later, self.cells.centre, self.amount
        )

    def edges_between(self, early: Array, late: Array, frames: int, crowding: float = 1) -> Edges:
        """Search for edges over so many frames, among the hypotheses that two masks select."""
        return find_edges(self.places(frames)[early], self.places()[late], crowding)[0]

    def edges_with_rivals(self, between_masks: Edges) -> Edges:
        """Return all edges, given those of the masks, whose rows count no rivals."""
        is_mask, every = self.cells.kind == MASK, np.ones(len(self), bool)
        more = self.edges_between(every, every, 1, crowding=1.5)
        return Edges.joined(
            [
                (np.flatnonzero(is_mask)[own] for own in between_masks),
                (own[~is_mask[own].all(axis=1)] for own in more),
            ]
        )

    def displacement(self, edges: Array) -> Array:
        """Return the way from each edge's first hypothesis to the centre of its others."""
        size, centre = self.cells.size[edges[:, 1:].T, None], self.cells.centre[edges[:, 1:].T]
        return (centre * size).sum(axis=0) / size.sum(axis=0) - self.cells.centre[edges[:, 0]]

    def surprises(self, edges: Array) -> Changes:
        """Return how far each edge strays from the forecast, as a random walk would in a frame.

        `step` and `size` are as they come. In `own_step` and `own_size` the unit is the cell's own
        likely error, and `stretch` is the log of the volume by which that stretches them.
        """
        cells, one = self.cells, edges[:, 0]
        frames = cells.frame[edges[:, 1]] - cells.frame[one]
        step, stray, growth, unrest = (
            x[np.where(frames > 0, one, edges[:, 1])] for x in self.forecast
        )
        off = (self.displacement(edges) - step * np.sign(frames)[:, None]) / np.sqrt(abs(frames))[
            :, None
        ]
        away = length(off)
        found = {
            "step": away / self.unit[one],
            "own_step": away / stray,
            "stretch": self.ndim * np.log(stray),
        }
        if self.amounts:
            found["size"] = np.log(cells.size[edges[:, 1:].T].sum(axis=0) / cells.size[one])
            found["own_size"] = (found["size"] - growth * np.sign(frames)) / unrest
            found["stretch"] += np.log(unrest)
        return found

    def changes(self, edges: Array) -> Changes:
        """Compare each edge's first hypothesis with its others, taken together."""
        cells, one, others = self.cells, edges[:, 0], edges[:, 1:].T
        found = {
            "gap": abs(cells.frame[others[0]] - cells.frame[one]) - 1,
            **self.surprises(edges),
            "unit": self.ndim * np.log(self.unit[one]),
            "clipped": cells.clipped[edges.T].any(axis=0).astype(int),
            "lapses": abs(cells.bare[others] - cells.bare[one]).sum(axis=0),
            **{name: np.log(x[others].sum(axis=0) / x[one]) for name, x in self.amounts.items()},
        }
        shape = self.shape[others[0]]
        if len(others) == 2:
            between, size = np.subtract(*cells.centre[others]), cells.size[others]
            apart = np.maximum(length(between), 0.1)
            along = (between[:, :, None] * between[:, None]).astype(np.float32)
            found["apart"] = np.log(apart / self.unit[one])
            found["contact"] = np.log(apart / radius_of(size, self.ndim).sum(axis=0))
            found.update(
                (f"unequal_{n}", np.log(np.divide(*x[others]))) for n, x in self.amounts.items()
            )
            if self.evidence.marker:
                found["unequal_brightness"] = found["unequal_intensity"] - found["unequal_size"]
            axis = shape_of(along)
            found["mother_along"] = np.einsum("ni,ni->n", self.shape[one], axis)
            found["parts_along"] = np.einsum("kni,ni->n", self.shape[others], axis) / 2
            share = (size[0] / size.sum(axis=0))[:, None, None].astype(np.float32)
            first, second = cells.covariance[others]
            shape = (
                shape_of(share * first + (1 - share) * (second + share * along)) - self._mean_shape
            )
        found["shape_before"], found["shape"] = length(self.shape[one]), length(shape)
        found["shape_kept"] = np.einsum("ni,ni->n", self.shape[one], shape)
        return found


def shape_of(covariance: Array) -> Array:
    """Return each covariance without its size: S / trace(S) - I / d, flattened. A ball gives 0."""
    ndim = covariance.shape[-1]
    trace = np.einsum("nii->n", covariance)[:, None, None]
    shape = np.where(trace > 0, covariance / np.maximum(trace, 1e-12) - np.eye(ndim) / ndim, 0)
    return shape.reshape(len(shape), ndim**2).astype(np.float32)
