"""Memory that one frame frees is wanted again by the next."""

from __future__ import annotations

import numpy as np


def keep_freed_memory() -> None:
    """Stop glibc from handing back a frame's arrays, whose pages the next must then fault in.

    It keeps up to twice the largest block under 32 MB that was ever freed (see mallopt(3)).
    """
    np.empty(31 * 2**20, np.uint8)
