"""Nuclei that wander, grow, divide and die."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ..records.arrays import Array, length
from .scene import Scene

MITOSIS = 50.0  # minutes from prophase to anaphase
TELOPHASE = 80.0  # minutes for a daughter to swell into a round nucleus
ANAPHASE = 6.0  # time constant of the sisters' parting
WAVES = 12  # plane waves in a nucleus's texture


@dataclass
class Nucleus:
    """One track."""

    track: int
    parent: int  # 0 for the first frame's cells
    centre: Array
    axes: Array  # as columns; the first is the shortest, and the spindle's
    elongation: float
    size: float  # relative volume at birth
    marker: float  # relative amount at birth
    texture: Array  # a wave vector and a phase to a row
    born: float
    mitosis: float  # the time of anaphase
    travel: Array  # how far anaphase has still to carry it
    fate: str = "divide"  # or "arrest", "die", "fragment", "slip", "collapse"
    hold: float = 0.0  # minutes that it waits in metaphase, up to `mitosis`

    @property
    def entry(self) -> float:
        """The time at which its chromatin starts to condense."""
        return self.mitosis - self.hold - MITOSIS

    def _growth(self, time: float) -> float:
        if math.isinf(self.mitosis):
            return 1.5
        return 1 + min((time - self.born) / (self.mitosis - self.hold - self.born), 1)

    def condensation(self, time: float) -> float:
        """Return 0 in interphase and 1 for a metaphase or anaphase plate."""
        if self.fate == "fragment":
            return 1.0
        if self.fate == "slip" and time >= self.mitosis:
            return max(1 - (time - self.mitosis) / TELOPHASE, 0)
        entering = 1 - (self.mitosis - self.hold - time - 0.4 * MITOSIS) / (0.6 * MITOSIS)
        leaving = 1 - (time - self.born) / TELOPHASE if self.parent else 0
        return min(max(entering, leaving, 0), 1)

    def amount(self, time: float) -> float:
        """Return the total marker, which doubles over a cycle."""
        return self.marker * self._growth(time)

    def semi_axes(self, time: float, scene: Scene) -> Array:
        """Return the half-lengths along `axes`."""
        ndim = len(self.centre)
        radius = scene.radius * (self.size * self._growth(time) / 1.5) ** (1 / ndim)
        resting = self.elongation ** np.linspace(-0.5, 0.5, ndim)
        plate = np.append(0.42, np.full(ndim - 1, 0.95))
        if self.fate in ("die", "fragment"):
            plate = np.full(ndim, 0.7)
        elif scene.fading:
            plate = np.full(ndim, 0.85 if time - self.born < TELOPHASE else 1.0)
        return radius * (resting + (plate - resting) * self.condensation(time))


class Culture:
    """The nuclei of a scene at one time."""

    def __init__(self, scene: Scene, rng: np.random.Generator) -> None:
        self.scene, self.rng, self.time, self._tracks = scene, rng, 0.0, 0
        self._extent = (np.array(scene.shape) - 1) * scene.aspect
        self.nuclei = [self._treated(self._founder()) for _ in range(scene.cells)]
        for _ in range(40):
            self._jostle()

    def advance(self, minutes: float) -> None:
        """Let time pass, in steps of at most five minutes."""
        steps = math.ceil(minutes / 5)
        step = minutes / steps
        for _ in range(steps):
            self.time += step
            self.nuclei = [heir for nucleus in self.nuclei for heir in self._heirs(nucleus)]
            for nucleus in self.nuclei:
                self._wander(nucleus, step)
            self._jostle(step / 5)

    def _next_track(self) -> int:
        self._tracks += 1
        return self._tracks

    def _cycle(self) -> float:
        return self.scene.cycle * self.rng.lognormal(0, 0.12)

    def _texture(self) -> Array:
        waves = self.rng.normal(0, 4, (WAVES, len(self._extent)))
        return np.column_stack([waves, self.rng.uniform(0, 2 * np.pi, WAVES)])

    def _founder(self) -> Nucleus:
        scene, rng, ndim = self.scene, self.rng, len(self._extent)
        cycle, size = self._cycle(), rng.lognormal(0, 0.15)
        mitosis = cycle * rng.uniform(1e-3, 1)
        if scene.wave is not None and rng.random() < 0.9:
            mitosis = scene.wave + rng.normal(0, 5)
        chances = [scene.arrested, scene.dying, 1 - scene.arrested - scene.dying]
        return Nucleus(
            track=self._next_track(),
            parent=0,
            centre=rng.uniform(0, self._extent),
            axes=np.linalg.qr(rng.normal(size=(ndim, ndim)))[0],
            elongation=rng.uniform(1.05, 1.6),
            size=size,
            marker=size * rng.lognormal(0, 0.3),
            texture=self._texture(),
            born=mitosis - cycle if math.isfinite(cycle) else -math.inf,
            mitosis=mitosis,
            travel=np.zeros(ndim),
            fate=str(rng.choice(["arrest", "die", "divide"], p=chances)),
        )

    def _treated(self, nucleus: Nucleus) -> Nucleus:
        """Give a cell that would divide the drug's delay, and its fate."""
        scene, rng = self.scene, self.rng
        if nucleus.fate != "divide" or not (
            scene.delay or scene.slipping or scene.dying_in_mitosis
        ):
            return nucleus
        hold, chances = (
            scene.delay * rng.lognormal(0, 0.25),
            [scene.slipping, scene.dying_in_mitosis],
        )
        fate = str(
            rng.choice(["slip", "collapse", "divide"], p=[*chances, max(1 - sum(chances), 0)])
        )
        return replace(nucleus, fate=fate, hold=hold, mitosis=nucleus.mitosis + hold)

    def _heirs(self, mother: Nucleus) -> list[Nucleus]:
        scene, rng, ndim = self.scene, self.rng, len(self._extent)
        if mother.fate == "fragment":
            return [mother] if self.time - mother.born < 360 else []
        if self.time < mother.mitosis or mother.fate in ("arrest", "slip"):
            return [mother]
        dead = mother.fate in ("die", "collapse")
        if dead:
            shares, reach = 0.8 * rng.dirichlet(np.full(rng.integers(2, 6), 1.5)), 0.7
        elif rng.random() < scene.tripolar:
            shares, reach = np.full(3, 1 / 3), 1.4
        else:
            uneven = scene.asymmetric == 1 or rng.random() < scene.asymmetric
            share = (1 + uneven * scene.asymmetry) / 2 + rng.normal(0, 0.01)
            shares, reach = np.array([share, 1 - share]), rng.uniform(1.0, 1.5)
        heirs = []
        for share, angle in zip(shares, np.linspace(0, 2 * np.pi, len(shares), endpoint=False)):
            axes = mother.axes @ _rotation(ndim, 0, 1, angle)
            outward = axes[:, 0] * scene.radius * reach
            heir = replace(
                mother,
                track=self._next_track(),
                parent=0 if dead else mother.track,
                centre=mother.centre + 0.4 * outward,
                travel=0.6 * outward,
                axes=axes,
                size=2 * share * mother.size * rng.lognormal(0, 0.05) / (1.5 if dead else 1),
                marker=2 * share * mother.marker / (1.5 if dead else 1),
                texture=self._texture(),
                born=self.time,
                mitosis=math.inf if dead else self.time + self._cycle(),
                fate="fragment" if dead else "divide",
                hold=0.0,
            )
            heirs.append(self._treated(heir))
        return heirs

    def _wander(self, nucleus: Nucleus, minutes: float) -> None:
        scene, rng, ndim = self.scene, self.rng, len(self._extent)
        scale = math.sqrt(minutes / 30)
        carried = nucleus.travel * -math.expm1(-minutes / ANAPHASE)
        nucleus.travel = nucleus.travel - carried
        speed = scene.speed / (3 if nucleus.fate == "fragment" else 1)
        nucleus.centre = (
            nucleus.centre + carried + rng.normal(0, speed * scene.radius * scale, ndim)
        )
        i, j = rng.choice(ndim, 2, replace=False)
        nucleus.axes = nucleus.axes @ _rotation(ndim, i, j, rng.normal(0, 0.2 * scale))
        nucleus.texture[:, -1] += rng.normal(0, 0.3 * scale, WAVES)

    def _jostle(self, strength: float = 1.0) -> None:
        """Push overlapping nuclei apart, and keep all in view."""
        if not self.nuclei:
            return
        centres = np.array([nucleus.centre for nucleus in self.nuclei])
        reach = np.array([n.semi_axes(self.time, self.scene).mean() for n in self.nuclei]) * 1.15
        apart = centres[:, None] - centres
        distance = length(apart) + 1e-9
        overlap = np.maximum(reach[:, None] + reach - distance, 0)
        centres += 0.4 * strength * (apart * (overlap / distance)[..., None]).sum(axis=1)
        if self.scene.crypt:  # drawn to a ring, so that they touch
            outward = centres - self._extent / 2
            ring = 0.33 * self._extent.min() / length(outward)
            centres += 0.12 * strength * outward * (ring - 1)[:, None]
        margin = np.minimum(self.scene.radius * (1 + self.scene.jumps), self._extent / 2)
        for nucleus, centre in zip(self.nuclei, centres):
            # Room for the spindle, so that a wall does not squeeze daughters together.
            room = self.scene.radius if nucleus.mitosis - self.time < 3 * MITOSIS else 0
            wall = np.minimum(margin + room, self._extent / 2)
            inward = np.clip(centre, wall, self._extent - wall) - centre
            nucleus.centre = centre + inward * (0.1 if room and self.time else 1)


def _rotation(ndim: int, i: int, j: int, angle: float) -> Array:
    matrix = np.eye(ndim)
    matrix[[i, j], [i, j]] = math.cos(angle)
    matrix[i, j], matrix[j, i] = -math.sin(angle), math.sin(angle)
    return matrix
