"""
PairDaughters
=============

**PairDaughters** finds pairs of nuclei that may be the daughters of a nucleus in the frame before.

It is the second of three modules that find cell divisions. Put it after
**DetectMitosisCandidates** and before **SelectMitoticEvents**, on the same objects. Its pairs are
provisional: which of them are divisions is decided when the whole movie has been seen.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          YES          NO
============ ============ ===============

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Object measurements:**

- *Mitosis_Candidate:* 1 if the nucleus may be a new daughter, else 0. At the end of the movie
  **SelectMitoticEvents** adds the daughters that only the later frames revealed.
"""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from _mitodix import display, stage
from cellprofiler_core.constants.measurement import COLTYPE_INTEGER


class PairDaughters(stage.Stage):
    module_name = "PairDaughters"
    variable_revision_number = 1

    prompts: ClassVar[dict[str, str]] = {"seed": "Random seed"}
    object_features: ClassVar[dict[str, str]] = {"Candidate": COLTYPE_INTEGER}
    settled_late = True

    def run(self, workspace: Any) -> None:
        movie, number = self.current_movie(workspace), workspace.measurements.image_set_number
        triplets, now = movie.pair(), movie.masks()
        candidate = np.zeros(movie.object_counts[number], int)
        candidate[now.label[triplets[:, 1:]] - 1] = 1
        self.record(workspace, number, {"Candidate": candidate})
        if self.show_window:
            display.keep_frame(workspace, self.partners(workspace.pipeline)[0].image_name.value)
            centres = [movie.masks(1).centre[triplets[:, :1]], now.centre[triplets[:, 1:]]]
            aspect = movie.detector.settings.aspect(now.centre.shape[1])
            workspace.display_data.triplets = np.concatenate(centres, axis=1) / aspect

    def display(self, workspace: Any, figure: Any) -> None:
        triplets = workspace.display_data.triplets
        title = f"Provisional pairs: {len(triplets)} (+ mother in the frame before, o daughters)"
        display.draw_triplets(display.frame_axes(workspace, figure, title), triplets)
