"""Vectors for unseen words, from hashed character n-grams (Bojanowski et al. 2017)."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from wordlab.errors import InputError
from wordlab.vectors.queries import Vectors
from wordlab.vectors.table import Key, as_floats, unit

MAX_LENGTH = 100  # characters in an n-gram
MAX_BUCKETS = 2**31 - 1  # fastText's own limit


@dataclass(frozen=True)
class Ngrams:
    """The runs of `shortest` to `longest` characters in <word>, each hashed to a bucket as fastText does."""

    shortest: int = 3
    longest: int = 6
    buckets: int = 2_000_000

    def __post_init__(self) -> None:
        whole = all(isinstance(number, Integral) for number in (self.shortest, self.longest, self.buckets))
        if not (whole and 1 <= self.shortest <= self.longest <= MAX_LENGTH and 1 <= self.buckets <= MAX_BUCKETS):
            raise InputError(
                f"N-grams of {self.shortest!r} to {self.longest!r} characters in {self.buckets!r} buckets are not "
                f"valid. Give lengths from 1 to {MAX_LENGTH}, the shorter first, and 1 to {MAX_BUCKETS:,} buckets."
            )

    def buckets_of(self, words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """(starts, buckets): word i has buckets[starts[i]:starts[i + 1]], one for each n-gram; int64 and uint32."""
        from wordlab.kernels.ngrams import ngram_buckets

        encoded = (word.encode("utf-8", "surrogatepass") for word in words)
        return ngram_buckets(encoded, self.shortest, self.longest, self.buckets)


class SubwordVectors(Vectors):
    """Vectors that give an unseen word the mean of its n-grams' rows.

    Only the buckets in `bucket_ids`, which is sorted, have a row in `bucket_vectors`. A word with none of them is
    unknown. `word in v` says whether a word has a vector, and `word in v.key_to_index` whether it was trained.
    """

    def __init__(
        self, keys: Iterable[str], matrix: ArrayLike, ngrams: Ngrams, bucket_ids: ArrayLike, bucket_vectors: ArrayLike
    ) -> None:
        super().__init__(keys, matrix)
        ids, self.ngrams, self.bucket_vectors = np.asarray(bucket_ids), ngrams, as_floats(bucket_vectors)
        if ids.ndim != 1 or self.bucket_vectors.shape != (len(ids), self.vector_size):
            raise InputError(
                f"There are bucket ids of shape {ids.shape} and rows of shape {self.bucket_vectors.shape}. "
                f"Give a row of {self.vector_size} numbers for each id."
            )
        if len(ids) and not (
            ids.dtype.kind in "iu" and ids[0] >= 0 and ids[-1] < ngrams.buckets and (ids[1:] > ids[:-1]).all()
        ):
            raise InputError(f"The bucket ids are not valid. Give rising whole numbers below {ngrams.buckets:,}.")
        self.bucket_ids = ids.astype(np.uint32, copy=False)

    def __contains__(self, key: object) -> bool:
        return key in self.key_to_index or (isinstance(key, str) and len(self._bucket_rows(key)) > 0)

    def get_vector(self, key: Key, norm: bool = False) -> np.ndarray:
        if isinstance(key, str) and key not in self.key_to_index and len(rows := self._bucket_rows(key)):
            vector = self.bucket_vectors[rows].mean(axis=0)
            return unit(vector) if norm else vector
        return super().get_vector(key, norm)

    def check_finite(self) -> None:
        super().check_finite()
        if not np.isfinite(self.bucket_vectors.sum(dtype=np.float64)):
            raise InputError("An n-gram's vector holds NaN or infinity. Train again with a lower rate.")

    def _bucket_rows(self, word: str) -> np.ndarray:
        _, buckets = self.ngrams.buckets_of([word])
        rows = np.searchsorted(self.bucket_ids, buckets)
        inside = rows < len(self.bucket_ids)
        return rows[inside][self.bucket_ids[rows[inside]] == buckets[inside]]


def ngram_sums(starts: np.ndarray, rows: np.ndarray, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each word i, the sum of table[rows[starts[i]:starts[i + 1]]], and in a column how many rows that is."""
    from scipy.sparse import csr_array

    uses = csr_array((np.ones(len(rows), np.float32), rows, starts), shape=(len(starts) - 1, len(table)))
    uses.check_format()  # SciPy's product trusts the indices
    return uses @ table, np.diff(starts).astype(np.float32)[:, None]
