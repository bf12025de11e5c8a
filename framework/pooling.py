"""A document's vector from its words' vectors."""

from typing import Any

import numpy as np
from scipy import sparse

from wordlab.corpus.preprocessing import Numbered
from wordlab.errors import InputError, did_you_mean
from wordlab.vectors import Vectors

POOLINGS = ("mean", "weighted")
SMOOTHING = 1e-3  # a


def pool(words: Vectors, counts: np.ndarray | None, texts: Numbered, pooling: str) -> tuple[Any, np.ndarray]:
    """The (texts, dim) float32 vectors, sparse if the words' are, and each text's number of known tokens.

    "mean" averages the known tokens' vectors. "weighted" first scales each by a / (a + p(word)), the smooth
    inverse frequency of Arora, Liang and Ma 2017. Their removal of the common component is left out, since
    it would make a text's vector depend on the other texts.
    """
    if pooling not in POOLINGS:
        hint = did_you_mean(str(pooling), POOLINGS)
        raise InputError(f"pooling={pooling} is unknown.{hint} Choose from {', '.join(POOLINGS)}.")
    rows = texts.rows_in(words.key_to_index)
    seen = np.flatnonzero(rows >= 0)
    unseen = [i for i in np.flatnonzero(rows < 0).tolist() if texts.words[i] in words]  # built from subwords
    vectors, weights = words.vectors[rows[seen]], np.ones(seen.size + len(unseen), np.float32)
    if unseen:
        vectors = np.concatenate([vectors, words[[texts.words[i] for i in unseen]]])
    if pooling == "weighted":
        weights[: seen.size] = SMOOTHING / (SMOOTHING + _probabilities(counts, len(words))[rows[seen]])

    columns = np.full(rows.size, -1)
    columns[[*seen, *unseen]] = np.arange(weights.size)
    ids, offsets = texts.select(columns)
    lengths = np.diff(offsets)
    shares = weights[ids] / np.repeat(lengths.astype(np.float32), lengths)
    return sparse.csr_array((shares, ids, offsets), (lengths.size, weights.size)) @ vectors, lengths


def _probabilities(counts: np.ndarray | None, size: int) -> np.ndarray:
    """A vector file has no counts but lists frequent words first, so Zipf's law stands in for them."""
    frequencies = 1 / np.arange(1, size + 1) if counts is None else counts
    return frequencies / max(frequencies.sum(), 1)
