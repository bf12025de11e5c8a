"""Collecting and joining pairs of neighbouring ids. A pair's key is `first << 32 | second`, as uint64.

Line i ends at `ends[i]`, and no pair spans lines. Whatever follows the last end is an unfinished line.
"""

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import pointer, scalar


def collect(ids: np.ndarray, ends: np.ndarray, shard_of: np.ndarray, shard: int, most: int) -> np.ndarray:
    """The key of every pair with `shard_of[first] == shard`, of which there are at most `most`."""
    keys = np.empty(most + 1, np.uint64)
    lines = pointer(ids, np.uint32), ids.size, pointer(ends, np.int64), ends.size
    shards = pointer(shard_of, np.uint8), shard_of.size, shard
    return keys[: _checked(scalar().lib.wl_collect_pairs(*lines, *shards, pointer(keys, np.uint64), keys.size))]


def halves(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and the second ids."""
    return (keys >> 32).astype(np.uint32), keys.astype(np.uint32)


def tally(ids: np.ndarray, start: int, counts: np.ndarray, firsts: np.ndarray) -> None:
    """Adds to `counts`, and notes in `firsts` where each new id occurs, given that ids[0] is at `start`."""
    if not 0 <= start < 2**62:
        raise InputError(f"start={start} is not a place in a text.")
    outputs = pointer(counts, np.int64, writable=True), pointer(firsts, np.int64, counts.shape, writable=True)
    _checked(scalar().lib.wl_tally(pointer(ids, np.uint32), ids.size, start, *outputs, counts.size))


class Joiner:
    """Replaces chosen pairs by ids of their own."""

    def __init__(self, rules: np.ndarray) -> None:
        """Each row of the uint32 `rules` is a first id, a second id, and the id that replaces them."""
        pointer(rules, np.uint32, (None, 3))
        keys, values = rules[:, 0].astype(np.uint64) << 32 | rules[:, 1], rules[:, 2].copy()
        self._bits = max(4 * keys.size, 1024).bit_length()  # nearly empty, since most look-ups miss
        self._table = pointer(np.zeros(2 << self._bits, np.uint64), np.uint64)
        pairs = pointer(keys, np.uint64), pointer(values, np.uint32), keys.size
        _checked(scalar().lib.wl_pair_table(*pairs, self._table, self._bits))

    def __call__(self, ids: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """New ids and ends. Of two pairs that overlap, the left one is joined."""
        ids, ends = np.array(ids), np.array(ends)
        lines = pointer(ids, np.uint32), ids.size, pointer(ends, np.int64), ends.size
        return ids[: _checked(scalar().lib.wl_join_pairs(*lines, self._table, self._bits))], ends


def _checked(result: int) -> int:
    if result < 0:
        raise InputError("The ids do not fit their vocabulary, their counts or their line ends.")
    return result
