"""A text as ids on disk: how the files are written and mapped.

ids      uint32  every token, as its word's rank by frequency
offsets  int64   where each line starts in `ids`, and where the last one ends
counts   int64   each word's count, falling; ties are in order of first occurrence
words    bytes   the words, as a token stream
"""

import hashlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path

import numpy as np

from wordlab import cache
from wordlab.corpus.blocks import check_lengths
from wordlab.corpus.tokenizers import Tokenizer
from wordlab.errors import InputError
from wordlab.kernels.text import TOKEN_END, Lexicon, renumber, split, stream_of, tokens_of
from wordlab.parallel import threaded_map

FORMAT = 2  # raise it when the files or a tokenizer's output change
MOST_WORDS = 100_000_000  # distinct tokens, dropped ones too
_CHUNK_IDS = 1 << 18  # part of the fingerprint's definition


@dataclass(frozen=True)
class Encoded:
    """The files, mapped read-only."""

    ids: np.ndarray
    offsets: np.ndarray
    counts: np.ndarray
    stream: np.ndarray
    fingerprint: str

    @classmethod
    def open(cls, folder: Path) -> "Encoded":
        return cls(
            cache.mapped(folder / "ids", np.uint32),
            cache.mapped(folder / "offsets", np.int64),
            cache.mapped(folder / "counts", np.int64),
            cache.mapped(folder / "words", np.uint8),
            (folder / "fingerprint").read_text("ascii"),
        )

    def words(self, size: int) -> list[str]:
        """The `size` most frequent words."""
        ends = np.flatnonzero(self.stream == ord(TOKEN_END))
        return tokens_of(self.stream[: ends[size] if size < ends.size else None].tobytes())[:size]


def write(
    folder: Path, blocks: Iterable[bytes], tokenizer: Tokenizer | None, threads: int
) -> tuple[list[str], np.ndarray]:
    """Encodes blocks of text or, with no tokenizer, of a token stream. Returns the words and their counts."""
    stream, counts = _number(folder, blocks, tokenizer, threads)
    check_lengths(stream)
    merged = np.arange(counts.size)
    if tokenizer and tokenizer.normalize:
        lexicon = Lexicon()
        merged, _ = lexicon.add(stream_of(map(tokenizer.normalize, tokens_of(stream))), counts)
        stream, counts = lexicon.drain()
    return rank(folder, tokens_of(stream), counts, np.argsort(-counts, kind="stable"), merged, threads)


def write_lines(folder: Path, chunks: Iterable[tuple[np.ndarray, np.ndarray]]) -> None:
    """Writes the ids and offsets, from chunks of ids that each come with the line ends within them."""
    total = 0
    with open(folder / "ids", "wb") as ids_file, open(folder / "offsets", "wb") as offsets_file:
        offsets_file.write(np.zeros(1, np.int64).data)
        for ids, ends in chunks:
            ids_file.write(ids.data)
            offsets_file.write((ends + total).data)
            total += ids.size


def rank(
    folder: Path, words: list[str], counts: np.ndarray, order: np.ndarray, merged: np.ndarray, threads: int
) -> tuple[list[str], np.ndarray]:
    """Completes the files, with the words that `order` lists. So far, id i has stood for words[merged[i]]."""
    ranks = np.zeros(counts.size, np.uint32)
    ranks[order] = np.arange(order.size)
    words, counts = np.array(words, object)[order].tolist(), counts[order]
    (folder / "words").write_bytes(stream_of(words))
    (folder / "counts").write_bytes(counts.data)

    fingerprint = hashlib.sha256(_renumber_file(folder / "ids", ranks[merged], threads))
    for name in "offsets", "words":
        with open(folder / name, "rb") as file:
            fingerprint.update(hashlib.file_digest(file, "sha256").digest())
    (folder / "fingerprint").write_text(fingerprint.hexdigest()[:32], "ascii")
    return words, counts


def renumbered(ids: np.ndarray, table: np.ndarray) -> np.ndarray:
    """`table[ids]`, on the disk for as long as the array lives."""
    with cache.scratch() as folder:
        with open(folder / "ids", "wb") as file:
            for start in range(0, ids.size, _CHUNK_IDS):
                file.write(table[ids[start : start + _CHUNK_IDS]].data)
        return cache.mapped(folder / "ids", np.uint32)


def _number(
    folder: Path, blocks: Iterable[bytes], tokenizer: Tokenizer | None, threads: int
) -> tuple[bytes, np.ndarray]:
    """Writes the offsets, and ids in order of first occurrence. Returns the distinct tokens and counts.

    Threads number each block by itself. Only its distinct tokens then pass through the one large lexicon,
    in the text's order, so the threads share nothing and their number cannot change the result.
    """
    own = threading.local()

    def number_block(block: bytes) -> tuple[np.ndarray, np.ndarray, bytes, np.ndarray]:
        if not hasattr(own, "lexicon"):
            own.lexicon = Lexicon()
        return *own.lexicon.add(split(block, tokenizer.roles) if tokenizer else block), *own.lexicon.drain()

    def merge(ids: np.ndarray, ends: np.ndarray, distinct: bytes, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        renumber(ids, lexicon.add(distinct, counts)[0])
        if len(lexicon) > MOST_WORDS:
            raise InputError(
                f"The corpus has more than {MOST_WORDS:,} distinct tokens. "
                "Remove numbers, addresses or other strings that are not words, or set corpus.tokenizer=words."
            )
        return ids, ends

    lexicon = Lexicon()
    with threaded_map(number_block, blocks, threads) as numbered:
        write_lines(folder, starmap(merge, numbered))
    return lexicon.drain()


def _renumber_file(path: Path, ranks: np.ndarray, threads: int) -> bytes:
    """Renumbers a file of ids in place and returns a hash of the result.

    It is read and written rather than mapped, so that it never counts towards the process's memory.
    """

    def rank_chunk(start: int) -> bytes:
        with open(path, "r+b") as file:
            file.seek(start)
            ids = np.empty(_CHUNK_IDS, np.uint32)
            ids = ids[: file.readinto(ids.data) // 4]
            renumber(ids, ranks)
            file.seek(start)
            file.write(ids.data)
        return hashlib.sha256(ids.data).digest()

    with threaded_map(rank_chunk, range(0, path.stat().st_size, 4 * _CHUNK_IDS), threads) as digests:
        return b"".join(digests)
