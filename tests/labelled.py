"""Small labelled files, for the tests of tasks."""

import csv

import numpy as np

from wordlab import Trained, Vectors

LABELS = ("bad", "fair", "good")
WORDS = [f"{label}{number}" for label in (*LABELS, "any") for number in range(10)]


def reviews(size=150, length=12, signal=0.5, seed=0):
    """(text, label) rows, sorted by label. Each word is one of its label's own with probability `signal`."""
    rng = np.random.default_rng(seed)

    def text(label):
        return " ".join(f"{label if rng.random() < signal else 'any'}{rng.integers(10)}" for _ in range(length))

    return [(text(label), label) for label in LABELS for _ in range(size // 3)]


def write(path, rows, header=("text", "label")):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def word_vectors(informative=True):
    """Like a vector file: the words of a label lie together, or all words lie at random on a plane."""
    rng = np.random.default_rng(0)
    matrix = np.eye(4).repeat(10, axis=0) + 0.1 * rng.normal(size=(40, 4)) if informative else rng.normal(size=(40, 2))
    return Trained(Vectors(WORDS, matrix))
