"""A softmax classifier on the mean of a text's word vectors, which can train those vectors too."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

BATCH = 64
FEWEST_BATCHES = 16  # in an epoch: a small task gets smaller batches, or it would end before it has learned


class Adam:
    """Kingma and Ba 2015, on `values` in place. Rows that a step does not name keep their state."""

    def __init__(self, values: np.ndarray) -> None:
        self.values, self.mean, self.square = values, np.zeros_like(values), np.zeros_like(values)
        self.steps = 0

    def step(self, gradient: np.ndarray, lr: float, rows: Any = slice(None)) -> None:
        self.steps += 1
        self.mean[rows] = mean = 0.9 * self.mean[rows] + 0.1 * gradient
        self.square[rows] = square = 0.999 * self.square[rows] + 0.001 * gradient**2
        rate = lr * math.sqrt(1 - 0.999**self.steps) / (1 - 0.9**self.steps)
        self.values[rows] -= rate * mean / (np.sqrt(square) + 1e-12)


class AveragingNetwork:
    """p = softmax(((x E - centre) / spread) W + b), where x holds each word's share of a text.

    The centre and the spread are those of the training texts under the first E, and stay fixed.
    """

    def __init__(self, vectors: np.ndarray, bags: sparse.csr_array, classes: int) -> None:
        scale = vectors[np.unique(bags.indices)].std() or 1  # lets one rate suit any model
        self.vectors = vectors / scale
        means = bags @ self.vectors
        spread = means.std(axis=0)
        self.centre, self.spread = means.mean(axis=0), np.where(spread > 1e-5, spread, 1)
        self.weights = np.zeros((vectors.shape[1], classes), vectors.dtype)
        self.bias = np.zeros(classes, vectors.dtype)

    def fit(self, bags: sparse.csr_array, classes: np.ndarray, epochs: int, lr: float, seed: int, frozen: bool) -> None:
        """Minimises the cross-entropy at a rate that falls linearly to zero."""
        weights, bias, vectors = Adam(self.weights), Adam(self.bias), Adam(self.vectors)
        rng, size = np.random.default_rng(seed), len(classes)
        count = min(size, max(FEWEST_BATCHES, size // BATCH))
        batches = (rows for _ in range(epochs) for rows in np.array_split(rng.permutation(size), count))
        for step, rows in enumerate(batches):
            rate, batch = lr * (1 - step / (epochs * count)), bags[rows]
            of_weights, of_bias, of_means = self.gradients(batch, classes[rows])
            weights.step(of_weights, rate)
            bias.step(of_bias, rate)
            if not frozen:
                words = np.unique(batch.indices)
                vectors.step(batch[:, words].T @ of_means, rate, words)

    def gradients(self, bags: sparse.csr_array, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of the mean cross-entropy, by W, by b and by x E."""
        hidden = self._hidden(bags)
        errors = softmax(hidden @ self.weights + self.bias, axis=1)
        errors[np.arange(len(classes)), classes] -= 1
        errors /= len(classes)
        return hidden.T @ errors, errors.sum(axis=0), errors @ self.weights.T / self.spread

    def logits(self, bags: sparse.csr_array) -> np.ndarray:
        return self._hidden(bags) @ self.weights + self.bias

    def _hidden(self, bags: sparse.csr_array) -> np.ndarray:
        return (bags @ self.vectors - self.centre) / self.spread
