"""GloVe's tiles, weights and steps. csrc/tile.h describes a tile."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import check_ids, pointer, scalar, simd
from wordlab.kernels.plan import Table
from wordlab.kernels.sparse import SparseRows

TILE = np.dtype([("words", "u2", 4), ("contexts", "u2", (4, 4)), ("levels", "u2", (4, 4))])
LEVELS = MAX_CLASS_SIZE = 1 << 16
MAX_CLASSES = 1024  # MOST_CLASSES in csrc/scalar/tiling.c
_LINE = 16
_FROZEN = 1e30  # an AdaGrad sum under which no step moves a weight


def level_counts() -> np.ndarray:
    """The count that each level stands for."""
    return ((np.arange(LEVELS, dtype=np.uint32) + ((127 - 16) << 10)) << 13).view(np.float32)


def make_tiles(matrix: SparseRows, classes: int, first: int, step: int) -> tuple[np.ndarray, np.ndarray]:
    """The tiles of rows first, first + step, ..., and the bounds (classes + 1) between their classes of context."""
    if classes.bit_count() != 1 or not max(matrix.shape) / MAX_CLASS_SIZE <= classes <= MAX_CLASSES:
        raise InputError(f"A matrix of shape {matrix.shape} cannot be cut into {classes} classes.")
    if not (0 <= first < 2**62 and 1 <= step < 2**62) or step % classes:
        raise InputError(f"Rows from {first} in steps of {step} are not of one class among {classes}.")
    lib, starts = scalar().lib, pointer(matrix.starts, np.int64)
    rows, runs = (matrix.shape[0], first, step, classes.bit_length() - 1), np.zeros(classes, np.int64)
    lib.wl_count_runs(starts, matrix.columns, *rows, pointer(runs, np.int64))
    bounds = np.concatenate([[0], np.cumsum(-(-runs // 4))])
    tiles = np.zeros(bounds[-1], TILE)
    lib.wl_fill_tiles(starts, matrix.columns, matrix.values, *rows, pointer(bounds, np.int64), _bytes(tiles))
    return tiles, bounds


@dataclass(frozen=True)
class Blocks:
    """A tiled matrix. Block (r, c) is tiles[bounds[r, p, c]:bounds[r, p, c + 1]], for each piece p in turn."""

    tiles: np.ndarray  # TILE
    bounds: np.ndarray  # (classes, pieces, classes + 1) int64

    def __post_init__(self) -> None:
        check_ids(self.bounds, len(self.tiles) + 1, "The bounds of blocks")
        if (np.diff(self.bounds) < 0).any():
            raise InputError("The bounds of blocks must not fall.")

    @property
    def classes(self) -> int:
        return len(self.bounds)


class Factors:
    """Word and context vectors with their biases and AdaGrad sums. Side 0 is the words and side 1 the contexts.

    A word's row is (vector, bias, 1) and a context's (vector, 1, bias). Rows are stored class by class.
    """

    def __init__(self, words: int, dim: int, classes: int, lr: float, rng: np.random.Generator) -> None:
        if min(words, dim, classes) < 1:
            raise InputError(f"Expected 1 or more words, dimensions and classes; found {words}, {dim} and {classes}.")
        self.words, self.dim, self.classes, self.class_size = words, dim, classes, -(-words // classes)
        lines = -(-(dim + 2) // _LINE)
        table = Table(2 * classes * self.class_size, 2 * lines * _LINE)
        self.state = table.padded.reshape(2, classes, self.class_size, lines, 2, _LINE)
        self.state[..., 1, :] = 1
        for side, one in (0, dim + 1), (1, dim):
            for rows in self.state[side]:
                start = np.zeros((self.class_size, lines * _LINE), np.float32)
                start[:, : dim + 2] = (rng.random((self.class_size, dim + 2), np.float32) - 0.5) / dim
                rows[:, :, 0] = start.reshape(-1, lines, _LINE)
                rows[:, one // _LINE, :, one % _LINE] = 1, _FROZEN
        self._tables = [pointer(side.reshape(-1), np.float32) for side in self.state]
        self._lib = simd().lib
        self._model = simd().ffi.new("wl_glove *", (*self._tables, classes, self.class_size, lines, lr))

    def vectors(self, side: int, allocate: Callable[[int, int], np.ndarray] | None = None) -> np.ndarray:
        """A copy, (words, dim), in order of id, in a float32 matrix from `allocate` if that is given."""
        return self._columns(side, np.arange(self.dim), allocate)

    def biases(self, side: int) -> np.ndarray:
        return self._columns(side, np.array([self.dim + side]))[:, 0]

    def _columns(
        self, side: int, columns: np.ndarray, allocate: Callable[[int, int], np.ndarray] | None = None
    ) -> np.ndarray:
        shape = self.class_size * self.classes, len(columns)
        out = (allocate(*shape) if allocate else np.empty(shape, np.float32)).reshape(self.class_size, self.classes, -1)
        for number, rows in enumerate(self.state[side]):
            out[:, number] = rows[:, columns // _LINE, 0, columns % _LINE]
        return out.reshape(-1, len(columns))[: self.words]

    def train(
        self, blocks: Blocks, diagonal: int, levels: np.ndarray, on_threads: Callable[[Callable[[], None]], object]
    ) -> float:
        """Trains one diagonal by least squares and returns its summed loss.

        `levels` (LEVELS, 2) holds targets and weights. `on_threads(work)` runs `work` once on each thread.
        """
        bounds = pointer(blocks.bounds, np.int64, (self.classes, None, self.classes + 1))
        where = _bytes(blocks.tiles), bounds, blocks.bounds.shape[1], diagonal % self.classes
        losses, turn = np.zeros(self.classes), pointer(np.zeros(1, np.int64), np.int64)
        shared = pointer(levels, np.float32, (LEVELS, 2)), turn, pointer(losses, np.float64)
        on_threads(lambda: self._lib.wl_glove_train(self._model, *where, *shared))
        return float(losses.sum())

    def runs(self, words: np.ndarray, contexts: np.ndarray) -> np.ndarray:
        """Word ids (n,) and context ids (n, 4), as `step` takes them."""
        ids = np.column_stack([words, contexts]).astype(np.int64)
        return ids % self.classes * self.class_size + ids // self.classes

    def step(self, runs: np.ndarray, gradient_of: Callable[[np.ndarray], np.ndarray]) -> None:
        """Scores `runs`, and descends along `gradient_of(scores)`. Both are (n, 4) float32."""
        runs = np.array(runs, order="C")  # a copy, since `gradient_of` runs after the check
        rows, scores = pointer(runs, np.int64, (None, 5)), np.empty((len(runs), 4), np.float32)
        check_ids(runs, self.classes * self.class_size, "Rows")
        self._lib.wl_glove_score(self._model, rows, len(runs), pointer(scores, np.float32, scores.shape))
        gradient = pointer(gradient_of(scores), np.float32, (len(runs), 4))
        self._lib.wl_glove_descend(self._model, rows, len(runs), gradient)


def _bytes(tiles: np.ndarray) -> Any:
    if tiles.dtype != TILE or tiles.ndim != 1:
        raise InputError(f"Expected one row of tiles, found an array of {tiles.dtype} and shape {tiles.shape}.")
    return pointer(tiles.view(np.uint8), np.uint8)
