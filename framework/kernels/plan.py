"""What the engine is told before a run: the text, the model's layout, the weights and the objective's rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import check_ids
from wordlab.kernels.tables import Sampler

MAX_DIM = 10_000
MAX_WINDOW = 1_000
MAX_NEGATIVES = 1_000
ABI_VERSION = 1  # WL_ABI_VERSION in include/wordlab_objective.h

#: One piece of work: tokens start..stop, the first of them in `line`. Mirrors wl_span.
SPAN = np.dtype(
    [("start", "i8"), ("stop", "i8"), ("line", "i8"), ("seed", "u8"), ("lr_start", "f4"), ("lr_stop", "f4")]
)


@dataclass(frozen=True)
class Text:
    """Word ids in lines. Line i is ids[offsets[i]:offsets[i + 1]]; ids from len(keep) up are skipped."""

    ids: np.ndarray  # uint32
    offsets: np.ndarray  # int64
    keep: np.ndarray  # each word's chance of surviving subsampling


@dataclass(frozen=True)
class RowLists:
    """A list of rows for each word: word w has rows[starts[w]:starts[w + 1]]."""

    starts: np.ndarray  # int64
    rows: np.ndarray  # uint32

    def copy(self) -> "RowLists":
        return RowLists(np.array(self.starts), np.array(self.rows))

    def longest(self, words: int, limit: int) -> int:
        """The length of the longest list, once the lists are known to suit `words` words and `limit` rows."""
        check_starts(self.starts, len(self.rows))
        lengths = np.diff(self.starts)
        if len(lengths) != words or not lengths.all():
            raise InputError(f"Each of the {words} words needs a list of one or more rows.")
        check_ids(self.rows, limit, "Listed rows")
        return int(lengths.max())


@dataclass(frozen=True)
class Layout:
    """A model, as the engine sees it: which rows make a hidden row, and which words that row predicts."""

    word_to_window: bool = False  # skip-gram
    window_to_word: bool = False  # CBOW
    document_to_words: bool = False  # PV-DBOW
    document_in_window: bool = False  # PV-DM: the document's row joins the window's
    window: int = 5
    dynamic_window: bool = True
    preceding_only: bool = False
    combine: str = "mean"  # or "sum", or "concatenate", which takes an extra input row to fill gaps
    exact_gradient: bool = False  # a mean's gradient is divided among its rows; otherwise each gets it whole

    @property
    def documents(self) -> bool:
        return self.document_to_words or self.document_in_window

    @property
    def trains_words(self) -> bool:
        """Whether words' input rows take part."""
        return self.word_to_window or self.window_to_word

    def for_inference(self) -> "Layout":
        """Without the examples that no document takes part in."""
        return replace(self, word_to_window=False, window_to_word=self.document_in_window)

    @property
    def reach(self) -> int:
        """The most words in a window."""
        return self.window * (1 if self.preceding_only else 2)

    @property
    def slots(self) -> int:
        """The width of a hidden row, in input rows."""
        return self.reach + bool(self.document_in_window) if self.combine == "concatenate" else 1


@dataclass(frozen=True, eq=False)
class Targets:
    """An objective's output table, and which of its rows each example is scored against."""

    rows: int  # in the table
    own: RowLists | None = None  # each word's own rows; by default word w has the one row w
    labels: np.ndarray | None = None  # 1 or 0 for each entry of own.rows; by default 1
    noise: np.ndarray | None = None  # a weight for each row, by which `negatives` more rows are drawn
    negatives: int = 0

    @cached_property
    def sampler(self) -> Sampler:
        if self.noise is None or len(self.noise) != self.rows:
            raise InputError(f"Drawing negatives needs a noise weight for each of the {self.rows} output rows.")
        return Sampler(self.noise)


@dataclass(frozen=True)
class CLoss:
    """A loss written in C against wordlab_objective.h."""

    function: Any  # a CFFI pointer to the function that WL_LOSS defined
    abi_version: int  # WL_ABI_VERSION as the plugin was compiled with it
    state: np.ndarray | None = None  # float32; the function receives it as `state`


class Table:
    """Weights as the kernels want them: each row starts on a cache line, and is padded with zeros.

    `values` is the (rows, dim) view without the padding, or (rows, slots, dim) for concatenated rows.
    """

    def __init__(self, rows: int, dim: int, slots: int = 1) -> None:
        self.dim, self.stride = dim, self.stride_of(dim)
        size = rows * slots * self.stride
        memory = np.zeros(size + 16, np.float32)
        skip = -memory.ctypes.data % 64 // 4
        self.padded = memory[skip : skip + size].reshape(rows, slots * self.stride)
        self.values = self.padded.reshape(self.shape_of(rows, self.stride, slots))[..., :dim]

    def __len__(self) -> int:
        return len(self.padded)

    @staticmethod
    def stride_of(dim: int) -> int:
        return -(-dim // 16) * 16

    @staticmethod
    def shape_of(rows: int, dim: int, slots: int) -> tuple[int, ...]:
        return (rows, dim) if slots == 1 else (rows, slots, dim)

    @classmethod
    def of(cls, values: np.ndarray) -> "Table":
        """A padded copy of `values`."""
        table = cls(len(values), values.shape[-1], values.shape[1] if values.ndim == 3 else 1)
        table.values[:] = values
        return table


@dataclass
class Weights:
    """What the engine trains. `outputs` may be the same table as `inputs`."""

    inputs: Table
    outputs: Table
    documents: Table | None = None
    subwords: RowLists | None = None  # each word's input rows; by default word w has the one row w
    frozen_inputs: np.ndarray | None = None  # bool, for each input row
    frozen_outputs: bool = False


@dataclass(frozen=True)
class Pace:
    """How the work is cut up. engine.h explains each field."""

    longest_span: int
    mix_spans: bool = False
    by_target: bool = False
    step_rows: int = 1
    noise_sharing: int = 1
    noise_lifetime: int = 1
    noise_pool: int = 0
    row_words: int = 1
    private_rows: int = 0
    merge_steps: int = 1
    merge_share: float = 1.0


def check_starts(starts: np.ndarray, total: int) -> None:
    """Refuses offsets that do not rise from 0 to `total`."""
    if len(starts) < 1 or starts[0] != 0 or starts[-1] != total or (starts[1:] < starts[:-1]).any():
        raise InputError(f"Offsets must rise from 0 to the number of entries, {total}.")
