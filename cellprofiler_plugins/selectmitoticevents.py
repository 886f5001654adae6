"""
SelectMitoticEvents
===================

**SelectMitoticEvents** decides which mother gave which two daughters, and tracks every object.

It is the last of three modules that find cell divisions. Put it after **DetectMitosisCandidates**
and **PairDaughters**, on the same objects, and before the export modules.

It decides in the last cycle of each movie. **ExportToSpreadsheet** and **ExportToDatabase** get the
final values. Modules that work in every cycle, such as **FilterObjects**, cannot, and a pipeline
in which one asks for them does not start. For those, save the label images of mothers and
daughters (*Also save: roles*), and load them in a second pipeline. In Test mode the window shows a
provisional result from the last few frames, and nothing is saved.

To apply a review, move the file that the report saved into the movie's result folder, and run the
pipeline again. The measurements then follow the review.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          YES          NO
============ ============ ===============

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Object measurements** of divisions (0 where they do not apply):

- *Mitosis_Role:* 1 for a mother in her last frame, 2 for a daughter in her first.
- *Mitosis_Event:* the division's number in its movie, as in events.csv.
- *Mitosis_Probability:* the division's probability.
- *Mitosis_MotherImageNumber, Mitosis_MotherObjectNumber:* a daughter's mother.
- *Mitosis_SisterObjectNumber:* a daughter's sister; her own number if both lie in one object.

Of tracks, which begin anew in each daughter:

- *Mitosis_Track, Mitosis_ParentTrack:* her track and her mother's (or 0), as in tracks.csv.
- *Mitosis_FounderTrack, Mitosis_Generation:* her first known ancestor's, and the divisions since.
- *Mitosis_PreviousImageNumber, Mitosis_PreviousObjectNumber:* the same cell when last seen, or a
  newborn's mother.
- *Mitosis_Lifetime, Mitosis_FinalAge:* frames since her track began, from 1; and that in its last
  frame alone.
- *Mitosis_TrajectoryX, Y* (and *Z*), *Mitosis_DistanceTraveled:* her last step, and its length.
- *Mitosis_IntegratedDistance, Mitosis_Displacement, Mitosis_Linearity:* the length of her path, the
  straight way from its start, and the second over the first.

Of mitoses:

- *Mitosis_Mitotic, Mitosis_Dead:* 1 or 0, or NaN if the movie cannot show it.
- *Mitosis_Number:* the mitosis that she is in, as in mitoses.csv, or 0.
- *Mitosis_Fate:* in her last frame in mitosis, 1 divided, 2 multipolar, 3 slipped, 4 died or
  5 unresolved. Elsewhere 0.
- *Mitosis_DurationFrames, Mitosis_DurationMinutes:* in that frame, if entry and exit were seen.

**Image measurements**, each followed by the objects' name:

- *Mitosis_DivisionCount:* divisions whose daughters first appear in this frame.
- *Mitosis_DivisionRate:* that count over the number of cells in the frame before.
- *Mitosis_MitoticCount, Mitosis_MitoticIndex:* the cells in mitosis, and their share of all.
- *Mitosis_DeathCount:* cells that die in this frame.
- *Mitosis_Reviewed:* 1 if the movie's measurements follow a review.

**Relationships:** *Parent*, from each mother to each daughter, and *Track*, from each object's
previous one.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, ClassVar, Sequence

import numpy as np
from _mitodix import display, features, groups, stage, too_early
from _mitodix.movie import Movie
from cellprofiler_core.constants.measurement import MCA_AVAILABLE_POST_GROUP, R_PARENT
from cellprofiler_core.preferences import DEFAULT_OUTPUT_FOLDER_NAME, get_headless
from cellprofiler_core.setting import Binary, ValidationError
from cellprofiler_core.setting.multichoice import MultiChoice
from cellprofiler_core.setting.text import Directory

from mitodix_core import InputError, Result, Settings
from mitodix_core.api import claim_outputs, take_up_review
from mitodix_core.records.files import EXPORTS


class SelectMitoticEvents(stage.Stage):
    module_name = "SelectMitoticEvents"
    variable_revision_number = 1

    prompts: ClassVar[dict[str, str]] = {
        "threshold": "Least probability of a division",
        "cycle_frames": "Cell-cycle length for a cap on divisions, in frames",
        "asymmetry": "Size ratio of asymmetric daughters",
        "pixel_size": "Pixel size, in micrometres",
        "interval": "Frame interval, in minutes",
    }
    object_features = features.OF_OBJECTS
    image_features = features.OF_IMAGES
    settled_late = True

    def create_settings(self) -> None:
        super().create_settings()
        self.directory = Directory(
            "Result location",
            f"{DEFAULT_OUTPUT_FOLDER_NAME}|",
            doc="Each movie gets a folder here, named by its metadata in the **Groups** module, or "
            "“movie” if there are no groups. It holds events.csv and the rest of Mitodix's result.",
        )
        self.wants_report = Binary(
            "Save the report?",
            True,
            doc="report.html shows a filmstrip of each division, and lets you correct the result.",
        )
        offered = {name: export.about for name, export in EXPORTS.items() if not export.needs}
        self.exports = MultiChoice(
            "Also save",
            list(offered),
            "",
            doc="\n".join(f"- *{name}:* {about}" for name, about in offered.items()),
        )

    def settings(self) -> list[Any]:
        return [*super().settings(), self.directory, self.wants_report, self.exports]

    def columns(self, pipeline: Any) -> list[tuple[str, str, str]]:
        lacking = None if pipeline.volumetric() else f"{stage.CATEGORY}_TrajectoryZ"
        return [column for column in super().columns(pipeline) if column[1] != lacking]

    def validate_module(self, pipeline: Any) -> None:
        super().validate_module(pipeline)
        too_early.check_readers(pipeline, self)
        for module in pipeline.modules():
            above = module.module_name == self.module_name and module.module_num < self.module_num
            if above and module.directory.get_absolute_path() == self.directory.get_absolute_path():
                raise ValidationError(
                    f"Each {self.module_name} needs its own folder", self.directory
                )

    def prepare_run(self, workspace: Any) -> bool:
        super().prepare_run(workspace)
        folders = [
            self._folder(workspace, n[0]) for _, n in workspace.pipeline.get_groupings(workspace)[1]
        ]
        workspace.set_module(self)
        if len({str(folder).casefold() for folder in folders}) < len(folders):
            raise InputError("two movies' names differ only in case, so they could share a folder")
        return True

    def prepare_to_create_batch(self, workspace: Any, fn_alter_path: Callable[..., str]) -> bool:
        self.directory.alter_for_create_batch_files(fn_alter_path)
        return True

    def prepare_group(self, workspace: Any, grouping: Any, image_numbers: Sequence[int]) -> None:
        movie = self.partners(workspace.pipeline)[0].movie
        if movie and not workspace.pipeline.test_mode:
            folder = self._folder(workspace, image_numbers[0])
            claim_outputs(folder, (), self.wants_report.value, self.exports.selections, False)

    def run_cycle(self, workspace: Any) -> None:
        movie, number = self.current_movie(workspace), workspace.measurements.image_set_number
        testing, result = workspace.pipeline.test_mode, None
        if testing:
            result = movie.session.result()
            result = result.with_threshold(Settings(**self.chosen()).threshold)
            frames = features.Features(result, movie).by_frame()
            self.record(workspace, [number], {name: own[-1:] for name, own in frames.items()})
        elif number == movie.numbers[-1]:
            # Not in post_group: after an error there, CellProfiler exits with status 0.
            result = self._finish(workspace, movie)
        else:
            movie.session.anticipate()
        if self.show_window:
            self._keep_for_display(workspace, movie, result)

    def post_group(self, workspace: Any, grouping: Any) -> None:
        first = self.partners(workspace.pipeline)[0]
        movie, first.movie = first.movie, None
        if movie and not movie.finished:
            message = (
                f"{self.module_name} did not finish: the movie's last frame was skipped or failed"
            )
            if get_headless() and workspace.post_group_display_handler is None:  # no GUI's worker
                raise SystemExit(message)
            raise InputError(message)

    def get_object_relationships(self, pipeline: Any) -> list[tuple[str, ...]]:
        name = self.objects_name.value
        return [
            (kind, name, name, MCA_AVAILABLE_POST_GROUP) for kind in (R_PARENT, features.R_TRACK)
        ]

    def display(self, workspace: Any, figure: Any) -> None:
        shown = workspace.display_data
        display.draw_triplets(display.frame_axes(workspace, figure, shown.title), shown.triplets)

    def _folder(self, workspace: Any, number: int) -> Path:
        root = self.directory.get_absolute_path(workspace.measurements, number)
        return root / groups.folder_of(workspace.measurements, number)

    def _finish(self, workspace: Any, movie: Movie) -> Result:
        result, name = movie.session.result(), self.objects_name.value
        folder = self._folder(workspace, movie.numbers[0])
        result.save(folder, report=self.wants_report.value, export=self.exports.selections)
        reviewed = take_up_review(result, folder, self.exports.selections)
        result = reviewed or result
        final = features.Features(result, movie, reviewed=reviewed is not None)
        self.record(workspace, movie.seen, final.by_frame())
        for kind, ends in final.relationships():
            workspace.measurements.add_relate_measurement(self.module_num, kind, name, name, *ends)
        movie.finished = True
        return result

    def _keep_for_display(self, workspace: Any, movie: Movie, result: Result | None) -> None:
        self.partners(workspace.pipeline)[0].keep_frame(workspace)
        shown, frames = workspace.display_data, len(movie.seen)
        events = result.events if result else []
        if movie.finished:
            shown.title = (
                f"Final. Divisions in the whole movie: {len(events)}, shown where they were"
            )
        elif result:
            events = [event for event in events if event.frame == frames - 1]
            shown.title = f"Provisional, from {frames} frames. Divisions in this one: {len(events)}"
        else:
            shown.title = (
                f"Frame {frames} of {len(movie.numbers)}: divisions are decided in the last"
            )
        shown.triplets = np.array([[cell.position for cell in event.cells] for event in events])
