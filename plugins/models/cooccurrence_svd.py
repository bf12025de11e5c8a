"""SVD of the co-occurrence counts themselves (after Schütze 1992, "Dimensions of Meaning").

    M[w, c] = log(1 + X[w, c]),  X[w, c]  or  min(X[w, c], cap)

Raw counts let the few most frequent words decide every direction; the logarithm and the cap hold them back.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wordlab import option
from wordlab.counting import SVDModel
from wordlab.counting.cells import positive_part

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass
class CooccurrenceSVD(SVDModel):
    """SVD of log, raw or capped counts."""

    transform: str = option("log", "what is made of each count", choices=("log", "raw", "capped"))
    cap: float = option(100.0, "the highest count under transform=capped", above=0)

    def associations(self, counts: csr_array, threads: int) -> csr_array:
        cap = self.cap if self.transform == "capped" else np.inf
        return positive_part(counts, lambda x, *_: np.log1p(x) if self.transform == "log" else x.clip(max=cap), threads)
