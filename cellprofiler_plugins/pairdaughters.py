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

- *Mitosis_Candidate:* 1 if the nucleus may be a new daughter, else 0. Later frames can
  reveal a daughter that was no candidate.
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

    def run_cycle(self, workspace: Any) -> None:
        movie, number = self.current_movie(workspace), workspace.measurements.image_set_number
        *family, score = movie.session.pairs()
        daughter, sister, mother = (cells[score >= 0.05] for cells in family)
        candidate = np.zeros(movie.object_counts[number], int)
        candidate[daughter.label - 1] = 1
        self.record(workspace, number, {"Candidate": candidate})
        if self.show_window:
            self.partners(workspace.pipeline)[0].keep_frame(workspace)
            workspace.display_data.triplets = np.stack(
                [one.position for one in (mother, daughter, sister)], 1
            )

    def display(self, workspace: Any, figure: Any) -> None:
        triplets = workspace.display_data.triplets
        title = f"Provisional pairs: {len(triplets)} (+ mother in the frame before, o daughters)"
        display.draw_triplets(display.frame_axes(workspace, figure, title), triplets)
