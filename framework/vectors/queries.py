"""`Vectors`: the queries, under gensim's names."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from wordlab.errors import InputError
from wordlab.vectors.table import Key, Table, as_floats, unit

Neighbours = list[tuple[str, float]]
COSMUL_EPSILON = 1e-6  # keeps 3CosMul's divisor above zero; gensim's value


class Vectors(Table):
    """Vectors with keys. A query's term is a key, a vector, or a pair of one of those and a weight."""

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Any:
        """The keys nearest to sum(positive) - sum(negative), with their cosines, apart from the keys given.

        `restrict_vocab` searches only that many of the first rows. `topn=None` gives every row's cosine.
        """
        terms, weights, given = self._terms(positive, negative)
        cosines = self.cosines(unit(weights @ terms)[None], 0, self._limit(restrict_vocab))
        return self._best(cosines[0], topn, given)

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Any:
        """Like `most_similar`, by 3CosMul (Levy and Goldberg 2014). A weight is its term's exponent."""
        terms, weights, given = self._terms(positive, negative)
        shifted = (1 + self.cosines(unit(terms), 0, self._limit(restrict_vocab))) / 2
        shifted **= np.abs(weights)[:, None]
        scores = shifted[weights > 0].prod(axis=0) / (shifted[weights < 0].prod(axis=0) + COSMUL_EPSILON)
        return self._best(scores, topn, given)

    def most_similar_batch(
        self, queries: Iterable[Any], topn: int = 10, *, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """`most_similar(query)` for each query, many times faster than a loop."""
        from wordlab.vectors.batch import nearest

        if isinstance(queries, str):
            raise InputError(f"{queries!r} is one query. Pass a list of them, or call most_similar.")
        return nearest(self, list(queries), checked_count("topn", topn), self._limit(restrict_vocab))

    def similar_by_key(self, key: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """`most_similar` for one key or one vector."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    similar_by_word = similar_by_vector = similar_by_key

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine of two keys' vectors."""
        return float(self.similarities([w1], [w2])[0])

    def distance(self, w1: Key, w2: Key) -> float:
        """1 - `similarity`."""
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Iterable[Key], ws2: Iterable[Key]) -> float:
        """The cosine of the mean vectors of two lists of keys."""
        left, right = (unit(self[_several(keys)].mean(axis=0)) for keys in (ws1, ws2))
        return float(np.clip(left @ right, -1, 1))

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The key that is furthest from the mean direction of them all."""
        keys = _several(words)
        units = unit(self[keys])
        return keys[int(np.argmin(units @ units.mean(axis=0)))]

    @staticmethod
    def read(
        path: str | os.PathLike[str],
        *,
        limit: int | None = None,
        encoding: str = "utf-8",
        format: str | None = None,
        unicode_errors: str = "strict",
    ) -> Vectors:
        """Reads the first `limit` rows of a vector file, compressed or not.

        `format` is "binary" or "text" (word2vec's two, and fastText's .vec) or "glove" (text with no header).
        By default the content decides. A fastText .bin model comes with its n-grams, as `SubwordVectors`.
        """
        from wordlab.vectors.reading import read

        limit = None if limit is None else checked_count("limit", limit)
        return read(path, limit, encoding, format, unicode_errors)

    def write(self, path: str | os.PathLike[str], format: str | None = None, *, spaces: str | None = None) -> None:
        """Writes atomically: "binary" (.bin), "text" (.txt, .vec), "glove" or "projector" (.tsv).

        Only the projector's files can hold a key with spaces. `spaces="_"` writes `new york` as `new_york`.
        """
        from wordlab.vectors.writing import write

        write(self, path, format, spaces)

    def to_gensim(self) -> Any:
        """A copy, as gensim's `KeyedVectors`."""
        from wordlab.vectors.keyed import to_gensim

        return to_gensim(self)

    @staticmethod
    def from_gensim(keyed: Any) -> Vectors:
        """A copy of gensim's `KeyedVectors`, or of a gensim model's word vectors."""
        from wordlab.vectors.keyed import from_gensim

        return from_gensim(keyed)

    def _terms(self, positive: Any, negative: Any = None) -> tuple[np.ndarray, np.ndarray, set[int]]:
        """A query's vectors (of length 1 for keys), their signed weights, and the rows of its keys."""
        if isinstance(negative, Integral):
            raise InputError(f"The second argument is the negative words. Did you mean topn={negative}?")
        terms, weights, given = [], [], set()
        for sign, side in ((1, positive), (-1, negative)):
            for term in _listed(side):
                term, weight = term if _is_weighted(term) else (term, 1)
                if isinstance(term, Key):
                    vector = self.get_vector(term, norm=True)
                    given.add(self.get_index(term, -1))
                elif (vector := as_floats(term)).shape != (self.vector_size,):
                    raise InputError(
                        f"A query vector has shape {vector.shape}. Give a key or {self.vector_size} numbers."
                    )
                terms.append(vector)
                weights.append(-abs(weight) if sign < 0 else weight)
        if not terms or not np.isfinite(weights).all():
            raise InputError("The query is empty or has a weight that is not finite. Give a word or a vector.")
        return np.array(terms), np.array(weights, np.float32), given

    def _limit(self, restrict_vocab: int | None) -> int:
        return min(checked_count("restrict_vocab", restrict_vocab or len(self)), len(self))

    def _best(self, scores: np.ndarray, topn: int | None, skip: set[int]) -> Any:
        if topn is None:
            return scores
        wanted = min(checked_count("topn", topn) + len(skip), len(scores))
        if not wanted:
            return []
        # The bar that an even sample sets lets few rows through, so that only those are sorted.
        sample = scores[:: max(1, int((len(scores) / wanted) ** 0.5) // 4)]
        rows = np.flatnonzero(scores >= np.partition(sample, -wanted)[-wanted])
        rows = rows[np.argsort(-scores[rows], kind="stable")[:wanted]]
        return self._named(rows.tolist(), scores[rows].tolist(), topn, skip)

    def _named(self, rows: list[int], scores: list[float], topn: int, skip: set[int]) -> Neighbours:
        ranked = zip(rows, scores, strict=True)
        return [(self.index_to_key[row], score) for row, score in ranked if row not in skip][:topn]


def _is_weighted(term: Any) -> bool:
    return (
        isinstance(term, tuple | list)
        and len(term) == 2
        and isinstance(term[1], Real)
        and (isinstance(term[0], str | np.ndarray) or (isinstance(term, tuple) and isinstance(term[0], Key)))
    )


def _listed(side: Any) -> Iterable[Any]:
    """One side of a query as a list of terms."""
    if side is None:
        return []
    if isinstance(side, str) or not isinstance(side, Iterable):
        return [side]
    if isinstance(side, np.ndarray):
        return [side] if side.ndim < 2 and side.dtype.kind in "biuf" else side
    terms = list(side)
    is_vector = terms and all(isinstance(x, Real) for x in terms) and not all(isinstance(x, Key) for x in terms)
    return [terms] if is_vector else terms


def _several(keys: Iterable[Any]) -> Sequence[Any]:
    if isinstance(keys, str) or not (listed := list(keys)):
        raise InputError(f"Expected a list of words, found {keys!r}. Pass, say, 'breakfast cereal lunch'.split().")
    return listed


def checked_count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or int(value) < 0:
        raise InputError(f"{name}={value!r} is not valid. Give a whole number, 0 or more.")
    return int(value)
