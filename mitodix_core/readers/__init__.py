"""Movies and tables, from files."""

from .files import open_labels, open_movie
from .movie import Movie
from .points import read_points

__all__ = ["Movie", "open_labels", "open_movie", "read_points"]
