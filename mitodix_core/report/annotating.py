"""The page on which divisions are clicked for training: every plane, at full resolution."""

from __future__ import annotations

import math
import zlib
from base64 import b64encode
from typing import Any

import numpy as np

from ..imaging.display import stretch_of, to_bytes
from ..readers.movie import SourceMovie
from ..records.divisions import ROLES
from ..records.errors import InputError
from ..records.movie import Progress, name_of
from ..system.parallel import in_threads, thread_count
from .html import page_bytes
from .pictures import jpeg

ASSETS = "player.css", "plots.js", "player.js", "annotate.js"
MOST_PIXELS = 300e6  # even pure noise then stays under the 512 MB that a browser's text can hold
LONGEST_SIDE = 16_000  # browsers draw no larger picture


def annotation_page(movie: SourceMovie, words: dict[str, str], progress: Progress) -> bytes:
    """Return the page. `words` are its `name`, the `file` that it saves and the next `command`."""
    _check_size(movie)
    channels = movie.channel_count or 1

    def planes(t: int) -> list[list[str]]:
        frame = np.nan_to_num(movie[t], posinf=0, neginf=0).reshape(channels, -1, *movie.shape[-2:])
        # Few pixels are black: in phase contrast, the dark ones are the nuclei.
        stacks = (to_bytes(stack, stretch_of(stack, 1000)) for stack in frame)
        return [[b64encode(jpeg(plane, 85)).decode() for plane in stack] for stack in stacks]

    times = progress(range(len(movie)))
    data: dict[str, Any] = {
        **words,
        "movie": f"{zlib.crc32(movie[0].tobytes()):08x}-{len(movie)}",
        "shape": movie.shape,
        "channels": [name or str(n) for n, name in enumerate(movie.channel_names[:channels])],
        "roles": ROLES,
        "pictures": list(in_threads(planes, times, thread_count(None, movie.shape))),
    }
    return page_bytes("annotate.html", ASSETS, data)


def _check_size(movie: SourceMovie) -> None:
    name, channels = name_of(movie, "the movie"), movie.channel_count or 1
    pixels = len(movie) * channels * math.prod(movie.shape)
    if len(movie) < 2:
        raise InputError(f"{name} has one frame, and a division needs two")
    if pixels > MOST_PIXELS:
        raise InputError(
            f"{name} has {math.ceil(pixels / 1e6)} million pixels, and the page holds "
            f"{MOST_PIXELS / 1e6:g}: {'choose one `channel`, or ' * (channels > 1)}"
            "annotate a cropped or shorter copy"
        )
    if max(movie.shape) > LONGEST_SIDE:
        raise InputError(
            f"{name} has a side of over {LONGEST_SIDE} pixels: annotate a cropped copy"
        )
