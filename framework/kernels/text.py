"""Splitting text into tokens, and numbering them.

Between the two, text travels as a *token stream*: UTF-8 in which TOKEN_END or LINE_END ends each token.
UTF-8 never holds those bytes, so a token may be any text. Empty tokens do not count.
"""

import threading
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import pointer, scalar

# As in csrc/scalar/split.h, which explains the roles.
LINE_END, TOKEN_END = b"\xfe", b"\xff"
GAP, LETTER, MARK, JOINER, OPENER = range(5)
CODE_POINTS = 0x110000
_ESCAPED_END = TOKEN_END.decode(errors="surrogateescape")


def _text_arguments(text: bytes, roles: np.ndarray) -> tuple[Any, int, Any]:
    view = np.frombuffer(text, np.uint8)
    return pointer(view, np.uint8), view.size, pointer(roles, np.uint8, (CODE_POINTS,))


def split(text: bytes, roles: np.ndarray) -> bytes:
    """The token stream of UTF-8 `text`, whose lines end in \\n, given a role for each code point."""
    view, size, table = _text_arguments(text, roles)
    stream = np.empty(2 * size, np.uint8)
    return stream[: scalar().lib.wl_split(view, size, table, pointer(stream, np.uint8))].tobytes()


def last_cut(text: bytes, roles: np.ndarray) -> int:
    """The last place at which `text` can be cut without changing its tokens, or -1."""
    return scalar().lib.wl_last_cut(*_text_arguments(text, roles))


def stream_of(tokens: Iterable[str]) -> bytes:
    """The token stream of `tokens`, with no line end."""
    return _ESCAPED_END.join(tokens).encode(errors="surrogateescape")


def tokens_of(stream: bytes) -> list[str]:
    """The tokens of a stream."""
    text = stream.replace(LINE_END, TOKEN_END).decode(errors="surrogateescape")
    return list(filter(None, text.split(_ESCAPED_END)))


def renumber(ids: np.ndarray, table: np.ndarray) -> None:
    """`ids[:] = table[ids]`."""
    views = pointer(ids, np.uint32, writable=True), pointer(table, np.uint32)
    if scalar().lib.wl_renumber(views[0], ids.size, views[1], table.size):
        raise InputError(f"Ids must lie in 0..{table.size - 1}, found {ids.max()}.")


class Lexicon:
    """Numbers and counts distinct tokens, in order of first sight."""

    def __init__(self) -> None:
        self._ffi, self._lib = scalar().ffi, scalar().lib
        self._c = self._ffi.gc(self._lib.wl_lexicon_new(), self._lib.wl_lexicon_free)
        self._lock = threading.Lock()  # growing frees memory that another thread could be reading
        if not self._c:
            raise MemoryError

    def __len__(self) -> int:
        return self._c.size

    def add(self, stream: bytes, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Counts each token once, or by its weight.

        Returns the tokens' ids and, for each line end, the number of tokens before it.
        """
        view = np.frombuffer(bytes(stream), np.uint8)
        ids = np.empty((view.size + 1) // 2, np.uint32)
        line_ends = np.empty(np.count_nonzero(view == ord(LINE_END)), np.int64)
        padded = self._ffi.NULL
        if weights is not None:
            padded = pointer(np.concatenate([weights, np.zeros(ids.size, np.int64)]), np.int64)
        outputs = pointer(ids, np.uint32), pointer(line_ends, np.int64)
        with self._lock:
            total = self._lib.wl_lexicon_add(self._c, pointer(view, np.uint8), view.size, padded, *outputs)
        if total < 0:
            raise MemoryError("The corpus has too many distinct tokens to hold in memory.")
        if weights is not None and weights.size != total:
            raise InputError(f"Expected a weight for each of {total} tokens, found {weights.size}.")
        return ids[:total], line_ends

    def drain(self) -> tuple[bytes, np.ndarray]:
        """The distinct tokens as a stream, and their counts, in order of id. Leaves the lexicon empty."""
        with self._lock:
            c = self._c
            stream = self._ffi.buffer(c.stream, c.starts[c.size])[:]
            counts = np.frombuffer(self._ffi.buffer(c.counts, 8 * c.size), np.int64).copy()
            self._lib.wl_lexicon_clear(c)
        return stream, counts
