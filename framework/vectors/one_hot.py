"""One-hot vectors, which need no matrix."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wordlab.errors import InputError
from wordlab.vectors.queries import Vectors
from wordlab.vectors.table import Key

MAX_EXPORTED = 5000  # words; other tools' formats spell out every zero


class OneHotVectors(Vectors):
    """Key i has a 1 in column i. `vectors` is a SciPy sparse identity matrix."""

    def __init__(self, keys: Iterable[str]) -> None:
        from scipy.sparse import eye_array

        keys = list(keys)
        super().__init__(keys, eye_array(len(keys), dtype=np.float32, format="csr"))

    def get_vector(self, key: Key, norm: bool = False) -> np.ndarray:
        return self.unit_vectors([key]).toarray()[0]

    def get_normed_vectors(self) -> Any:
        return self.vectors.copy()

    def unit_vectors(self, keys: Sequence[Key]) -> Any:
        return self.vectors[[self.get_index(key) for key in keys]]

    def dense_rows(self, start: int, stop: int) -> np.ndarray:
        if len(self) > MAX_EXPORTED:
            raise InputError(
                f"Written out, {len(self):,} one-hot vectors would take {4e-9 * len(self) ** 2:.1f} GB, nearly all "
                f"zeros. Keep the model folder, or train with corpus.max_vocab={MAX_EXPORTED}."
            )
        return self.vectors[start:stop].toarray()

    def _adopt(self, matrix: Any) -> Any:
        if hasattr(self, "_matrix"):
            raise InputError("One-hot vectors cannot be changed. Make new ones with Vectors(keys, matrix).")
        return matrix

    def _lengths(self) -> np.ndarray:
        return np.ones(len(self))

    def _products(self, units: Any, rows: slice) -> np.ndarray:
        columns = units[:, rows]
        return np.array(columns, np.float32, order="C") if isinstance(columns, np.ndarray) else columns.toarray()
