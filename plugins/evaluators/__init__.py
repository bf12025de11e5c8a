"""The built-in evaluators."""

from wordlab.plugins.evaluators.analogy import Analogy
from wordlab.plugins.evaluators.classification import Classification
from wordlab.plugins.evaluators.fine_tuning import FineTuning
from wordlab.plugins.evaluators.similarity import Similarity
from wordlab.plugins.evaluators.wordnet import WordNet

__all__ = ["Analogy", "Classification", "FineTuning", "Similarity", "WordNet"]
