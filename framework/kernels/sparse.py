"""A sparse matrix that the kernels may read, and its product with a dense one."""

from itertools import pairwise

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import check_ids, pointer, simd
from wordlab.kernels.plan import Table, check_starts
from wordlab.parallel import threaded_map

_TASK_CELLS = 1 << 18


def row_spans(starts: np.ndarray, size: int = _TASK_CELLS) -> list[tuple[int, int]]:
    """Cuts rows, of which row r covers starts[r]:starts[r + 1], into spans of one row plus at most `size`."""
    holders = np.searchsorted(starts, np.arange(0, starts[-1], size), "right") - 1
    return list(pairwise(np.unique(np.concatenate([[0], holders, [len(starts) - 1]])).tolist()))


class SparseRows:
    """A checked CSR matrix: row r has `values` at `columns`, from starts[r] to starts[r + 1]."""

    def __init__(self, starts: np.ndarray, columns: np.ndarray, values: np.ndarray, width: int) -> None:
        self.starts, self.shape = np.array(starts, np.int64), (len(starts) - 1, width)
        check_starts(self.starts, len(columns))
        columns = columns.copy() if columns.flags.writeable else columns  # so that it cannot change once checked
        self.columns, self.values = pointer(columns, np.int32), pointer(values, np.float32, columns.shape)
        check_ids(columns, width, "Columns")

    def times(self, dense: np.ndarray, threads: int) -> np.ndarray:
        """The float32 product. Each row is summed by one thread, so their number does not change it."""
        if dense.ndim != 2 or len(dense) != self.shape[1]:
            raise InputError(f"Cannot multiply matrices of shapes {self.shape} and {dense.shape}.")
        out, kernel = Table(self.shape[0], dense.shape[1]), simd().lib.wl_sparse_product
        width, factor = out.stride, pointer(Table.of(dense).padded, np.float32, (None, out.stride))

        def multiply(span: tuple[int, int]) -> None:
            starts, rows = pointer(self.starts[span[0] :], np.int64), out.padded[slice(*span)]
            kernel(starts, self.columns, self.values, len(rows), factor, width, pointer(rows, np.float32, rows.shape))

        with threaded_map(multiply, row_spans(self.starts), threads) as finished:
            list(finished)
        return out.values
