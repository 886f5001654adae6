"""
DetectMitosisCandidates
=======================

**DetectMitosisCandidates** finds the nuclei or cells that have changed since the frame before.

It is the first of three modules that find cell divisions in a time-lapse movie. Put it after the
module that identifies the nuclei or cells, and follow it with **PairDaughters** and
**SelectMitoticEvents**. The image is optional. The defaults are meant for every movie.

An object that plainly continues one of the frame before is no new daughter. The others are the
*candidates*, from which **PairDaughters** starts.

Each movie must be one group of the **Groups** module, with its frames in time order.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          YES          NO
============ ============ ===============

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Object measurements:**

- *Mitosis_Similarity:* likeness to the nearest object of the frame before, from 0 to 1. It is low
  in new daughters, and NaN in a movie's first frame and for objects far too small or large
  to be cells.
- *Mitosis_Candidate:* 1 if the similarity is at most 0.5 (under 0.9 with the published method).

**Image measurements:**

- *Mitosis_Frame*, followed by the objects' name: the frame's number in its movie, from 0, as in
  events.csv.

References
^^^^^^^^^^

Gilad T, Reyes J, Chen JY, Lahav G, Riklin Raviv T (2019). Fully unsupervised symmetry-based
mitosis detection in time-lapse cell microscopy. *Bioinformatics*.
"""

from __future__ import annotations

from typing import Any, ClassVar, Sequence

import numpy as np
from _mitodix import display, groups, shortlist, stage
from _mitodix.movie import Movie, camera_counts
from cellprofiler_core.constants.measurement import COLTYPE_FLOAT, COLTYPE_INTEGER, FF_COUNT
from cellprofiler_core.setting import Binary
from cellprofiler_core.setting.subscriber import ImageListSubscriber, ImageSubscriber


class DetectMitosisCandidates(shortlist.Shortlist):
    module_name = "DetectMitosisCandidates"
    variable_revision_number = 2

    prompts: ClassVar[dict[str, str]] = {"method": "Method"}
    object_features: ClassVar[dict[str, str]] = {
        "Similarity": COLTYPE_FLOAT,
        "Candidate": COLTYPE_INTEGER,
    }
    image_features: ClassVar[dict[str, str]] = {"Frame": COLTYPE_INTEGER}
    chooses, default_name = "candidates", "Candidates"

    _whole_run = 0

    def create_settings(self) -> None:
        super().create_settings()
        self.image_name = ImageSubscriber(
            stage.OWN_PROMPTS["channel"],
            "DNA",
            doc="Choose a grayscale image of the cells, with any marker or none. The raw one is "
            "best: rescaling each frame by itself hides that a mother's intensity passes on to "
            "her daughters.",
        )
        self.wants_image = Binary(
            "Use an image?",
            True,
            doc="Choose No to find divisions from the objects alone. There are then no "
            "intensities, and the report shows the objects.",
        )
        self.skip_checks = Binary(
            stage.OWN_PROMPTS["skip_checks"],
            False,
            doc="The run stops if the objects plainly belong to other images, such as those of "
            "the next frame. Choose Yes if they are right all the same.",
        )
        self.wants_traces = Binary(
            "Trace other images through each division?",
            False,
            doc="Choose Yes to follow a reporter through the mother and both daughters, in "
            "traces.csv and the report. It does not change what is detected.",
        )
        self.traced_names = ImageListSubscriber(
            stage.OWN_PROMPTS["channels"],
            doc="Each is measured in every object, and in a ring around it.",
        )

    def settings(self) -> list[Any]:
        return [
            self.image_name,
            *super().settings(),
            self.skip_checks,
            self.wants_image,
            self.wants_traces,
            self.traced_names,
            self.wants_objects,
            self.output_name,
        ]

    def visible_settings(self) -> list[Any]:
        return [
            *super().settings(),
            self.wants_image,
            *[self.image_name, self.skip_checks] * self.wants_image.value,
            self.wants_traces,
            *[self.traced_names] * self.wants_traces.value,
            *self.output_settings(),
        ]

    def keep_frame(self, workspace: Any) -> None:
        """Store the frame that a module's window draws on: the image, or else the objects."""
        if self.wants_image.value:
            pixels = workspace.image_set.get_image(self.image_name.value).pixel_data
        else:
            pixels = np.sign(workspace.object_set.get_objects(self.objects_name.value).segmented)
        workspace.display_data.frame = pixels.max(axis=0) if pixels.ndim == 3 else pixels

    def upgrade_settings(
        self, values: list[str], revision: int, name: str
    ) -> tuple[list[str], int]:
        added = ["No", "Yes", "No", "", "No", self.default_name]
        return ([*values, *added], 2) if revision == 1 else (values, revision)

    def prepare_run(self, workspace: Any) -> bool:
        self._whole_run = len(workspace.measurements.get_image_numbers())
        return super().prepare_run(workspace)

    def prepare_group(self, workspace: Any, grouping: Any, image_numbers: Sequence[int]) -> None:
        self.movie, pipeline = None, workspace.pipeline
        files = groups.files_of(workspace.measurements, self.image_name.value, image_numbers)
        groups.check_movie(
            workspace.measurements, image_numbers, files, self._whole_run, pipeline.volumetric()
        )
        self._name = groups.folder_of(workspace.measurements, image_numbers[0]).as_posix()
        self.movie = Movie(image_numbers, files, testing=pipeline.test_mode)

    def run_cycle(self, workspace: Any) -> None:
        number, pipeline = workspace.measurements.image_set_number, workspace.pipeline
        if self.movie is None or number not in self.movie.numbers:  # Test mode jumps about
            numbers = next(n for _, n in pipeline.get_groupings(workspace)[1] if number in n)
            workspace.set_module(self)
            self.prepare_group(workspace, None, numbers)
        assert self.movie is not None
        image = _grayscale(workspace, self.image_name.value) if self.wants_image.value else None
        traced = self.traced_names.value if self.wants_traces.value else []
        frame = {
            "image": None if image is None else camera_counts(image),
            "labels": workspace.object_set.get_objects(self.objects_name.value).segmented,
            "channels": {name: camera_counts(_grayscale(workspace, name)) for name in traced},
        }
        chosen = {k: v for module in self.partners(pipeline) for k, v in module.chosen().items()}
        spacing = _spacing(workspace, image) if pipeline.volumetric() else None
        chosen.update(spacing=spacing, name=self._name, skip_checks=self.skip_checks.value)
        self.movie.add(number, frame, self._count(workspace, frame["labels"]), chosen)
        cells, similarity, candidate = self.movie.session.candidates()
        values = {
            "Similarity": self.movie.by_object(cells.label, similarity, np.nan),
            "Candidate": self.movie.by_object(cells.label, candidate.astype(int), 0),
        }
        self.report(workspace, values, values["Candidate"] > 0)
        self.record(workspace, [number], {"Frame": [self.movie.numbers.index(number)]})
        if self.show_window:
            self.keep_frame(workspace)
            shown = workspace.display_data
            shown.centres, shown.similarity, shown.chosen = cells.position, similarity, candidate
            shown.first = len(self.movie.seen) == 1

    def _count(self, workspace: Any, labels: Any) -> int:
        """The last objects may be empty, and `Objects.count` is slow."""
        key, counted = ("Image", FF_COUNT % self.objects_name.value), 0
        if workspace.measurements.has_current_measurements(*key):
            counted = workspace.measurements[key]
        return int(max(counted, labels.max()))

    def display(self, workspace: Any, figure: Any) -> None:
        shown = workspace.display_data
        if shown.first:
            display.frame_axes(
                workspace, figure, "No earlier frame yet: step to the next image set"
            )
            return
        title = f"Similarity to the frame before. Candidates (ringed): {shown.chosen.sum()}"
        axes = display.frame_axes(workspace, figure, title)
        y, x = shown.centres[:, -2:].T
        dots = axes.scatter(x, y, c=shown.similarity, s=24, cmap="plasma_r", vmin=0, vmax=1)
        axes.scatter(x[shown.chosen], y[shown.chosen], s=120, c="none", edgecolors=display.DAUGHTER)
        axes.figure.colorbar(dots, ax=axes)


def _grayscale(workspace: Any, name: str) -> Any:
    return workspace.image_set.get_image(name, must_be_grayscale=True)


def _spacing(workspace: Any, image: Any) -> tuple[float, ...] | None:
    """CellProfiler's is in the order z, x, y. Its default of 1, 1, 1 counts as unknown."""
    if image is None and workspace.image_set.names:  # objects have none, but all files share one
        image = workspace.image_set.get_image(workspace.image_set.names[0])
    if image is None or not image.volumetric or set(image.spacing) == {1}:
        return None
    return tuple(image.spacing[axis] for axis in (0, 2, 1))
