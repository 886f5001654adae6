"""
PairDaughters
=============

**PairDaughters** finds pairs of objects that may be the daughters of one in the frame before.

It is the second of three modules that find cell divisions. Put it after
**DetectMitosisCandidates** and before **SelectMitoticEvents**, on the same objects.

Each pair starts from a candidate, and is scored from this frame and the one before. The likely
ones are the *provisional daughters*, which later modules can use in the same cycle.
**SelectMitoticEvents** weighs all pairs again with the whole movie, and rewrites nothing here.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          YES          NO
============ ============ ===============

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Object measurements:**

- *Mitosis_PairScore:* that of the object's best pair, from 0 to 1, or 0 if it is in none.
- *Mitosis_ProvisionalDaughter:* 1 if that score is above the least that you set, else 0.
- *Mitosis_ProvisionalMother:* her likeliest mother's object number, in the frame before, or 0.
- *Mitosis_ProvisionalSister:* her likeliest sister's object number, or 0.
"""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from _mitodix import display, shortlist
from cellprofiler_core.constants.measurement import COLTYPE_FLOAT, COLTYPE_INTEGER
from cellprofiler_core.setting.text import Float

LEAST_SCORE = 0.05


class PairDaughters(shortlist.Shortlist):
    module_name = "PairDaughters"
    variable_revision_number = 2

    prompts: ClassVar[dict[str, str]] = {"seed": "Random seed"}
    object_features: ClassVar[dict[str, str]] = {
        "PairScore": COLTYPE_FLOAT,
        "ProvisionalDaughter": COLTYPE_INTEGER,
        "ProvisionalMother": COLTYPE_INTEGER,
        "ProvisionalSister": COLTYPE_INTEGER,
    }
    chooses, default_name = "provisional daughters", "ProvisionalDaughters"

    _is_random = False

    def create_settings(self) -> None:
        super().create_settings()
        self.least_score = Float(
            "Least score of a provisional daughter",
            LEAST_SCORE,
            minval=0,
            maxval=1,
            doc="Lower it to miss fewer, and get more false ones. It does not change the divisions "
            "that **SelectMitoticEvents** finds.",
        )

    def settings(self) -> list[Any]:
        return [*super().settings(), self.least_score, self.wants_objects, self.output_name]

    def on_activated(self, workspace: Any) -> None:
        """The method is another module's setting, which `visible_settings` cannot reach."""
        methods = [one.options.get("method") for one in self.partners(workspace.pipeline)]
        self._is_random = any(one is not None and one.value == "published" for one in methods)

    def visible_settings(self) -> list[Any]:
        seed = [self.options["seed"]] * self._is_random
        return [self.objects_name, *seed, self.least_score, *self.output_settings()]

    def upgrade_settings(
        self, values: list[str], revision: int, name: str
    ) -> tuple[list[str], int]:
        added = [str(LEAST_SCORE), "No", self.default_name]
        return ([*values, *added], 2) if revision == 1 else (values, revision)

    def validate_module(self, pipeline: Any) -> None:
        super().validate_module(pipeline)
        self.least_score.test_valid(pipeline)

    def run_cycle(self, workspace: Any) -> None:
        movie = self.current_movie(workspace)
        daughter, sister, mother, score = movie.session.pairs()
        likely = score > self.least_score.value
        own = {
            "PairScore": score,
            "ProvisionalDaughter": likely.astype(int),
            "ProvisionalMother": mother.label * likely,
            "ProvisionalSister": sister.label * likely,
        }
        values = {name: movie.by_object(daughter.label, one, 0) for name, one in own.items()}
        self.report(workspace, values, values["ProvisionalDaughter"] > 0)
        if self.show_window:
            self.partners(workspace.pipeline)[0].keep_frame(workspace)
            places = [cells.position[likely] for cells in (mother, daughter, sister)]
            workspace.display_data.triplets = np.stack(places, axis=1)

    def display(self, workspace: Any, figure: Any) -> None:
        triplets = workspace.display_data.triplets
        title = f"Provisional daughters (o): {len(triplets)}, and their mothers' last places (+)"
        display.draw_triplets(display.frame_axes(workspace, figure, title), triplets)
