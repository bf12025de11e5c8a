"""The inverted index, and the counting of co-occurrences from it."""

import threading
from collections.abc import Callable

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import pointer, scalar
from wordlab.kernels.plan import check_starts
from wordlab.kernels.sparse import row_spans

_BREAK = 2**32 - 1
_CALL_TOKENS = 1 << 22  # Ctrl-C waits for a call to return


class Index:
    """A text, and where each word stands in it. Word w is indexed `occurrences[w]` times; 0 leaves it out.

    `allocate(length, dtype)` provides the two large arrays, which take `Index.size` bytes.
    """

    def __init__(
        self,
        ids: np.ndarray,
        offsets: np.ndarray,
        occurrences: np.ndarray,
        allocate: Callable[[int, type], np.ndarray] = np.empty,
    ) -> None:
        tokens = pointer(ids, np.uint32)
        check_starts(offsets, len(ids))
        self.words, self.starts = len(occurrences), np.concatenate([[0], np.cumsum(occurrences, dtype=np.int64)])
        check_starts(self.starts, total := int(self.starts[-1]))
        self.starts.flags.writeable = False
        text = allocate(total + len(offsets), np.uint32)
        self._arrays = {  # the struct does not keep them alive
            "text": pointer(text, np.uint32, (total + len(offsets),), writable=True),
            "positions": pointer(allocate(total, np.int64), np.int64, (total,), writable=True),
            "starts": pointer(self.starts, np.int64),
            "ends": pointer(self.starts[:-1].copy(), np.int64),
        }
        text[0] = _BREAK
        self._index = scalar().ffi.new("wl_index *", {"words": self.words, "length": 1, **self._arrays})
        self._own = threading.local()
        for first, stop in row_spans(offsets, _CALL_TOKENS):
            scalar().lib.wl_index_lines(self._index, tokens, pointer(offsets[first:], np.int64), stop - first)

    @staticmethod
    def size(occurrences: np.ndarray, lines: int) -> int:
        return 12 * int(occurrences.sum()) + 4 * (lines + 1)

    def count(
        self, first: int, stop: int, weights: np.ndarray, left: bool, right: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Rows first..stop as (sizes, columns, values). `weights[d - 1]` is for distance d. Threads may share it."""
        if not 0 <= first <= stop <= self.words or not (weights > 0).all():
            raise InputError(f"Give rows within 0..{self.words} and positive weights; found {first}..{stop}.")
        if not hasattr(self._own, "scratch"):
            self._own.scratch = (
                pointer(np.zeros(self.words), np.float64),
                pointer(np.zeros(65 * (self.words // 4096 + 1), np.uint64), np.uint64),
                pointer(np.empty(self.words + 1, np.uint32), np.uint32),
            )
        reach = len(weights) * bool(left), len(weights) * bool(right)
        room = np.minimum(np.diff(self.starts[first : stop + 1]) * sum(reach), self.words).sum()
        columns, values, sizes = np.empty(room, np.int32), np.empty(room, np.float32), np.empty(stop - first, np.int64)
        outputs = pointer(columns, np.int32), pointer(values, np.float32), pointer(sizes, np.int64)
        window = pointer(weights, np.float64), *reach
        scalar().lib.wl_count_rows(self._index, first, stop, *window, *self._own.scratch, *outputs)
        return sizes, columns[: sizes.sum()], values[: sizes.sum()]
