"""Movies and tables, from files."""

from .files import open_labels, open_movie
from .listing import Listed, list_movies
from .points import read_points

__all__ = ["Listed", "list_movies", "open_labels", "open_movie", "read_points"]
