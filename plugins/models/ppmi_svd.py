"""SVD of shifted positive PMI (Levy, Goldberg and Dagan 2015, "Improving Distributional Similarity with Lessons
Learned from Word Embeddings").

    M[w, c] = max(0, log(P(c | w) / P_a(c)) - log shift),    P_a(c) in proportion to count(c) ** context_smoothing
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wordlab import option
from wordlab.counting import SVDModel
from wordlab.counting.cells import margins, positive_part

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass
class PPMISVD(SVDModel):
    """SVD of how much more often than by chance two words meet."""

    context_smoothing: float = option(0.75, "power of the context counts; 1 is plain PMI", at_least=0, at_most=1)
    shift: float = option(1.0, "subtract its logarithm from PMI, as that many negatives would", above=0)

    def associations(self, counts: csr_array, threads: int) -> csr_array:
        words, contexts = margins(counts)
        smoothed = np.where(contexts > 0, contexts**self.context_smoothing, 0)
        chance = self.shift * smoothed / smoothed.sum()
        return positive_part(counts, lambda x, w, c: np.log(x / (words[w] * chance[c]), dtype=np.float32), threads)
