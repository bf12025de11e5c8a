"""Lays co-occurrences out in blocks, by the classes of word and context, and caches that beside the counts.

The blocks of one diagonal share no word and no context, so threads can train them at once and get the same result
in any order. A block's contexts also fit in the processor's cache.
"""

import math
from pathlib import Path

import numpy as np

from wordlab import cache
from wordlab.counting.cooccurrences import Cooccurrences
from wordlab.kernels.glove import MAX_CLASS_SIZE, TILE, Blocks, make_tiles
from wordlab.kernels.sparse import SparseRows
from wordlab.parallel import threaded_map

FORMAT = 1  # raise it when the files change
CLASSES = 32  # more would leave tiles emptier, and fewer would mix the rows less
_PIECE_CELLS = 1 << 20  # a class of rows is tiled in pieces of about this size, to bound the memory
_MOST_THREADS = 8  # more would wait for the one that writes


def blocks_of(counts: Cooccurrences, threads: int) -> Blocks:
    classes = max(CLASSES, 1 << ((len(counts.words) - 1) // MAX_CLASS_SIZE).bit_length())
    key = [FORMAT, counts.cache_key, classes]
    with cache.entry("blocks", key, lambda to: _write(to, counts, classes, min(threads, _MOST_THREADS))) as folder:
        bounds = np.fromfile(folder / "bounds", np.int64).reshape(classes, -1, classes + 1)
        return Blocks(np.asarray(np.memmap(folder / "tiles", TILE, "r")), bounds)


def _write(folder: Path, counts: Cooccurrences, classes: int, threads: int) -> None:
    matrix = SparseRows(counts.starts, counts.columns, counts.values, len(counts.words))
    step = classes * math.ceil(len(counts.values) / classes / _PIECE_CELLS)
    firsts = (first for row_class in range(classes) for first in range(row_class, step, classes))
    with (
        open(folder / "tiles", "wb") as tiles_file,
        open(folder / "bounds", "wb") as bounds_file,
        threaded_map(lambda first: make_tiles(matrix, classes, first, step), firsts, threads) as pieces,
    ):
        for tiles, bounds in pieces:
            bounds_file.write((bounds + tiles_file.tell() // TILE.itemsize).data)
            tiles_file.write(tiles.view(np.uint8).data)
