"""Look-up tables that the engine trains from: alias tables and Huffman paths."""

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import pointer, scalar


class Sampler:
    """Draws index i with a probability in proportion to weights[i], in constant time."""

    def __init__(self, weights: np.ndarray) -> None:
        weights = np.asarray(weights, np.float64)
        if weights.ndim != 1 or not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
            raise InputError("Sampling weights must be one row of finite numbers, none negative and not all zero.")
        scaled = weights / weights.max()
        self.probability = scaled / scaled.sum()
        self._table = np.empty((len(weights), 2), np.uint32)
        self.table = pointer(self._table, np.uint32, (None, 2))
        scratch = (
            pointer(self.probability.copy(), np.float64),
            pointer(np.empty(len(weights), np.uint32), np.uint32),
        )
        scalar().lib.wl_alias_build(scratch[0], len(weights), scratch[1], self.table)

    def __len__(self) -> int:
        return len(self._table)

    def draw(self, shape: tuple[int, ...], seed: int) -> np.ndarray:
        draws = np.empty(shape, np.uint32)
        scalar().lib.wl_alias_draw(self.table, len(self), seed, pointer(draws, np.uint32, shape), draws.size)
        return draws


def huffman_paths(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The Huffman tree of words with these counts, as (starts, nodes, branches).

    Word w's path from the root passes the inner nodes nodes[starts[w]:starts[w + 1]], and takes the branches
    (0 or 1) at the same places. Inner nodes are numbered by falling weight, from the root at 0.
    """
    words, lib = len(counts), scalar().lib
    if words < 2 or (np.diff(counts) > 0).any():
        raise InputError("A Huffman tree needs two or more counts, in falling order.")
    weight = np.concatenate([np.zeros(words - 1), counts], dtype=np.float64)
    parent = pointer(np.zeros(len(weight), np.uint32), np.uint32)
    branch = pointer(np.zeros(len(weight), np.uint8), np.uint8)
    depth = np.empty(len(weight), np.int64)
    lib.wl_huffman_tree(words, pointer(weight, np.float64), parent, branch, pointer(depth, np.int64))
    starts = np.concatenate([[0], np.cumsum(depth[words - 1 :])])
    nodes, branches = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.uint8)
    outputs = pointer(nodes, np.uint32), pointer(branches, np.uint8)
    lib.wl_huffman_paths(words, parent, branch, pointer(starts, np.int64), *outputs)
    return starts, nodes, branches
