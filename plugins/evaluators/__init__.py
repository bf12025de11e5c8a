"""The built-in evaluators."""

from wordlab.plugins.evaluators.analogy import Analogy
from wordlab.plugins.evaluators.similarity import Similarity

__all__ = ["Analogy", "Similarity"]
