"""Joins pairs of neighbouring tokens into phrases."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from wordlab.corpus import encoded
from wordlab.corpus.encoded import Encoded
from wordlab.kernels.pairs import Joiner, tally
from wordlab.kernels.text import stream_of, tokens_of

DELIMITER = "_"
_CHUNK_IDS = 1 << 18

Pairs = list[tuple[str, str]]


def to_bytes(pairs: Pairs) -> bytes:
    return stream_of(token for pair in pairs for token in pair)


def from_bytes(stream: bytes) -> Pairs:
    tokens = tokens_of(stream)
    return list(zip(tokens[::2], tokens[1::2], strict=True))


def joiner(words: list[str], pairs: Pairs) -> tuple[Joiner, list[str]]:
    """What joins `pairs` in ids of `words`, and the words followed by the new phrases."""
    index = dict(zip(words, range(len(words)), strict=True))
    rules = [
        (index[a], index[b], index.setdefault(a + DELIMITER + b, len(index)))
        for a, b in pairs
        if a in index and b in index
    ]
    return Joiner(np.array(rules, np.uint32).reshape(-1, 3)), list(index)


def write(folder: Path, text: Encoded, words: list[str], pairs: Pairs, threads: int) -> None:
    """Writes the files of `text` with `pairs` joined, just as if it had been read that way."""
    join, words = joiner(words, pairs)
    counts, firsts = np.zeros((2, len(words)), np.int64)

    def counted() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        total = 0
        for ids, ends in _joined(text, join):
            tally(ids, total, counts, firsts)
            total += ids.size
            yield ids, ends

    encoded.write_lines(folder, counted())
    order = np.lexsort((firsts, -counts))[: np.count_nonzero(counts)]
    encoded.rank(folder, words, counts, order, np.arange(counts.size), threads)


def _joined(text: Encoded, join: Joiner) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Chunks of joined ids, each with the line ends within it."""
    start, line = 0, 1
    while (stop := start + _CHUNK_IDS) < text.ids.size:
        next_line = int(np.searchsorted(text.offsets, stop))
        ids, ends = join(text.ids[start:stop], text.offsets[line:next_line] - start)
        held = int(ids[-1] == text.ids[stop - 1])  # a last token that is still single may pair with the next
        yield ids[: ids.size - held], ends
        start, line = stop - held, next_line
    yield join(text.ids[start:], text.offsets[line:] - start)
