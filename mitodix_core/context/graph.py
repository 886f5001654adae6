"""A movie as bodies and the links that may join them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..imaging.masks import radius_of
from ..records.arrays import Array, length
from .bodies import Bodies, Claims
from .links import find_links

LONGEST_GAP = 3  # frames in which a cell may have no body


@dataclass(frozen=True)
class Graph:
    """Lengths are in radii, and drift and bleaching are taken out. Links are rows of bodies."""

    bodies: Bodies
    claims: Claims
    moves: Array  # (earlier, later)
    forks: Array  # (earlier, later, later): a division, or masks that split
    joins: Array  # (later, earlier, earlier): masks that merge
    cell_density: float

    def changes(self, links: Array) -> dict[str, Array]:
        """Compare each link's first body with its other bodies, taken together."""
        bodies, one, others = self.bodies, links[:, 0], links[:, 1:].T
        size, mass, centres = bodies.size[others], bodies.mass[others], bodies.centre[others]
        centre = (centres * size[:, :, None]).sum(axis=0) / size.sum(axis=0)[:, None]
        frames = abs(bodies.frame[others[0]] - bodies.frame[one])
        found = {
            "gap": frames - 1,
            "shift": length(centre - bodies.centre[one]) / np.sqrt(frames),
            "mass": np.log(mass.sum(axis=0) / bodies.mass[one]),
            "size": np.log(size.sum(axis=0) / bodies.size[one]),
            "clipped": bodies.clipped[links.T].any(axis=0).astype(int),
            "lapses": abs(bodies.bare[others] - bodies.bare[one]).sum(axis=0),
        }
        if len(others) == 2:
            apart = np.maximum(length(centres[0] - centres[1]), 0.1)
            found["apart"] = np.log(apart)
            found["contact"] = np.log(apart / radius_of(size, centre.shape[1]).sum(axis=0))
            found["unequal_mass"] = np.log(mass[0] / mass[1])
            found["unequal_size"] = np.log(size[0] / size[1])
            found["unequal_level"] = found["unequal_mass"] - found["unequal_size"]
        return found

    def bridged(self, ends: Array, starts: Array) -> Graph:
        """Add links over gaps, from bodies that may end a track to those that may start one."""
        bodies, moves, forks = self.bodies, [self.moves], [self.forks]
        ends, starts = np.flatnonzero(ends & ~self.followed()), np.flatnonzero(starts)
        # All frames in one search: time is one more axis, too long for a link to cross.
        sources, targets = bodies[ends], bodies[starts]
        targets = replace(targets, centre=np.column_stack([targets.centre, 100.0 * targets.frame]))
        for gap in range(1, LONGEST_GAP + 1):
            later = np.column_stack([sources.centre, 100.0 * (sources.frame + gap + 1)])
            for found, links in zip(
                (moves, forks), find_links(replace(sources, centre=later), targets, 1)
            ):
                found.append(np.column_stack([ends[links[:, 0]], starts[links[:, 1:]]]))
        return replace(self, moves=np.concatenate(moves), forks=np.concatenate(forks))

    def followed(self) -> Array:
        """Say which bodies have the same light in the same place a frame later: no gap is there."""
        followed = np.zeros(len(self.bodies), bool)
        for links in (self.moves, self.forks):
            found = self.changes(links)
            even = abs(found.get("unequal_mass", np.zeros(1))) < 0.3
            followed[links[(found["shift"] < 0.6) & (abs(found["mass"]) < 0.15) & even, 0]] = True
        return followed
