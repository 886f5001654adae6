"""One movie, from files to a result folder: what `detect` and `batch` both run."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Sequence

from ..readers import open_labels, open_movie, read_points
from ..readers.movie import ALL
from ..records.errors import InputError
from ..records.movie import Progress
from ..records.settings import Settings
from ..store.folder import claim_outputs
from .detection import detect
from .result import Result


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
            if self.stamp:
                images.description["stamp"] = self.stamp
            settings = Settings.of(images.scale, self.settings)
            labels = files.enter_context(open_labels(self.labels, images)) if self.labels else None
            table: Any = {"frame_base": self.frame_base, "units": self.units, "settings": settings}
            points = read_points(self.points, **table) if self.points else None
            segments = not (self.labels or self.lineage or self.points)
            claim_outputs(Path(self.out), self.inputs, self.report, export, segments)
            result = detect(
                images,
                labels,
                points=points,
                model=self.model,
                lineage=self.lineage,
                name=self.name,
                skip_checks=self.skip_checks,
                threads=threads,
                progress=progress,
                **self.settings,
            )
            result.save(self.out, report=self.report, export=export)
        return result
