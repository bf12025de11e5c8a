"""The exact softmax (Mikolov et al. 2013, "Distributed Representations of Words and Phrases", equation 2).

    p(word | h) = exp(u[word] . h) / sum over all words w of exp(u[w] . h)

The derivative of -log p(word | h) by the score of w is p(w | h), less 1 where w is the word. The examples of one
hidden row share its probabilities, so a whole skip-gram window costs one pass over the vocabulary.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wordlab.predictive import PredictiveObjective, Step

_BLOCK = 4096  # output rows updated at a time, which keeps the temporary in the cache


@dataclass
class Softmax(PredictiveObjective):
    """Score every word of the vocabulary. Exact, and slow for a large one."""

    scores_every_row: ClassVar[bool] = True

    def learn(self, step: Step) -> float:
        hidden, outputs, owners, words = step.hidden, step.outputs, step.owners, step.words
        scores = hidden @ outputs.T
        scores -= scores.max(axis=1, keepdims=True)
        true_scores = scores[owners, words]
        descent = np.exp(scores, out=scores)
        totals = descent.sum(axis=1)

        descent *= (-step.lr * np.bincount(owners) / totals).astype(np.float32)[:, None]
        np.add.at(descent, (owners, words), np.float32(step.lr))
        step.move_hidden(descent @ outputs)
        if not step.frozen:
            for start in range(0, len(outputs), _BLOCK):
                outputs[start : start + _BLOCK] += descent[:, start : start + _BLOCK].T @ hidden
        return float(np.sum(np.log(totals)[owners] - true_scores, dtype=np.float64))
