"""COALS (Rohde, Gonnerman and Plaut 2006, "An Improved Model of Semantic Similarity Based on Lexical Co-Occurrence").

    r[w, c] = (T X[w, c] - R[w] C[c]) / sqrt(R[w] (T - R[w]) C[c] (T - C[c])),    M = sqrt(max(0, r))

R, C and T are the row, column and total sums over the kept columns.

Departures: function words stay among the columns unless they are stop words, and the SVD takes in every row.
The paper's vectors are those of singular_exponent=0.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wordlab import option
from wordlab.counting import SVDModel
from wordlab.counting.cells import margins, positive_part
from wordlab.counting.options import with_default

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass
class COALS(SVDModel):
    """SVD of the square roots of the positive correlations between words and contexts."""

    window: int = with_default(SVDModel, "window", 4)
    distance_weights: str = with_default(SVDModel, "distance_weights", "ramp")
    max_contexts: int | None = option(14_000, "keep the columns of this many most frequent words", at_least=1)

    def associations(self, counts: csr_array, threads: int) -> csr_array:
        counts = counts[:, : self.max_contexts]
        words, contexts = margins(counts)
        total = words.sum()
        word_spread, context_spread = (np.sqrt(sums * (total - sums).clip(0)) for sums in (words, contexts))

        def root_of_correlation(x: np.ndarray, w: np.ndarray, c: np.ndarray) -> np.ndarray:
            spread = word_spread[w] * context_spread[c]
            return np.where(spread > 0, np.sqrt((total * x - words[w] * contexts[c]).clip(0) / spread), 0)

        return positive_part(counts, root_of_correlation, threads)
