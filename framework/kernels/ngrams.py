"""Hashes words' character n-grams into buckets."""

from collections.abc import Iterable

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import pointer, scalar


def ngram_buckets(words: Iterable[bytes], shortest: int, longest: int, buckets: int) -> tuple[np.ndarray, np.ndarray]:
    """(starts, found): the buckets of word i are found[starts[i]:starts[i + 1]], int64 and uint32."""
    if not 0 < buckets < 2**32:
        raise InputError(f"There cannot be {buckets} buckets. Give 1 to {2**32 - 1:,}.")
    marked = [b"<%b>" % word for word in words]
    text = pointer(np.frombuffer(b"".join(marked), np.uint8), np.uint8)
    bounds = pointer(np.cumsum([0, *map(len, marked)], dtype=np.int64), np.int64)
    starts = np.empty(len(marked) + 1, np.int64)
    arguments = text, bounds, len(marked), shortest, longest, buckets, pointer(starts, np.int64)
    scalar().lib.wl_ngram_buckets(*arguments, scalar().ffi.NULL)
    found = np.empty(starts[-1], np.uint32)
    scalar().lib.wl_ngram_buckets(*arguments, pointer(found, np.uint32))
    return starts, found
