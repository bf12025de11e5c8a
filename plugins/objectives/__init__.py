"""The built-in objectives."""

from wordlab.plugins.objectives.hierarchical_softmax import HierarchicalSoftmax
from wordlab.plugins.objectives.negative_sampling import NegativeSampling

__all__ = ["HierarchicalSoftmax", "NegativeSampling"]
