"""Noise-contrastive estimation (Gutmann and Hyvärinen 2010), as Mnih and Teh 2012 apply it to words in
"A fast and simple algorithm for training neural probabilistic language models".

The model is p(w | h) = exp(u[w] . h) / Z. It learns by telling the true word from k draws of the noise P:

    delta(w) = log p(w | h) - log k P(w)
    loss = -log sigmoid(delta(word)) - sum over k noise words n of log sigmoid(-delta(n))

Negative sampling is this with the bare score for delta, so that its scores are no log-probabilities.

Departures: Mnih and Teh fix Z at 1 and learn a bias for each word. There are no biases here, so Z is fixed at
the size of the vocabulary, which makes the untrained model sum to 1. They draw noise by frequency, which is
noise_exponent=1.
"""

import math
from dataclasses import dataclass

import numpy as np

from wordlab import option
from wordlab.predictive import Cells, PredictiveObjective, Targets


@dataclass
class NCE(PredictiveObjective):
    """Learn a word's probability by telling it from noise of known probability."""

    negatives: int = option(10, "noise words for each example: k", at_least=1)
    noise_exponent: float = option(0.6, "1 draws noise by frequency, 0 uniformly", at_least=0, at_most=2)
    log_z: float | None = option(None, "log of the fixed normaliser; default: of the vocabulary's size")

    def targets(self, counts: np.ndarray) -> Targets:
        return Targets(rows=len(counts), noise=counts**self.noise_exponent, negatives=self.negatives)

    def loss(self, scores: np.ndarray, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        log_z = math.log(cells.targets.rows) if self.log_z is None else self.log_z
        delta = scores - np.log(cells.noise_probability, dtype=np.float32)
        delta -= log_z + math.log(self.negatives)
        # -log sigmoid(-delta). np.logaddexp gives the same, but is not vectorised.
        as_noise = np.maximum(delta, 0) + np.log(1 + np.exp(-np.abs(delta)))
        posterior = np.exp(delta - as_noise)  # sigmoid(delta): the chance that the word came from the text
        return as_noise.sum(axis=1) - delta[:, 0], posterior - cells.labels
