"""GloVe (Pennington, Socher and Manning 2014, "GloVe: Global Vectors for Word Representation").

    minimise  sum over X[i, j] > 0 of  loss(w[i] . c[j] + b[i] + b'[j], X[i, j])

by AdaGrad, whose sums start at 1 and add the square of the gradient times the rate, as in the authors' code.

Departures: pairs are visited block by block, with the diagonals of blocks in random order, and a word takes one
step for every four of its pairs, whose square enters its sums beforehand. Biases learn at the vectors' rate.
Counts are rounded to 11 significant bits.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from wordlab import Objective, memory, option
from wordlab.counting import CountModel, CountObjective
from wordlab.counting.blocks import blocks_of
from wordlab.counting.options import with_default
from wordlab.counting.trainer import train_factors
from wordlab.kernels.glove import Factors
from wordlab.training import final
from wordlab.training.epochs import diverged
from wordlab.training.job import Job, Learned


@dataclass
class GloVe(CountModel):
    """Dot products of word and context vectors fit the log co-occurrence counts."""

    objective_family: ClassVar[type[Objective]] = CountObjective
    default_objective: ClassVar[str] = "least_squares"
    train_defaults: ClassVar[dict[str, Any]] = {"epochs": 25, "lr": 0.05}

    window: int = with_default(CountModel, "window", 15)
    distance_weights: str = with_default(CountModel, "distance_weights", "harmonic")
    vectors: str = option("sum", "word (input) or context (output) vectors", choices=final.CHOICES)
    center: bool = option(False, "subtract the mean word vector")

    def fit(self, job: Job) -> Learned:
        settings = job.settings
        assert settings.threads and settings.lr is not None
        memory.require_rows(7 * len(job.corpus.words), self.dim)  # two tables, their AdaGrad sums, and three results
        counts = self.count(job)
        blocks, pairs, paired = blocks_of(counts, settings.threads), len(counts.values), counts.paired()
        del counts  # unmaps the matrix
        factors = Factors(len(paired), self.dim, blocks.classes, settings.lr, np.random.default_rng([settings.seed, 0]))

        def learned() -> Learned:
            weights = {"inputs": factors.vectors(0, final.new_matrix), "outputs": factors.vectors(1, final.new_matrix)}
            weights |= {"input_biases": factors.biases(0), "output_biases": factors.biases(1)}
            if not all(np.isfinite(array.sum()) for array in weights.values()):
                raise diverged(job, "some weights are no longer finite")
            return Learned(self.word_vectors(weights["inputs"], weights["outputs"], paired), weights)

        train_factors(job, blocks, pairs, factors, learned)
        return learned()

    def word_vectors(self, inputs: np.ndarray, outputs: np.ndarray, paired: np.ndarray) -> np.ndarray:
        """A word that is in no pair has learned nothing, and gets zeros in place of its random start."""
        vectors = final.combined(inputs, outputs, self.vectors)
        if self.center:
            final.center(vectors, paired)
        vectors[~paired] = 0
        return vectors
