"""Compares runs by their scores, and two models by their neighbours."""

from wordlab.comparison.neighbours import Change, changed_neighbours
from wordlab.comparison.runs import Comparison, Row, compare

__all__ = ["Change", "Comparison", "Row", "changed_neighbours", "compare"]
