"""Models that start from counts: the co-occurrence counter, and the bases of GloVe and the SVD models."""

from wordlab.counting.cooccurrences import Cooccurrences
from wordlab.counting.model import CountModel, SVDModel
from wordlab.counting.objective import CountObjective, Pairs
from wordlab.counting.options import CountOptions

__all__ = ["Cooccurrences", "CountModel", "CountObjective", "CountOptions", "Pairs", "SVDModel"]
