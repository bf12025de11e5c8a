"""Models that learn by predicting words, and their objectives. Any such model trains with any such objective."""

from wordlab.kernels.plan import CLoss, Layout, RowLists, Targets
from wordlab.kernels.step import Step
from wordlab.predictive.model import PredictiveModel, WordModel
from wordlab.predictive.objective import Cells, PredictiveObjective
from wordlab.predictive.paragraphs import ParagraphModel

__all__ = [
    "CLoss",
    "Cells",
    "Layout",
    "ParagraphModel",
    "PredictiveModel",
    "PredictiveObjective",
    "RowLists",
    "Step",
    "Targets",
    "WordModel",
]
