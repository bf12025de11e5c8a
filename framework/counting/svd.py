"""scikit-learn's randomised SVD (Halko, Martinsson and Tropp 2011), with its sparse products on all threads."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from wordlab import memory
from wordlab.errors import InputError
from wordlab.kernels.sparse import SparseRows
from wordlab.training.job import Job

_OVERSAMPLES = 10  # at least; the kernel works on 16 columns at a time, so the rest of those come free


@dataclass(frozen=True)
class Decomposition:
    """matrix ~ U diag(values) V'. Directions beyond the matrix's rank are zero throughout."""

    rows: np.ndarray  # (rows, dim): matrix @ V, which is U diag(values)
    values: np.ndarray  # (dim,) falling
    columns: np.ndarray  # (columns, dim): V

    def powers(self, exponent: float) -> np.ndarray:
        return np.power(self.values, exponent, out=np.zeros_like(self.values), where=self.values > 0)


def check_rank(dim: int, shape: tuple[int, int], rows: str, columns: str) -> None:
    """Refuses a `dim` that a matrix of this shape does not have, or that memory cannot hold."""
    if dim > min(shape):
        raise InputError(
            f"model.dim={dim} is above the rank limit of the matrix, which has {shape[0]:,} {rows} by {shape[1]:,} "
            f"{columns}. Give model.dim={min(shape)} or less, or more text."
        )
    memory.require_rows(2 * sum(shape), dim)  # each side's factor, and the copy that a product or an LU step makes


def decompose(job: Job, matrix: csr_array, dim: int, iterations: int) -> Decomposition:
    """The `dim` leading singular directions. Reports their values to the job's monitor."""
    assert job.settings.threads
    if not matrix.nnz:
        raise InputError(
            f"{type(job.model).__name__}'s weighting left no cell of the matrix above zero, so there is nothing to "
            "decompose. Give more varied text, or weaken options that discard cells, such as model.shift."
        )
    threaded = _Threaded.of(matrix, job.settings.threads)
    # The dense steps gain little from threads, and BLAS's rounding would depend on their number.
    with threadpool_limits(1, "blas"):
        _, values, directions = randomized_svd(
            threaded,
            dim,
            n_oversamples=_OVERSAMPLES + -(dim + _OVERSAMPLES) % 16,
            n_iter=iterations,
            power_iteration_normalizer="LU",
            random_state=np.random.RandomState(np.random.MT19937(job.settings.seed)),
        )
    real = values > 1e-5 * values[0]  # what lies below is float32's rounding
    values, directions = values * real, np.ascontiguousarray(directions.T * real)
    directions[np.diff(threaded.T.indptr) == 0] = 0
    job.monitor.on_series("singular_values", values.tolist())
    return Decomposition(threaded @ directions, values, directions)


def product(matrix: csr_array, dense: np.ndarray, threads: int) -> np.ndarray:
    """`matrix @ dense` in float32."""
    return _rows(matrix).times(dense, threads)


def _rows(matrix: csr_array) -> SparseRows:
    return SparseRows(matrix.indptr, matrix.indices.astype(np.int32, copy=False), matrix.data, matrix.shape[1])


class _Threaded(csr_array):
    """scikit-learn takes only arrays and sparse matrices, so the faster products come as a subclass."""

    @classmethod
    def of(cls, matrix: csr_array, threads: int) -> "_Threaded":
        return cls._pair(matrix, matrix.T.tocsr(), threads)

    @classmethod
    def _pair(cls, matrix: csr_array, transposed: csr_array, threads: int) -> "_Threaded":
        made = cls(matrix)
        made._checked, made._both, made._threads = _rows(matrix), (matrix, transposed), threads
        return made

    @cached_property
    def T(self) -> "_Threaded":
        return self._pair(self._both[1], self._both[0], self._threads)

    def __matmul__(self, dense: Any) -> np.ndarray:
        return self._checked.times(dense, self._threads)

    def __rmatmul__(self, dense: Any) -> np.ndarray:
        return (self.T @ dense.T).T
