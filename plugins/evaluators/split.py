"""A seeded, stratified split that does not depend on the order of the rows."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np


def shuffled(texts: Sequence[str], labels: Sequence[str], seed: int) -> list[int]:
    """The rows in a random order that follows from their contents and the seed alone."""
    return [row for rows in _copies(texts, labels, seed) for row in rows]


def stratified(texts: Sequence[str], labels: Sequence[str], fraction: float, seed: int) -> tuple[list[int], list[int]]:
    """The training rows, shuffled, and the test rows, in their order: `fraction` of each label.

    Copies of a text stay on one side, since a copy among the training rows would give its label away.
    Every label keeps a training row.
    """
    copies = _copies(texts, labels, seed)
    room = {label: min(round(fraction * size), size - 1) for label, size in Counter(labels).items()}
    test: set[int] = set()
    for rows in copies:
        needed = Counter(labels[row] for row in rows)
        if all(room[label] >= size for label, size in needed.items()):
            test.update(rows)
            room.update({label: room[label] - size for label, size in needed.items()})
    return [row for rows in copies for row in rows if row not in test], sorted(test)


def validation_mask(classes: np.ndarray) -> np.ndarray:
    """Marks every fifth row of each class, for rows that are shuffled already."""
    held = np.zeros(len(classes), bool)
    for each in np.unique(classes):
        held[np.flatnonzero(classes == each)[4::5]] = True
    return held


def _copies(texts: Sequence[str], labels: Sequence[str], seed: int) -> list[list[int]]:
    """The rows of each text, whatever its spacing and Unicode form. The texts are in the order of a seeded hash."""
    copies: dict[bytes, list[int]] = {}
    for row in sorted(range(len(texts)), key=labels.__getitem__):
        text = " ".join(unicodedata.normalize("NFC", texts[row]).split())
        copies.setdefault(hashlib.sha256(f"{seed} {text}".encode(errors="surrogatepass")).digest(), []).append(row)
    return [copies[key] for key in sorted(copies)]
