"""One movie, from files to a result folder: what `detect` and `batch` both run."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Sequence

from .errors import InputError
from .pipeline import Progress, detect, settings_for
from .readers import open_labels, open_movie, read_points
from .readers.divisions import read_parents
from .readers.movie import ALL
from .result import Result
from .tracking.fusion import fuse
from .writers.folder import claim_outputs


@dataclass(frozen=True)
class Job:
    """The fields are the options of `mitodix detect`."""

    images: str
    out: str
    labels: str | None = None
    points: str | None = None
    model: str | None = None
    lineage: str | None = None
    name: str | None = None
    channel: str | None = None
    position: str | None = None
    axes: str | None = None
    allow_gaps: bool = False
    frame_base: int | None = None
    units: str | None = None
    skip_checks: bool = False
    report: bool = True
    export: Sequence[str] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    stamp: str | None = None  # recorded in run.json, for a batch to know its results again

    @property
    def inputs(self) -> list[Path]:
        """The files and folders that it reads."""
        given = self.images, self.labels, self.points, self.model, self.lineage
        return [Path(path) for path in given if path]

    def run(self, threads: int | None = None, progress: Progress = iter) -> Result:
        """Check all that can be checked, then detect and save."""
        if len(self.inputs) > 2:
            raise InputError("give only one of labels, points, lineage and model")
        export = [*self.export, *["ctc"] * bool(self.lineage)]
        with ExitStack() as files:
            images = open_movie(
                self.images,
                channel=ALL if self.model and self.channel is None else self.channel,
                position=self.position,
                axes=self.axes,
                allow_gaps=self.allow_gaps,
            )
            files.enter_context(images)
            masks, settings = self.labels or self.lineage, settings_for(images, **self.settings)
            parents = read_parents(Path(self.lineage)) if self.lineage else None
            labels = files.enter_context(open_labels(masks, images)) if masks else None
            table: Any = {"frame_base": self.frame_base, "units": self.units, "settings": settings}
            points = read_points(self.points, **table) if self.points else None
            segments = not (masks or self.points)
            claim_outputs(Path(self.out), self.inputs, self.report, export, segments)
            result = detect(
                images,
                labels,
                points=points,
                model=self.model,
                name=self.name,
                skip_checks=self.skip_checks,
                threads=threads,
                progress=progress,
                **self.settings,
            )
            result = result if parents is None else fuse(result, parents)
            if self.stamp:
                result = replace(result, inputs={**result.inputs, "stamp": self.stamp})
            result.save(self.out, report=self.report, export=export)
        return result
