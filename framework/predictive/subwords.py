"""Words as bags of hashed character n-grams (Bojanowski et al. 2017, "Enriching Word Vectors with Subword
Information").

A word's input vector is the mean of its own row and its n-grams' rows. Only the buckets that the vocabulary uses
get a row, after the words' own.
"""

from collections.abc import Sequence

import numpy as np

from wordlab.kernels.plan import RowLists
from wordlab.vectors.subwords import Ngrams, ngram_sums


class Subwords:
    """The input rows of each of `words`."""

    def __init__(self, words: Sequence[str], ngrams: Ngrams) -> None:
        starts, hashes = ngrams.buckets_of(words)
        self.ngrams = ngrams
        self.buckets, places = np.unique(hashes, return_inverse=True)
        rows = np.insert(places + len(words), starts[:-1], np.arange(len(words)))
        self.lists = RowLists(starts + np.arange(len(starts)), rows.astype(np.uint32))

    def means(self, inputs: np.ndarray) -> np.ndarray:
        """Each word's input vector."""
        sums, lengths = ngram_sums(self.lists.starts, self.lists.rows, inputs)
        sums /= lengths
        return sums

    def set_means(self, inputs: np.ndarray, words: np.ndarray, means: np.ndarray) -> None:
        """Changes these words' own rows so that their input vectors become `means`."""
        inputs[words] += (means - self.means(inputs)[words]) * np.diff(self.lists.starts)[words, None]
