"""One movie, from files to a result folder: what `detect` and `batch` both run."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Sequence

from ..exports import check_exports
from ..readers import open_labels, open_movie, read_points
from ..readers.movie import ALL, LABELS
from ..records.errors import ExportError, InputError
from ..records.movie import Progress
from ..records.settings import Settings
from ..store.folder import claim_outputs, save
from ..system.parallel import cores, with_threads
from .detection import detect
from .result import Result

KEPT_BYTES = 2**27  # of frames, for each of two threads: a batch has a movie open on every core


@dataclass(frozen=True)
class Job:
    """The fields are the options of `mitodix detect`."""

    images: str | None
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
    columns: str | None = None
    skip_checks: bool = False
    report: bool = True
    export: Sequence[str] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    stamp: str | None = None  # recorded in run.json, for a batch to know its results again
    origin: str | None = None  # likewise, for it to know a movie whose name would change

    @property
    def given(self) -> dict[str, str]:
        """The path of each kind of input. The first is the one that stands for the movie."""
        kinds = "images", "labels", "points", "lineage", "model"
        return {kind: path for kind in kinds if (path := getattr(self, kind))}

    @property
    def inputs(self) -> list[Path]:
        """The files and folders that it reads."""
        return [Path(path) for path in self.given.values()]

    def run(self, threads: int | None = None, progress: Progress = iter) -> Result:
        """Check all that can be checked, then detect and save."""
        if len(self.given.keys() - {"images"}) > 1:
            raise InputError("give only one of labels, points, lineage and model")
        export = [*self.export, *["ctc"] * bool(self.lineage)]
        check_exports(export, self.given)
        with ExitStack() as files, with_threads(threads):
            reading: Any = {
                "position": self.position,
                "axes": self.axes,
                "allow_gaps": self.allow_gaps,
            }
            images = labels = None
            if self.images:
                channel = ALL if self.model and self.channel is None else self.channel
                images = files.enter_context(open_movie(self.images, channel=channel, **reading))
            if masks := self.labels or self.lineage:
                opened = (
                    open_labels(masks, images)
                    if images
                    else open_movie(masks, channel=LABELS, **reading)
                )
                labels = files.enter_context(opened)
            settings = Settings.of(images.scale if images else {}, self.settings)
            table: Any = {"frame_base": self.frame_base, "units": self.units, "settings": settings}
            points = (
                read_points(self.points, **table, columns=self.columns, images=images)
                if self.points
                else None
            )
            if self.stamp and (first := images or labels or points):
                first.description.update(stamp=self.stamp, origin=self.origin)
            segments = not (masks or self.points)
            claim_outputs(Path(self.out), self.inputs, self.report, export, segments)
            if images and (self.report or export):  # to decode them again would double their time
                images.keep_frames(KEPT_BYTES * min(threads or cores(), 2))
            result = detect(
                images,
                labels,
                points=points,
                model=self.model,
                lineage=self.lineage,
                channel=None if images else self.channel,
                name=self.name,
                skip_checks=self.skip_checks,
                threads=threads,
                progress=progress,
                **self.settings,
            )
            if missing := save(result, Path(self.out), self.report, export):
                raise ExportError(missing)
        return result
