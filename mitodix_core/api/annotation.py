"""From a movie's files to the page on which its divisions are clicked."""

from __future__ import annotations

import re
import shlex
from pathlib import Path

from ..readers import open_movie
from ..readers.movie import ALL
from ..records.files import ANNOTATE
from ..records.movie import Progress, name_of
from ..system.atomic import staging
from .session import title_of


def annotate(
    images: str,
    folder: Path,
    *,
    channel: str | None = None,
    position: str | None = None,
    axes: str | None = None,
    allow_gaps: bool = False,
    progress: Progress = iter,
) -> Path:
    """Write the page and return its path. The movie is read as training reads it."""
    from ..report.annotating import annotation_page  # detection does without Pillow

    chosen = {"--channel": channel, "--position": position, "--axes": axes}
    options = [f"{flag}={value}" for flag, value in chosen.items() if value is not None]
    options += ["--allow-gaps"] * allow_gaps
    with open_movie(
        images, channel=channel or ALL, position=position, axes=axes, allow_gaps=allow_gaps
    ) as movie:
        name = " ".join(filter(None, [title_of(name_of(movie, images)), position]))
        # A browser would change other characters, and the command would name no file.
        stem = re.sub(r"[^\w-]+", "_", name).strip("_-") or "movie"
        file = f"{stem}-divisions.csv"
        command = ["mitodix", "train", str(Path(images).absolute()), *options]
        command += ["--divisions", file, "--out", f"{stem}.model"]
        words = {"name": name, "file": file, "command": shlex.join(command)}
        page = annotation_page(movie, words, progress)
    with staging(folder, replaces=False) as scratch:
        (scratch / ANNOTATE).write_bytes(page)
    return folder / ANNOTATE
