"""Vectors with keys: look-ups, queries, and the file formats that other tools use."""

from wordlab.vectors.one_hot import OneHotVectors
from wordlab.vectors.queries import Vectors
from wordlab.vectors.subwords import Ngrams, SubwordVectors

__all__ = ["Ngrams", "OneHotVectors", "SubwordVectors", "Vectors"]
