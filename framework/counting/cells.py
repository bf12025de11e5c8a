"""Sums and formulas over the non-zero cells of a sparse matrix, in spans that stay in the processor's cache."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from wordlab.kernels.sparse import row_spans
from wordlab.parallel import threaded_map

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def margins(matrix: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The sums of the rows and of the columns, in float64."""
    rows, columns = np.zeros(matrix.shape[0]), np.zeros(matrix.shape[1])
    for first, stop in row_spans(matrix.indptr, 1 << 21):
        part = matrix[first:stop].astype(np.float64, copy=False)
        rows[first:stop] = part @ np.ones(len(columns))
        columns += np.ones(stop - first) @ part
    return rows, columns


def positive_part(
    matrix: csr_array, formula: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray], threads: int
) -> csr_array:
    """The float32 matrix of `formula(values, rows, columns)` at the non-zero cells, where that is above zero."""

    from scipy.sparse import csr_array, vstack

    def apply(span: tuple[int, int]) -> csr_array:
        starts = matrix.indptr[span[0] : span[1] + 1]
        cells, rows = slice(starts[0], starts[-1]), np.repeat(np.arange(*span), np.diff(starts))
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.fmax(formula(matrix.data[cells], rows, matrix.indices[cells]), 0, dtype=np.float32)
        part = csr_array(
            (values, matrix.indices[cells].copy(), starts - starts[0]), shape=(len(starts) - 1, matrix.shape[1])
        )
        part.eliminate_zeros()
        return part

    with threaded_map(apply, row_spans(matrix.indptr), threads) as parts:
        return vstack(list(parts), format="csr")
