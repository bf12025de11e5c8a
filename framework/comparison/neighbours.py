"""The words whose neighbours differ most between two models.

Words are ranked by the share of their nearest neighbours that the models have in common. Ties go by the cosine
distance between a word's two vectors, once the first space is rotated onto the second (orthogonal Procrustes).
"""

import os
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from wordlab.errors import InputError
from wordlab.storage import load
from wordlab.tracking.models import model_path
from wordlab.trained import Trained
from wordlab.vectors import Vectors
from wordlab.vectors.table import unit

Source = Trained | Vectors | str | os.PathLike[str]

MAX_DIM = 4096  # the rotation is a dense square of this side


@dataclass
class Change:
    word: str
    overlap: float  # the share of its neighbours that both models have
    distance: float  # 1 - cosine, after alignment
    lost: list[str]  # neighbours in the first model alone, nearest first
    gained: list[str]  # in the second alone


def changed_neighbours(
    first: Source, second: Source, topn: int = 20, *, neighbours: int = 25, vocabulary: int = 10_000
) -> list[Change]:
    """The `topn` words that changed most. A model may also be a path or a run id.

    Only the `vocabulary` most frequent words that both models have take part: rare words' neighbours are mostly noise.
    """
    for name, value in {"topn": topn, "neighbours": neighbours, "vocabulary": vocabulary}.items():
        if not isinstance(value, Integral) or value < 1:
            raise InputError(f"{name}={value!r} is not valid. Give a whole number, 1 or more.")
    before, after = _shared(_words(first), _words(second), vocabulary)
    words = before.index_to_key
    k = min(neighbours, (len(words) - 1) // 2)  # longer lists would overlap whatever the vectors
    old, new = ([[word for word, _ in near] for near in each.most_similar_batch(words, k)] for each in (before, after))
    changes = []
    for word, distance, was, now in zip(words, _distances(before.vectors, after.vectors), old, new, strict=True):
        kept = set(was).intersection(now)
        lost, gained = ([each for each in near if each not in kept] for near in (was, now))
        changes.append(Change(word, len(kept) / k, float(distance), lost, gained))
    return sorted(changes, key=lambda change: (change.overlap, -change.distance))[:topn]


def _words(model: Source) -> Vectors:
    opened = model if isinstance(model, Trained | Vectors) else load(model_path(model))
    words = opened.words if isinstance(opened, Trained) else opened
    if words.vector_size > MAX_DIM:
        raise InputError(f"Vectors of {words.vector_size:,} dimensions cannot be aligned. Give {MAX_DIM:,} or fewer.")
    return words


def _shared(first: Vectors, second: Vectors, limit: int) -> tuple[Vectors, Vectors]:
    """Unit vectors of the words that rank highest in both. A zero vector has no neighbours, and is left out."""
    common = (word for word in first.index_to_key if word in second.key_to_index)
    words = sorted(common, key=lambda word: max(first.key_to_index[word], second.key_to_index[word]))[:limit]
    words = [words[row] for row in np.flatnonzero(first[words].any(axis=1) & second[words].any(axis=1))]
    if len(words) < 3:
        raise InputError(
            f"The models share {len(words)} words, and 3 are needed. Give models of one language and letter case."
        )
    return Vectors(words, unit(first[words])), Vectors(words, unit(second[words]))


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    from scipy.linalg import orthogonal_procrustes

    dim = max(first.shape[1], second.shape[1])
    a, b = (np.pad(each.astype(float), ((0, 0), (0, dim - each.shape[1]))) for each in (first, second))
    return (1 - np.einsum("ij,ij->i", a @ orthogonal_procrustes(a, b)[0], b)).clip(0, 2)
