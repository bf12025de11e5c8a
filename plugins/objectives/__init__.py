"""The built-in objectives."""

from wordlab.plugins.objectives.hierarchical_softmax import HierarchicalSoftmax
from wordlab.plugins.objectives.least_squares import LeastSquares
from wordlab.plugins.objectives.negative_sampling import NegativeSampling
from wordlab.plugins.objectives.softmax import Softmax

__all__ = ["HierarchicalSoftmax", "LeastSquares", "NegativeSampling", "Softmax"]
