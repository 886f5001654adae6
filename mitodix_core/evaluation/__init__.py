"""Scoring divisions against the truth."""

from .curves import Curve
from .matching import Score, evaluate

__all__ = ["Curve", "Score", "evaluate"]
