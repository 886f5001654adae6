"""The base of the first two modules, which can hand on their choice as objects."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from cellprofiler_core.constants.measurement import COLTYPE_INTEGER, FF_CHILDREN_COUNT, FF_PARENT
from cellprofiler_core.object import Objects
from cellprofiler_core.setting import Binary
from cellprofiler_core.setting.text import LabelName
from cellprofiler_core.utilities.core.module import identify

from mitodix_core.records.arrays import Array

from .stage import CATEGORY, Stage


class Shortlist(Stage):
    """A stage that chooses some objects in each cycle."""

    chooses: ClassVar[str]  # in words
    default_name: ClassVar[str]

    def create_settings(self) -> None:
        super().create_settings()
        self.wants_objects = Binary(
            f"Output the {self.chooses} as objects?",
            False,
            doc="Later modules can then measure, filter and outline them in the same cycle. They "
            "are numbered anew, and carry this module's measurements and their *Parent* number.",
        )
        self.output_name = LabelName(
            f"Name the {self.chooses}", self.default_name, doc="Enter a name for these objects."
        )

    def output_settings(self) -> list[Any]:
        """Return those that are visible."""
        return [self.wants_objects, *[self.output_name] * self.wants_objects.value]

    def columns(self, pipeline: Any) -> list[tuple[str, str, str]]:
        columns = super().columns(pipeline)
        if not self.wants_objects.value:
            return columns
        parent, name = self.objects_name.value, self.output_name.value
        return [
            *columns,
            *((name, *column[1:]) for column in columns if column[0] == parent),
            *identify.get_object_measurement_columns(name),
            (name, FF_PARENT % parent, COLTYPE_INTEGER),
            (parent, FF_CHILDREN_COUNT % name, COLTYPE_INTEGER),
        ]

    def report(self, workspace: Any, values: dict[str, Array], chosen: Array) -> None:
        """Record each object's features and, if they are wanted, add the chosen as objects."""
        measurements = workspace.measurements
        self.record(workspace, [measurements.image_set_number], {k: [v] for k, v in values.items()})
        if not self.wants_objects.value:
            return
        parent, name, count = self.objects_name.value, self.output_name.value, int(chosen.sum())
        given, objects = workspace.object_set.get_objects(parent), Objects()
        objects.segmented = np.append(0, np.cumsum(chosen) * chosen)[given.segmented]
        objects.parent_image = given.parent_image
        workspace.object_set.add_objects(objects, name)
        identify.add_object_count_measurements(measurements, name, count)
        identify.add_object_location_measurements(measurements, name, objects.segmented, count)
        measurements.add_measurement(name, FF_PARENT % parent, np.flatnonzero(chosen) + 1)
        measurements.add_measurement(parent, FF_CHILDREN_COUNT % name, chosen.astype(int))
        for feature, own in values.items():
            measurements.add_measurement(name, f"{CATEGORY}_{feature}", own[chosen])
