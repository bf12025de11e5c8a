"""A corpus so plain that any working model finds its structure in a moment."""

import numpy as np

from wordlab.corpus import Corpus
from wordlab.vectors import Vectors

TOPICS = ("animal", "colour", "fruit", "metal", "river", "sport")
_WORDS_IN_TOPIC, _LINES, _LINE_LENGTH = 10, 360, 20


def toy_corpus() -> Corpus:
    """Each line keeps to one topic, whose words, such as fruit0 to fruit9, grow rarer with their number."""
    weights = 1 / (3 + np.arange(_WORDS_IN_TOPIC))
    picks = np.random.default_rng(0).choice(_WORDS_IN_TOPIC, (_LINES, _LINE_LENGTH), p=weights / weights.sum())
    return Corpus.build([f"{TOPICS[line % len(TOPICS)]}{pick}" for pick in row] for line, row in enumerate(picks))


def topic_purity(vectors: Vectors, *, documents: bool = False) -> float:
    """The share of the toy corpus's words, or lines, whose nearest neighbour is on the same topic."""
    keys = vectors.index_to_key
    topics = np.array([TOPICS[int(key) % len(TOPICS)] if documents else key[:-1] for key in keys])
    cosines = vectors.cosines(vectors.unit_vectors(keys))
    np.fill_diagonal(cosines, -np.inf)
    return float(np.mean(topics[cosines.argmax(axis=1)] == topics))
