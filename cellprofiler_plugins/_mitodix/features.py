"""A result as CellProfiler's measurements."""

from __future__ import annotations

from typing import Iterator

import numpy as np
from cellprofiler_core.constants.measurement import COLTYPE_FLOAT, COLTYPE_INTEGER, R_PARENT

from mitodix_core import Result
from mitodix_core.api import histories
from mitodix_core.records.arrays import Array, best_by, length
from mitodix_core.records.divisions import Fate

from .movie import Movie

MOTHER, DAUGHTER = 1, 2
R_TRACK = "Track"
OF_OBJECTS = {
    "Role": COLTYPE_INTEGER,
    "Event": COLTYPE_INTEGER,
    "Probability": COLTYPE_FLOAT,
    "MotherImageNumber": COLTYPE_INTEGER,
    "MotherObjectNumber": COLTYPE_INTEGER,
    "SisterObjectNumber": COLTYPE_INTEGER,
    "Track": COLTYPE_INTEGER,
    "ParentTrack": COLTYPE_INTEGER,
    "FounderTrack": COLTYPE_INTEGER,
    "Generation": COLTYPE_INTEGER,
    "PreviousImageNumber": COLTYPE_INTEGER,
    "PreviousObjectNumber": COLTYPE_INTEGER,
    "Lifetime": COLTYPE_INTEGER,
    "FinalAge": COLTYPE_FLOAT,
    "TrajectoryX": COLTYPE_FLOAT,
    "TrajectoryY": COLTYPE_FLOAT,
    "TrajectoryZ": COLTYPE_FLOAT,
    "DistanceTraveled": COLTYPE_FLOAT,
    "IntegratedDistance": COLTYPE_FLOAT,
    "Displacement": COLTYPE_FLOAT,
    "Linearity": COLTYPE_FLOAT,
    "Mitotic": COLTYPE_FLOAT,  # since it may be NaN
    "Dead": COLTYPE_FLOAT,
    "Number": COLTYPE_INTEGER,
    "Fate": COLTYPE_INTEGER,
    "DurationFrames": COLTYPE_FLOAT,
    "DurationMinutes": COLTYPE_FLOAT,
}
OF_IMAGES = {
    "DivisionCount": COLTYPE_INTEGER,
    "DivisionRate": COLTYPE_FLOAT,
    "MitoticCount": COLTYPE_FLOAT,
    "MitoticIndex": COLTYPE_FLOAT,
    "DeathCount": COLTYPE_FLOAT,
    "Reviewed": COLTYPE_INTEGER,
}


class Features:
    """The final measurements of a movie. `values` has an entry for each object of each frame."""

    def __init__(self, result: Result, movie: Movie, *, reviewed: bool = False) -> None:
        self._result, self._images = result, np.array(movie.seen)
        counts = [movie.object_counts[number] for number in movie.seen]
        self._starts = np.cumsum([0, *counts])
        self._image = self._images.repeat(counts)
        self._object = np.arange(sum(counts)) - self._starts[:-1].repeat(counts) + 1
        self.values: dict[str, Array] = {
            name: np.zeros(sum(counts), int) if kind == COLTYPE_INTEGER else self._image * np.nan
            for name, kind in OF_OBJECTS.items()
        }
        self._add_events()
        self._add_tracks()
        self._add_fates()
        frames = result.columns("frames")
        self._of_images = {
            "DivisionCount": frames["divisions"],
            "DivisionRate": np.nan_to_num(frames["rate_per_frame"]),
            "MitoticCount": frames["mitotic_cells"],
            "MitoticIndex": frames["mitotic_index"],
            "DeathCount": frames["deaths"],
            "Reviewed": np.full(len(counts), int(reviewed)),
        }

    def by_frame(self) -> dict[str, list[Array]]:
        """Return each feature's values in each frame. An image's are one number."""
        return {
            **{name: np.split(own, self._starts[1:-1]) for name, own in self.values.items()},
            **{name: list(own[:, None]) for name, own in self._of_images.items()},
        }

    def relationships(self) -> Iterator[tuple[str, list[Array]]]:
        """Yield each kind, with the image and object numbers of its earlier and later ends."""
        for kind, earlier in ((R_PARENT, "Mother"), (R_TRACK, "Previous")):
            image, number = (self.values[f"{earlier}{one}Number"] for one in ("Image", "Object"))
            yield kind, [own[number > 0] for own in (image, number, self._image, self._object)]

    def _add_events(self) -> None:
        self.values["Probability"][:] = 0
        for number, event in enumerate(self._result.events, 1):
            mother, first, second = event.cells
            for cell, sister in ((mother, None), (first, second), (second, first)):
                own = {"Role": MOTHER, "Event": number, "Probability": event.probability}
                if sister:
                    own.update(
                        Role=DAUGHTER,
                        MotherImageNumber=self._images[mother.frame],
                        MotherObjectNumber=mother.label or 0,
                        SisterObjectNumber=sister.label or 0,
                    )
                for name, value in own.items():
                    if cell.label:
                        self.values[name][self._starts[cell.frame] + cell.label - 1] = value

    def _add_tracks(self) -> None:
        tracks, past = self._result.tracks, histories(self._result)
        cells, table = tracks.cells, self._result.columns("tracks")
        previous = tracks.previous.copy()
        while (unmasked := (previous >= 0) & (cells.label[previous] == 0)).any():
            previous[unmasked] = tracks.previous[previous[unmasked]]
        of_cells = {
            "Track": tracks.track,
            "ParentTrack": tracks.parent,
            "FounderTrack": past.founder,
            "Generation": past.generation,
            "PreviousImageNumber": self._images[cells.frame[previous]] * (previous >= 0),
            "PreviousObjectNumber": cells.label[previous] * (previous >= 0),
            "Lifetime": past.age,
            "FinalAge": np.where(past.is_last, past.age, np.nan),
            **{f"Trajectory{axis}": step for axis, step in zip("XYZ", past.step.T[::-1])},
            "DistanceTraveled": length(past.step),
            "IntegratedDistance": past.path,
            "Displacement": past.displacement,
            "Linearity": past.displacement / np.where(past.path > 0, past.path, np.nan),
            "Mitotic": table["mitotic"],
            "Dead": table["dead"],
            "Number": past.mitosis,
        }
        # An object that holds two cells stands for the larger.
        masked = np.flatnonzero(cells.label)
        objects = self._starts[cells.frame[masked]] + cells.label[masked] - 1
        best = best_by(objects, np.nan_to_num(cells.size[masked]), len(self._object))
        for name, own in of_cells.items():
            self.values[name][best >= 0] = own[masked[best[best >= 0]]]

    def _add_fates(self) -> None:
        """Only a mitosis's last object has them, so that counts and means take each once."""
        table, number = self._result.columns("mitoses"), self.values["Number"]
        last = best_by(number, self._image, len(table["fate"]) + 1)[1:]
        of_mitoses = {
            "Fate": np.array([Fate.ALL.index(fate) + 1 for fate in table["fate"]], int),
            "DurationFrames": table["duration_frames"],
            "DurationMinutes": table["duration_min"],
        }
        for name, own in of_mitoses.items():
            self.values[name][last[last >= 0]] = own[last >= 0]
