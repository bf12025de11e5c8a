"""Vectors with keys: look-ups, queries, and the file formats that other tools use."""

from wordlab.vectors.queries import Vectors

__all__ = ["Vectors"]
