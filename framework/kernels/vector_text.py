"""Rows of a text vector file, parsed and formatted."""

from typing import NamedTuple

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import pointer, scalar


class Parsed(NamedTuple):
    rows: np.ndarray  # (n, dim) float32
    keys: np.ndarray  # (n, 3) int64: each key's start, end and line, from 0
    offset: int  # where parsing stopped: at the text's end, after `max_rows`, or before a line that is no row
    lines: int  # the lines before that offset


def parse_rows(text: bytes, dim: int, max_rows: int) -> Parsed:
    """Parses whole lines whose last `dim` fields are a vector."""
    if dim < 1 or not text.endswith((b"\n", b"\r")):
        raise InputError(f"Expected whole lines and a dim of 1 or more, found {text[-20:]!r} and dim={dim}.")
    room = max(0, min(max_rows, len(text) // (2 * dim) + 1))
    rows, keys, stop = np.empty((room, dim), np.float32), np.empty((room, 3), np.int64), np.empty(2, np.int64)
    count = scalar().lib.wl_parse_rows(
        pointer(np.frombuffer(text, np.uint8), np.uint8),
        len(text),
        dim,
        room,
        pointer(rows, np.float32, rows.shape, writable=True),
        pointer(keys, np.int64, keys.shape, writable=True),
        pointer(stop, np.int64, writable=True),
    )
    return Parsed(rows[:count], keys[:count], *stop.tolist())


def format_rows(keys: bytes, rows: np.ndarray, separator: str) -> memoryview:
    """A line for each row, with the fewest digits that read back exactly. A newline ends each of `keys`."""
    lib, numbers = scalar().lib, pointer(rows, np.float32, (None, None))
    names = np.frombuffer(keys, np.uint8)
    out = np.empty(len(names) + rows.size * lib.WL_MAX_FLOAT_CHARS + 16, np.uint8)
    target = pointer(out, np.uint8, writable=True)
    size = lib.wl_format_rows(pointer(names, np.uint8), len(names), numbers, *rows.shape, ord(separator), target)
    if size < 0:
        raise InputError(f"Expected {len(rows)} keys, and rows without NaN or infinity.")
    return out[:size].data
