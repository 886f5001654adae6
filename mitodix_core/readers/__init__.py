"""Movies and tables, from files."""

from .files import open_labels, open_movie
from .points import read_points

__all__ = ["open_labels", "open_movie", "read_points"]
