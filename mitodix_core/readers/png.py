"""One PNG file."""

from __future__ import annotations

from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image

from ..arrays import Array
from .source import Index, Source, reading


class Png(Source):
    """Grey, colour or indexed."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        with reading(path), Image.open(path) as header:
            self._indexed, colours = header.mode == "P", len(header.getbands())
            self.shape = (header.height, header.width, colours)[: 2 + (colours > 2)]
        self.axes = "YXS"[: len(self.shape)]

    def read(self, index: Index) -> Array:
        """Pillow keeps a palette's indices, which are the data, but cuts colours to 8 bits."""
        with reading(self.name):
            if self._indexed:
                with Image.open(self.name) as image:
                    return np.asarray(image)[index]
            pixels = imagecodecs.png_decode(Path(self.name).read_bytes())
            return (pixels[..., 0] if pixels.ndim > len(self.shape) else pixels)[index]
