"""Keys and their rows: the look-ups and products that every query and evaluator is built on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordlab.errors import InputError, UnknownWordError
from wordlab.vectors.spelling import UnknownKey

Key = str | int | np.integer  # a whole number is a row's position
_FLOAT32 = np.finfo(np.float32)


class Table:
    """A matrix whose rows have names.

    A subclass that can make vectors for unseen keys overrides `get_vector` and `__contains__`. One that
    holds another kind of matrix overrides the methods that read it, as `OneHotVectors` does.
    """

    def __init__(self, keys: Iterable[str], matrix: ArrayLike) -> None:
        """A float32 `matrix` is shared, not copied: do not change it afterwards."""
        self.index_to_key = keys.tolist() if isinstance(keys, np.ndarray) else list(keys)
        if not all(issubclass(kind, str) for kind in set(map(type, self.index_to_key))):
            odd = next(key for key in self.index_to_key if not isinstance(key, str))
            raise InputError(f"The key {odd!r} is not text. Convert the keys with str.")
        self.key_to_index = dict(zip(self.index_to_key, range(len(self)), strict=True))
        if len(self.key_to_index) < len(self):
            key, times = Counter(self.index_to_key).most_common(1)[0]
            raise InputError(f"The key {key!r} occurs {times} times. Give each row its own key.")
        self.vectors = matrix

    @property
    def vectors(self) -> Any:
        """(keys, vector_size) float32. Read-only, as the norms are cached: assign a new one to change it."""
        return self._matrix

    @vectors.setter
    def vectors(self, matrix: ArrayLike) -> None:
        adopted = self._adopt(matrix)
        if adopted.ndim != 2 or adopted.shape[0] != len(self) or adopted.shape[1] == 0:
            raise InputError(
                f"There are {len(self):,} keys and a matrix of shape {adopted.shape}. "
                "Give one row of numbers for each key."
            )
        self._matrix = adopted
        self._inverse: np.ndarray | None = None

    @property
    def vector_size(self) -> int:
        return int(self._matrix.shape[1])

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __contains__(self, key: object) -> bool:
        return key in self.key_to_index

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} keys, {self.vector_size} dimensions>"

    def __getitem__(self, keys: Key | Iterable[Key]) -> np.ndarray:
        """One key's vector, or a matrix with a row for each of several keys."""
        if isinstance(keys, Key) or not isinstance(keys, Iterable):
            return self.get_vector(keys)
        return np.array([self.get_vector(key) for key in keys], np.float32).reshape(-1, self.vector_size)

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The key's row."""
        if not isinstance(key, Key):
            raise InputError(f"{key!r} is not a key. Give a word or a row number.")
        index = self.key_to_index.get(key, -1) if isinstance(key, str) else int(key)
        if 0 <= index < len(self):
            return index
        if default is not None:
            return default
        if isinstance(key, str):
            raise UnknownWordError(UnknownKey(key, self.key_to_index))
        raise UnknownWordError(f"There is no row {key}. The rows are 0..{len(self) - 1}.")

    def get_vector(self, key: Key, norm: bool = False) -> np.ndarray:
        """The key's vector, with length 1 if `norm`."""
        vector = self._matrix[self.get_index(key)]
        return unit(vector) if norm else vector

    def get_normed_vectors(self) -> np.ndarray:
        """A copy of `vectors` with rows of length 1. Zero rows stay zero."""
        return self._matrix * self._inverse_lengths()[:, None]

    def dense_rows(self, start: int, stop: int) -> np.ndarray:
        """The rows `start:stop` as an array, for another tool."""
        return self._matrix[start:stop]

    def unit_vectors(self, keys: Sequence[Key]) -> Any:
        """A row of length 1 for each key, in the form that `cosines` takes."""
        return unit(self[keys])

    def cosines(self, units: Any, start: int = 0, stop: int | None = None) -> np.ndarray:
        """(units, rows) float32: the cosine of each unit vector with each of the rows `start:stop`."""
        cosines = self._products(units, slice(start, stop))
        return cosines.clip(-1, 1, out=cosines)

    def similarities(self, left: Sequence[Key], right: Sequence[Key]) -> np.ndarray:
        """The cosine of each key in `left` with the key at the same place in `right`."""
        if len(left) != len(right):
            raise InputError(f"There are {len(left)} keys on the left and {len(right)} on the right. Give pairs.")
        return (self.unit_vectors(left) * self.unit_vectors(right)).sum(axis=1).clip(-1, 1)

    def check_finite(self) -> None:
        """Raises InputError if a vector holds NaN or infinity."""
        self._inverse_lengths()

    def _inverse_lengths(self) -> np.ndarray:
        if self._inverse is None:
            self._inverse = _invert(self._lengths(), self.index_to_key)
        return self._inverse

    def _adopt(self, matrix: Any) -> Any:
        view = as_floats(matrix).view()
        view.flags.writeable = False
        return view

    def _lengths(self) -> np.ndarray:
        return _row_lengths(self._matrix)

    def _products(self, units: Any, rows: slice) -> np.ndarray:
        """`units` times the normalised `rows`, as a new C-ordered array."""
        block, inverse = self._matrix[rows], self._inverse_lengths()[rows]
        if len(units) > self.vector_size:  # scale whichever is smaller, the rows or the products
            return units @ (block * inverse[:, None]).T
        products = units @ block.T
        products *= inverse
        return products


def as_floats(values: Any) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):  # what overflows is refused as infinite when it is used
            return np.asarray(values, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"Vectors must be arrays of numbers with rows of one length: {error}.") from None


def unit(vectors: np.ndarray) -> np.ndarray:
    """One vector, or each row of a matrix, scaled to length 1. Zero stays zero."""
    rows = np.atleast_2d(vectors)
    return (rows * _invert(_row_lengths(rows))[:, None]).reshape(vectors.shape)


def _row_lengths(rows: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        squares = np.einsum("ij,ij->i", rows, rows).astype(np.float64)
        if not np.all((squares > 1e-30) & (squares < 1e30)):  # float32 may have under- or overflowed
            squares = np.einsum("ij,ij->i", rows, rows, dtype=np.float64)
    return np.sqrt(squares)


def _invert(lengths: np.ndarray, keys: Sequence[str] = ()) -> np.ndarray:
    """1 / length as float32, and 0 for a zero vector, so that its cosine with anything is 0."""
    usable = lengths < _FLOAT32.max / 2
    if not usable.all():
        which = f"The vector of {keys[int(usable.argmin())]!r}" if keys else "A vector"
        raise InputError(f"{which} holds NaN, infinity or numbers too large for float32. Remove or replace it.")
    return np.divide(1, lengths, out=np.zeros(len(lengths), np.float32), where=lengths > _FLOAT32.tiny)
