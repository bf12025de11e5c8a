"""Copies to and from gensim's `KeyedVectors`, with the n-grams of a subword model."""

from typing import Any

import numpy as np

from wordlab.errors import InputError
from wordlab.vectors.queries import Vectors
from wordlab.vectors.subwords import Ngrams, SubwordVectors, ngram_sums


def to_gensim(vectors: Vectors) -> Any:
    try:
        from gensim.models import KeyedVectors
    except ImportError as error:
        raise InputError("gensim is not installed. In wordlab's source folder, run: pip install '.[gensim]'") from error
    keyed = _with_ngrams(vectors) if isinstance(vectors, SubwordVectors) else KeyedVectors(vectors.vector_size)
    keyed.index_to_key, keyed.key_to_index = list(vectors), dict(vectors.key_to_index)
    keyed.vectors = np.array(vectors.dense_rows(0, len(vectors)), order="C")
    return keyed


def from_gensim(keyed: Any) -> Vectors:
    keyed = getattr(keyed, "wv", keyed)
    if not hasattr(keyed, "index_to_key"):
        raise InputError(f"A {type(keyed).__name__} holds no vectors of gensim's. Pass KeyedVectors or a model.")
    keys, matrix = map(str, keyed.index_to_key), np.array(keyed.vectors, np.float32)
    if not getattr(keyed, "bucket", 0) or keyed.max_n < max(1, keyed.min_n):
        return Vectors(keys, matrix)
    ngrams = Ngrams(max(1, keyed.min_n), keyed.max_n, keyed.bucket)
    return SubwordVectors(keys, matrix, ngrams, np.arange(keyed.bucket), np.array(keyed.vectors_ngrams, np.float32))


def _with_ngrams(vectors: SubwordVectors) -> Any:
    """Buckets without a row become zeros, so an unseen word keeps its direction but may be shorter."""
    from gensim.models.fasttext import FastTextKeyedVectors

    ngrams = vectors.ngrams
    keyed = FastTextKeyedVectors(vectors.vector_size, ngrams.shortest, ngrams.longest, ngrams.buckets)
    keyed.vectors_ngrams = np.zeros((ngrams.buckets, vectors.vector_size), np.float32)
    keyed.vectors_ngrams[vectors.bucket_ids] = vectors.bucket_vectors
    # gensim saves only each word's own row, and on loading averages it with those of the word's n-grams.
    sums, counts = ngram_sums(*ngrams.buckets_of(vectors), keyed.vectors_ngrams)
    keyed.vectors_vocab = vectors.vectors * (counts + 1) - sums
    return keyed
