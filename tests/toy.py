"""A small corpus with a known structure, for tests of learning."""

import numpy as np

TOPICS, WORDS_IN_TOPIC = 8, 12


def sentences(lines=600, length=12, seed=0):
    """Line i draws its words from topic i mod TOPICS. The word t3w7 is the eighth of topic 3."""
    picks = np.random.default_rng(seed).integers(WORDS_IN_TOPIC, size=(lines, length))
    return [[f"t{line % TOPICS}w{word}" for word in row] for line, row in enumerate(picks)]


def documents(lines=160, length=60, seed=0):
    """Like `sentences`, but most words are fillers (topic 9), so a window alone seldom tells the topic."""
    rng = np.random.default_rng(seed)
    return [
        [w if rng.random() < 0.35 else f"t9w{rng.integers(5)}" for w in line] for line in sentences(lines, length, seed)
    ]


def neighbour_purity(matrix, labels):
    """The share of rows whose nearest other row has the same label. Chance is about 1 / TOPICS."""
    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-20)
    cosines = units @ units.T
    np.fill_diagonal(cosines, -2)
    labels = np.asarray(labels)
    return (labels[cosines.argmax(axis=1)] == labels).mean()


def purity(vectors):
    """The share of words whose nearest neighbour is from their own topic."""
    return neighbour_purity(vectors.vectors, [word.split("w")[0] for word in vectors.index_to_key])
