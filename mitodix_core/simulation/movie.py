"""Filming a culture."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Collection, Iterator, NamedTuple

import numpy as np

from ..imaging.lineage import Lineage
from ..records.arrays import Array
from ..records.divisions import Division, Fate
from .culture import Culture, Nucleus
from .mask_errors import spoil
from .optics import draw, draw_membranes, expose
from .scene import Scene

FATES = {"divide": Fate.DIVIDED, "slip": Fate.SLIPPED, "collapse": Fate.DIED}


class TrueMitosis(NamedTuple):
    """As in mitoses.csv."""

    track: int
    entry: int | None
    exit: int | None
    fate: str


@dataclass(frozen=True)
class SimulatedMovie:
    """A movie and its truth. Arrays have time first."""

    scene: Scene
    images: Array
    labels: Array  # with the scene's mask errors, numbered at random in each frame
    tracks: Array  # the true masks, numbered by track
    lineage: Lineage
    mitoses: list[TrueMitosis]

    @property
    def divisions(self) -> list[Division]:
        """The true divisions into two."""
        return self.lineage.divisions()

    @property
    def points(self) -> Array:
        """The true centres, as rows of (frame, [z,] y, x)."""
        cells = (cell for track in self.lineage.tracks.values() for cell in track)
        return np.array(sorted((cell.frame, *cell.position) for cell in cells))


def simulate(scene: Scene) -> SimulatedMovie:
    """Make a movie. The same scene always gives the same movie."""
    life, camera, errors, drift = map(
        np.random.default_rng, np.random.SeedSequence(scene.seed).spawn(4)
    )
    culture, stage = Culture(scene, life), np.zeros(len(scene.shape))
    images, tracks = [], []
    nuclei: dict[int, Nucleus] = {}
    for t, gain in enumerate(np.geomspace(1, scene.bleaching, scene.frames)):
        if t % 4 == 3:  # out and back, so that the cells stay in view
            angle = drift.uniform(0, 2 * np.pi)
            jump = scene.jumps * scene.radius * np.array([np.sin(angle), np.cos(angle)])
            stage[-2:] = 0 if stage.any() else jump
        light, drawn = draw(culture, stage)
        if scene.crypt:
            light = np.array([draw_membranes(culture, stage), light])
        images.append(expose(light * gain, scene.noise, camera))
        tracks.append(drawn)
        nuclei.update((nucleus.track, nucleus) for nucleus in culture.nuclei)
        culture.advance(scene.interval)
    labels = [spoil(drawn, scene, errors) for drawn in tracks]
    lineage = Lineage.from_frames(tracks, {track: one.parent for track, one in nuclei.items()})
    mitoses = list(_mitoses(nuclei.values(), scene))
    return SimulatedMovie(
        scene, np.array(images), np.array(labels), np.array(tracks), lineage, mitoses
    )


def _mitoses(nuclei: Collection[Nucleus], scene: Scene) -> Iterator[TrueMitosis]:
    end, parents = (scene.frames - 1) * scene.interval, [one.parent for one in nuclei]
    for one in nuclei:
        if one.entry < end and one.fate not in ("die", "fragment"):
            entry = math.floor(one.entry / scene.interval) + 1 if one.entry >= 0 else None
            if one.mitosis > end or one.fate == "arrest":
                yield TrueMitosis(one.track, entry, None, Fate.UNRESOLVED)
            else:
                fate = Fate.MULTIPOLAR if parents.count(one.track) > 2 else FATES[one.fate]
                yield TrueMitosis(one.track, entry, math.ceil(one.mitosis / scene.interval), fate)
