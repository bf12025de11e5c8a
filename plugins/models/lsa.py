"""Latent semantic analysis (Deerwester et al. 1990, "Indexing by Latent Semantic Analysis"; the weights are from
Dumais 1991, "Improving the Retrieval of Information from External Sources"). Each line is a document.

    tf-idf:       A[d, w] = tf[d, w] (1 + log(n / df[w]))
    log-entropy:  A[d, w] = log(1 + tf[d, w]) (1 + sum over d of p log p / log n),    p = tf[d, w] / count(w)
    A ~ U S V'    documents = A V    words = V S ** singular_exponent

n counts the documents that have a kept word. A new text is weighted and multiplied by V in the same way.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wordlab import Trained, option
from wordlab.counting.cells import margins, positive_part
from wordlab.counting.model import Decomposing
from wordlab.counting.options import CountOptions, with_default
from wordlab.counting.stop_words import stop_ids
from wordlab.errors import InputError
from wordlab.training.job import Job, Learned

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass
class LSA(Decomposing):
    """SVD of the weighted counts of words in documents."""

    weighting: str = option("log_entropy", "how counts are weighted", choices=("log_entropy", "tfidf"))
    normalize: bool = option(True, "scale each weighted document to length 1, so that long ones do not dominate")
    stop_words: str | None = with_default(CountOptions, "stop_words", None)

    def fit(self, job: Job) -> Learned:
        from wordlab.counting.svd import check_rank, decompose

        corpus, threads = job.corpus, job.settings.threads or 1
        counts = _term_frequencies(corpus.ids, corpus.offsets, len(corpus.words))
        documents = int(np.count_nonzero(np.diff(counts.indptr)))
        check_rank(self.dim, (documents, len(corpus.words)), "documents (lines)", "words")
        weights = self.term_weights(counts, documents)
        weights[stop_ids(corpus, self.stop_words)] = 0
        svd = decompose(job, self.weighted(counts, weights, threads), self.dim, self.iterations)
        kept = {"term_weights": weights, "projection": svd.columns, "singular_values": svd.values}
        return Learned(svd.columns * svd.powers(self.singular_exponent), kept, np.ascontiguousarray(svd.rows))

    def infer(self, trained: Trained, ids: np.ndarray, offsets: np.ndarray, threads: int) -> np.ndarray:
        from wordlab.counting.svd import product

        weights, projection = (trained.weights.get(name, np.empty(0)) for name in ("term_weights", "projection"))
        shapes = (len(trained.words),), (len(trained.words), self.dim)
        if (weights.shape, projection.shape) != shapes or not weights.dtype.kind == projection.dtype.kind == "f":
            raise InputError("This model's weights do not match its settings. Use a whole folder that wordlab saved.")
        counts = _term_frequencies(ids, offsets, len(trained.words))
        if not counts.nnz:
            return np.zeros((counts.shape[0], self.dim), np.float32)
        weighted = self.weighted(counts, weights, threads)
        return np.ascontiguousarray(product(weighted, projection, threads))

    def term_weights(self, counts: csr_array, documents: int) -> np.ndarray:
        """Each word's global weight."""
        if self.weighting == "tfidf":
            return 1 + np.log(documents / np.bincount(counts.indices, minlength=counts.shape[1]))
        shares = counts.data / margins(counts)[1][counts.indices]
        entropy = -np.bincount(counts.indices, shares * np.log(shares), counts.shape[1])
        return (1 - entropy / np.log(max(documents, 2))).round(12)  # an evenly spread word gets exactly 0

    def weighted(self, counts: csr_array, weights: np.ndarray, threads: int) -> csr_array:
        def formula(tf: np.ndarray, documents: np.ndarray, words: np.ndarray) -> np.ndarray:
            values = (tf if self.weighting == "tfidf" else np.log1p(tf)) * weights[words]
            if self.normalize and values.size:  # a span of cells holds whole documents
                documents = documents - documents[0]
                values /= np.sqrt(np.bincount(documents, values**2))[documents]
            return values

        return positive_part(counts, formula, threads)


def _term_frequencies(ids: np.ndarray, offsets: np.ndarray, words: int) -> csr_array:
    """(documents, words) float32. Ids from `words` up are dropped words."""
    from scipy.sparse import csr_array

    index = np.int32 if len(ids) < 2**31 else np.int64
    cells = (ids < words).astype(np.float32), np.minimum(ids, words - 1).astype(index), offsets.astype(index)
    counts = csr_array(cells, shape=(len(offsets) - 1, words))
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts
