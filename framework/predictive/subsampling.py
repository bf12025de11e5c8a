"""Subsampling of frequent words (Mikolov et al. 2013, "Distributed Representations of Words and Phrases")."""

import numpy as np


def keep_probability(counts: np.ndarray, threshold: float, rule: str) -> np.ndarray:
    """The chance that an occurrence of each word is kept, where f is the word's share of the counted tokens.

    paper:   sqrt(t / f)
    gensim:  sqrt(t / f) + t / f, as the original word2vec program also has it
    """
    if not threshold:
        return np.ones(len(counts))
    ratio = threshold * counts.sum(dtype=np.float64) / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + (ratio if rule == "gensim" else 0), 1)
