"""Negative sampling (Mikolov et al. 2013, "Distributed Representations of Words and Phrases", equation 4).

    loss = -log sigmoid(u[word] . h) - sum over k noise words n of log sigmoid(-u[n] . h)
    P(n) is in proportion to count(n) ** noise_exponent, which is 0.75 in the paper

Departure: neighbouring examples share noise words. Each example's noise still follows P, so the expected loss
and gradient are the paper's. A noise word that equals the true word is kept, as in the paper.
"""

from dataclasses import dataclass

import numpy as np

from wordlab import option
from wordlab.kernels.plan import MAX_NEGATIVES
from wordlab.predictive import PredictiveObjective, Targets


@dataclass
class NegativeSampling(PredictiveObjective):
    """Tell the true word from a few noise words."""

    negatives: int = option(10, "noise words for each example", at_least=1, at_most=MAX_NEGATIVES)
    noise_exponent: float = option(0.6, "1 draws noise by frequency, 0 uniformly", at_least=-10, at_most=10)

    def targets(self, counts: np.ndarray) -> Targets:
        return Targets(rows=len(counts), noise=counts**self.noise_exponent, negatives=self.negatives)

    def word_scores(self, scores: np.ndarray, targets: Targets) -> np.ndarray:
        # At the optimum a score is log p(word | context) - log k P(word) (Levy and Goldberg 2014).
        return scores + np.log(targets.sampler.probability)
