"""Many queries at once: BLAS multiplies a block that fits the cache, and C picks from it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wordlab.kernels.ranking import best_answers, best_candidates
from wordlab.vectors.queries import COSMUL_EPSILON, Neighbours
from wordlab.vectors.table import Key, unit

if TYPE_CHECKING:
    from wordlab.vectors import Vectors

BLOCK = 1 << 19  # cosines held at a time
QUERIES = 1024  # queries answered in one pass over the matrix


def nearest(vectors: Vectors, queries: Sequence[Any], topn: int, limit: int) -> list[Neighbours]:
    """Each query's `topn` neighbours among the first `limit` rows."""
    found: list[Neighbours] = []
    step = max(1, min(QUERIES, 8 * BLOCK // vectors.vector_size))
    for start in range(0, len(queries), step):
        terms = [vectors._terms(query) for query in queries[start : start + step]]
        units = unit(np.array([weights @ rows for rows, weights, _ in terms]))
        k = min(topn + max(len(given) for *_, given in terms), limit)
        ids, scores = best_candidates(_blocks(vectors, units, limit), len(terms), max(k, 1))
        for row_ids, row_scores, (*_, given) in zip(ids[:, :k].tolist(), scores[:, :k].tolist(), terms, strict=True):
            found.append(vectors._named(row_ids, row_scores, topn, given))
    return found


def solve_analogies(vectors: Vectors, words: Sequence[Key], questions: np.ndarray, spelled: np.ndarray) -> np.ndarray:
    """(questions, 2): the row that answers "a is to b as c is to ?" by 3CosAdd and by 3CosMul, or -1.

    `questions` (n, 3) int32 holds places in `words`. The candidates are the first len(spelled) rows, and
    `spelled`, int32, gives the place in `words` of the word that each one counts as, or -1.
    Questions share their words, so each word's cosines are computed once.
    """
    blocks = _blocks(vectors, vectors.unit_vectors(words), len(spelled))
    return best_answers(blocks, len(words), spelled, questions, COSMUL_EPSILON)


def _blocks(vectors: Vectors, units: Any, limit: int) -> Iterator[np.ndarray]:
    width = max(1, BLOCK // max(1, units.shape[0]) // 64) * 64
    for start in range(0, limit, width):
        yield vectors.cosines(units, start, min(start + width, limit))
