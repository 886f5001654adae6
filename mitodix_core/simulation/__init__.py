"""Simulated movies of dividing nuclei, with their true lineage."""

from .movie import SimulatedMovie, simulate
from .scene import CRYPT, Scene

__all__ = ["CRYPT", "Scene", "SimulatedMovie", "simulate"]
