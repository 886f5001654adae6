"""One PNG file."""

from __future__ import annotations

from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image

from ..records.arrays import Array
from ..records.errors import InputError
from .source import Index, Source, reading


class Png(Source):
    """Grey, colour or indexed."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        with reading(path), Image.open(path) as header:
            if getattr(header, "n_frames", 1) > 1:
                raise InputError(
                    f"{path} is an animation: save it as a TIFF, or a PNG for each frame"
                )
            self._indexed, colours = header.mode == "P", len(header.getbands())
            self.shape = (header.height, header.width, colours)[: 2 + (colours > 2)]
        self.axes = "YXS"[: len(self.shape)]

    def read(self, index: Index) -> Array:
        """Pillow keeps a palette's indices, which are the data, but cuts colours to 8 bits."""
        with reading(self.name):
            if self._indexed:
                with Image.open(self.name) as image:
                    return np.asarray(image.convert("L") if _is_packed_grey(image) else image)[
                        index
                    ]
            pixels = imagecodecs.png_decode(Path(self.name).read_bytes())
            return (pixels[..., 0] if pixels.ndim > len(self.shape) else pixels)[index]


def _is_packed_grey(image: Image.Image) -> bool:
    """Optimisers put grey levels into a palette. ImageJ's inverted ramp is a mere colour table."""
    palette = np.reshape(image.getpalette() or (), (-1, 3))
    return not np.ptp(palette, axis=1).any() and palette[:, 0].tolist() != [*range(255, -1, -1)]
