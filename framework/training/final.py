"""Makes a model's word vectors from its input and output rows."""

from contextlib import suppress

import numpy as np

from wordlab import cache

CHOICES = ("input", "output", "sum", "mean")
_MOST_IN_MEMORY = 2**27  # bytes


def new_matrix(rows: int, dim: int) -> np.ndarray:
    """Room for a copy of some weights. A large one is a mapped file, which the system can page out."""
    if 4 * rows * dim > _MOST_IN_MEMORY:
        with suppress(OSError, cache.CacheError), cache.scratch() as folder:  # a full disk must not cost the model
            return cache.on_disk(folder, rows * dim, np.float32).reshape(rows, dim)
    return np.empty((rows, dim), np.float32)


def combined(inputs: np.ndarray, outputs: np.ndarray, choice: str) -> np.ndarray:
    """A new array, by one of `CHOICES`."""
    vectors = new_matrix(*inputs.shape)
    vectors[:] = outputs if choice == "output" else inputs
    if choice in ("sum", "mean"):
        vectors += outputs
    if choice == "mean":
        vectors /= 2
    return vectors


def center(vectors: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
    """Subtracts the mean of all rows, or of the `counted` ones, in place, and returns that mean."""
    mean = vectors.mean(axis=0, dtype=np.float64, where=True if counted is None else counted[:, None])
    mean = mean.astype(np.float32)
    vectors -= mean
    return mean
