"""The trainable detector: a Hough forest and a conditional random field. It needs numba."""

from ..system.extras import require

require("numba", "forest", "the forest")

from .annotations import Annotated  # noqa: E402
from .growing import Growth  # noqa: E402
from .model import Model  # noqa: E402
from .training import train  # noqa: E402

__all__ = ["Annotated", "Growth", "Model", "train"]
