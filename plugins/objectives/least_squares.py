"""Weighted least squares (Pennington, Socher and Manning 2014, "GloVe", equations 8 and 9).

    loss = f(X) (score - log X)^2 / 2,    f(X) = min(1, X / x_max) ** exponent

The half is that of the authors' code, so the mean loss is the cost that it prints. The paper's x_max of 100 is
for billions of tokens; the default is the one that their demo uses on 17 million.
"""

from dataclasses import dataclass

import numpy as np

from wordlab import option
from wordlab.counting import CountObjective


@dataclass
class LeastSquares(CountObjective):
    """Fit the logarithm of each count, trusting rare pairs less."""

    x_max: float = option(10.0, "the count from which a pair has full weight", above=0)
    exponent: float = option(0.75, "how fast the weight rises up to x_max", at_least=0)

    def weighting(self, counts: np.ndarray) -> np.ndarray:
        return np.minimum(1, counts / self.x_max) ** self.exponent
