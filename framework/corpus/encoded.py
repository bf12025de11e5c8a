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
from pathlib import Path

import numpy as np

from wordlab.corpus.tokenizers import Tokenizer
from wordlab.kernels.text import TOKEN_END, Lexicon, renumber, split, stream_of, tokens_of
from wordlab.parallel import threaded_map

FORMAT = 2  # raise it when the files or a tokenizer's output change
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
        def mapped(name: str, dtype: type) -> np.ndarray:
            path = folder / name
            return np.asarray(np.memmap(path, dtype, "r")) if path.stat().st_size else np.empty(0, dtype)

        return cls(
            mapped("ids", np.uint32),
            mapped("offsets", np.int64),
            mapped("counts", np.int64),
            mapped("words", np.uint8),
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
    merged = np.arange(counts.size)
    if tokenizer and tokenizer.normalize:
        lexicon = Lexicon()
        merged, _ = lexicon.add(stream_of(map(tokenizer.normalize, tokens_of(stream))), counts)
        stream, counts = lexicon.drain()

    order = np.argsort(-counts, kind="stable")
    ranks = np.empty(counts.size, np.uint32)
    ranks[order] = np.arange(counts.size)
    words, counts = np.array(tokens_of(stream), object)[order].tolist(), counts[order]
    (folder / "words").write_bytes(stream_of(words))
    (folder / "counts").write_bytes(counts.data)

    fingerprint = hashlib.sha256(_rank(folder / "ids", ranks[merged], threads))
    for name in "offsets", "words":
        with open(folder / name, "rb") as file:
            fingerprint.update(hashlib.file_digest(file, "sha256").digest())
    (folder / "fingerprint").write_text(fingerprint.hexdigest()[:32], "ascii")
    return words, counts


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

    lexicon, total = Lexicon(), 0
    with (
        open(folder / "ids", "wb") as ids_file,
        open(folder / "offsets", "wb") as offsets_file,
        threaded_map(number_block, blocks, threads) as numbered,
    ):
        offsets_file.write(np.zeros(1, np.int64).data)
        for ids, line_ends, distinct, counts in numbered:
            renumber(ids, lexicon.add(distinct, counts)[0])
            ids_file.write(ids.data)
            offsets_file.write((line_ends + total).data)
            total += ids.size
    return lexicon.drain()


def _rank(path: Path, ranks: np.ndarray, threads: int) -> bytes:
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
