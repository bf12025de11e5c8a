"""One step of the engine, opened for an objective that is written in NumPy."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import check_ids, pointer
from wordlab.kernels.plan import Targets, Weights


class Step:
    """A batch of examples. Example e predicts words[e] from the hidden row hidden[owners[e]].

    An objective trains on it in one of two ways: `score` some rows and `descend` on them, or work on `hidden`
    and `outputs` directly and call `move_hidden`. A step is valid only during the call that receives it.
    """

    def __init__(self, module: Any, plan: Any, worker: Any, state: Any, weights: Weights, targets: Targets) -> None:
        self._module, self._worker, self._state, self._weights = module, worker, state, weights
        self.targets, self._plan, self._draws = targets, plan, 0
        self.lr: float = state.lr
        self.frozen = weights.frozen_outputs  # if so, leave `outputs` as it is
        self.outputs = weights.outputs.padded[: targets.rows]  # as wide as `hidden`
        self.words = self._view("words", np.uint32, state.word_starts[state.rows]).copy()

    def __enter__(self) -> Self:
        self._rows("change")[:] = 0
        return self

    def __exit__(self, *error: object) -> None:
        self._state = None

    @cached_property
    def rng(self) -> np.random.Generator:
        """Seeded from the run's seed and the place in the corpus."""
        return np.random.default_rng(self._open().seed)

    @cached_property
    def hidden(self) -> np.ndarray:
        """(hidden rows, width), where width includes zero padding."""
        return self._rows("hidden").copy()

    @cached_property
    def owners(self) -> np.ndarray:
        return self._owners("word_starts")

    def noise(self, negatives: int) -> np.ndarray:
        """(examples, negatives) rows, drawn from the objective's noise distribution."""
        self._draws += 1
        seed = (self._open().seed + self._draws * 0x2545F4914F6CDD1D) % 2**64  # far cheaper than making `rng`
        return self.targets.sampler.draw((len(self.words), negatives), seed)

    def score(self, ids: np.ndarray) -> np.ndarray:
        """The dot product of each example's hidden row with its (examples, width) output rows `ids`."""
        scores = np.empty(np.size(ids) + 4, np.float32)  # the kernel writes in fours
        self._module.lib.wl_score(*self._chosen(ids), pointer(scores, np.float32))
        return scores[:-4].reshape(np.shape(ids))

    def descend(self, ids: np.ndarray, gradient: np.ndarray) -> None:
        """Moves hidden and output rows against `gradient`, the loss's derivative by those scores. Call it once."""
        descent = np.ascontiguousarray(np.multiply(gradient, -self.lr, dtype=np.float32))
        self._module.lib.wl_update(*self._chosen(ids), pointer(descent, np.float32, np.shape(ids)))

    def move_hidden(self, change: np.ndarray) -> None:
        """Has `change` added to the rows that each hidden row was made from."""
        self._rows("change")[:] = change

    def inputs(self) -> tuple[np.ndarray, np.ndarray]:
        """(owner, row) for each input row of the step. Document d has the row -1 - d."""
        owners = self._owners("input_starts")
        addresses = self._view("inputs", np.int64, len(owners))
        rows = np.zeros(len(owners), np.int64)
        for table, is_document in ((self._weights.inputs, False), (self._weights.documents, True)):
            if table is not None:
                row = (addresses - table.padded.ctypes.data) // table.padded.strides[0]
                np.copyto(rows, -1 - row if is_document else row, where=(row >= 0) & (row < len(table)))
        return owners, rows

    def cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """(owner, output row, positive weight, total weight) of each target that the engine chose itself."""
        if not self._plan.targets:
            raise InputError("Under an objective in NumPy the engine chooses no cells.")
        rows, shared = self._open().rows, self._plan.by_target
        owners = np.repeat(np.arange(rows), self._state.cell_starts[1]) if shared else self._owners("cell_starts")
        repeats = rows if shared else 1
        columns = (("cell_ids", np.uint32), ("positive", np.float32), ("total", np.float32))
        ids, positive, total = (np.tile(self._view(n, t, len(owners) // repeats), repeats) for n, t in columns)
        return owners, ids, positive, total

    def _chosen(self, ids: np.ndarray) -> tuple[Any, ...]:
        self._open()
        if self._plan.targets:
            raise InputError("Under a loss in C the engine chooses the rows, so this step can only be looked at.")
        ids = np.asarray(ids)
        if ids.ndim != 2 or len(ids) != self._state.word_starts[self._state.rows] or ids.dtype.kind not in "iu":
            raise InputError(f"Target rows must be integers of shape ({len(self.words)}, width), found {ids.shape}.")
        if ids.size >= 2**31:
            raise InputError(f"{ids.shape[1]} target rows for each example are too many.")
        check_ids(ids, self.targets.rows, "Target rows")
        scratch = self._module.ffi.from_buffer("float *[]", np.empty(ids.size, np.uintp))
        return (
            self._worker,
            pointer(np.ascontiguousarray(ids, np.uint32), np.uint32, ids.shape),
            ids.shape[1],
            scratch,
        )

    def _open(self) -> Any:
        if self._state is None:
            raise InputError("This step is over. Use a step only during the call that receives it.")
        return self._state

    def _view(self, name: str, dtype: type, count: int) -> np.ndarray:
        memory = self._module.ffi.buffer(getattr(self._open(), name), count * np.dtype(dtype).itemsize)
        return np.frombuffer(memory, dtype)

    def _rows(self, name: str) -> np.ndarray:
        width = self._weights.outputs.padded.shape[1]
        return self._view(name, np.float32, self._open().rows * width).reshape(-1, width)

    def _owners(self, name: str) -> np.ndarray:
        lengths = np.diff(self._view(name, np.int32, self._open().rows + 1))
        return np.repeat(np.arange(len(lengths)), lengths)
