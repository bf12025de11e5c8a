"""Hierarchical softmax (Mikolov et al. 2013, "Distributed Representations of Words and Phrases", equation 3).

Words are the leaves of a Huffman tree, and each inner node n has an output row u[n].

    p(word | h) = product over the nodes n on the word's path of sigmoid(+-u[n] . h)

The sign is that of the branch taken at n, so the probabilities of all words sum to 1.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wordlab.kernels.tables import huffman_paths
from wordlab.predictive import PredictiveObjective, RowLists, Targets


@dataclass
class HierarchicalSoftmax(PredictiveObjective):
    """Find the true word by a series of binary choices."""

    rows_are_words: ClassVar[bool] = False

    def targets(self, counts: np.ndarray) -> Targets:
        starts, nodes, branches = huffman_paths(counts)
        return Targets(rows=len(counts) - 1, own=RowLists(starts, nodes), labels=branches)
