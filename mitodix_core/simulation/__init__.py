"""Simulated movies of dividing nuclei, with their true lineage."""

from .movie import SimulatedMovie, simulate
from .scene import Scene

__all__ = ["Scene", "SimulatedMovie", "simulate"]
