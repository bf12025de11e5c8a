"""The contract of an objective that fits scores to co-occurrence counts, as GloVe's does."""

from dataclasses import dataclass

import numpy as np

from wordlab.contracts import Objective


@dataclass(frozen=True)
class Pairs:
    """A batch of non-zero cells of the co-occurrence matrix. Every field has one value for each."""

    words: np.ndarray  # ids
    contexts: np.ndarray
    counts: np.ndarray
    targets: np.ndarray  # the objective's `target` of the counts
    weights: np.ndarray  # and its `weighting`


@dataclass
class CountObjective(Objective):
    """Override any of the three methods. Training stays in C unless `loss` is among them.

    `weighting` and `target` are called once, on every value that a count can take, so each result must depend on
    its own count alone.
    """

    def weighting(self, counts: np.ndarray) -> np.ndarray:
        """How much a pair with each count matters."""
        return np.ones_like(counts)

    def target(self, counts: np.ndarray) -> np.ndarray:
        """The score that a pair with each count should get."""
        return np.log(counts)

    def loss(self, scores: np.ndarray, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's loss, and its derivative by the score. This one is the NumPy form of the default."""
        errors = scores - pairs.targets
        return pairs.weights * errors**2 / 2, pairs.weights * errors
