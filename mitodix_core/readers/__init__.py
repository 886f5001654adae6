"""Movies and tables, from files."""

from .movie import Movie, open_movie
from .points import read_points

__all__ = ["Movie", "open_movie", "read_points"]
