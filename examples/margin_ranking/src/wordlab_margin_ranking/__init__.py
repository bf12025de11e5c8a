"""The margin ranking loss (Collobert and Weston 2008, "A Unified Architecture for Natural Language Processing").

    loss = sum over k noise words n of max(0, margin - u[word] . h + u[n] . h)

The true word must outscore each noise word by the margin. A pair that already does so is left alone.

Departures: the score is a dot product, where theirs is a network's output. They draw one noise word uniformly,
which is negatives=1 noise_exponent=0.
"""

from dataclasses import dataclass

import numpy as np

from wordlab import option
from wordlab.predictive import CLoss, PredictiveObjective, Targets

from ._loss import ffi, lib


@dataclass
class MarginRanking(PredictiveObjective):
    """Rank the true word above a few noise words, by a margin."""

    margin: float = option(1.0, "by how much the true word must win", above=0)
    negatives: int = option(10, "noise words for each example", at_least=1)
    noise_exponent: float = option(0.6, "1 draws noise by frequency, 0 uniformly", at_least=0, at_most=2)

    def targets(self, counts: np.ndarray) -> Targets:
        return Targets(rows=len(counts), noise=counts**self.noise_exponent, negatives=self.negatives)

    def c_loss(self, targets: Targets) -> CLoss:
        return CLoss(ffi.addressof(lib, "tile_loss"), lib.WL_ABI_VERSION, np.array([self.margin], np.float32))
