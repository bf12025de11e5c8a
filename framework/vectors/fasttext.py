"""Reads the words and n-grams of a fastText .bin model, and leaves its output weights unread.

The file holds a signature (since 2017), the settings, the dictionary and the input matrix, which has a row for each
word and then for each bucket. gensim's reader would loop for ever on a dictionary that is cut short, allocate
whatever the header asks for, and replace undecodable words.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordlab.errors import InputError
from wordlab.vectors.layout import MAX_ROW, check_fits, check_header
from wordlab.vectors.subwords import Ngrams, ngram_sums

SIGNATURE = b"\xba\x16\x4f\x2f"
#: Earlier files start with the settings: a small dim, and as the seventh and eighth a loss and a model.
UNSIGNED = re.compile(rb"..\0\0.{20}[\x01-\x03]\0\0\0[\x01-\x03]\0\0\0", re.DOTALL)
NEWEST, SUPERVISED = 12, 3  # fastText's numbers for a file version and a model
END_OF_LINE = b"</s>"  # the one word that has no n-grams, in files with the signature
BLOCK = 1 << 14  # words composed at a time


class Content(NamedTuple):
    keys: list[bytes]
    matrix: np.ndarray
    ngrams: Ngrams | None
    bucket_vectors: np.ndarray


def is_model(head: bytes) -> bool:
    return head.startswith(SIGNATURE) or bool(UNSIGNED.match(head))


def read_model(path: Path, stream: Iterator[bytes], signed: bool, limit: int) -> Content:
    """The first `limit` words, each with the mean of its own row and its n-grams' rows, and every bucket."""
    file = _File(path, stream)
    _, version = file.unpack("<2i") if signed else (0, 0)
    dim, *_, model, buckets, shortest, longest, _, _ = file.unpack("<12id")
    entries, words, _, _ = file.unpack("<3iq")
    pruned = file.unpack("<q")[0] if signed else 0
    check_header(str(path), entries, dim)
    if version > NEWEST or not 0 <= words <= entries or buckets < 0:
        raise file.damaged(f"its header gives version {version}, {words:,} words and {buckets:,} buckets")
    check_fits(path, min(words, limit) + buckets, dim)
    keys = [file.entry() for _ in range(entries)][: min(words, limit)]  # a classifier's labels follow the words
    if pruned > 0 or (signed and file.unpack("?")[0]):
        raise InputError(f"{path} is a quantised fastText model. Give the .bin or .vec file that it was made from.")
    if (shape := file.unpack("<2q")) != (words + buckets, dim):
        raise file.damaged(f"expected a matrix of shape {(words + buckets, dim)}, found {shape}")
    matrix = file.rows(len(keys), dim)
    if not buckets or longest < max(1, shortest) or (version, model) == (11, SUPERVISED):
        return Content(keys, matrix, None, matrix[:0])
    ngrams = Ngrams(max(1, shortest), longest, buckets)
    for skipped in range(len(keys), words, BLOCK):
        file.rows(min(BLOCK, words - skipped), dim)
    content = Content(keys, matrix, ngrams, file.rows(buckets, dim))
    _average_with_ngrams(content, ngrams, END_OF_LINE if signed else None)
    return content


def _average_with_ngrams(content: Content, ngrams: Ngrams, exempt: bytes | None) -> None:
    from wordlab.kernels.ngrams import ngram_buckets

    for start in range(0, len(content.keys), BLOCK):
        keys, rows = content.keys[start : start + BLOCK], content.matrix[start : start + BLOCK]
        # The file's own bytes are hashed, whatever their encoding, as they were in training.
        found = ngram_buckets(keys, ngrams.shortest, ngrams.longest, ngrams.buckets)
        sums, counts = ngram_sums(*found, content.bucket_vectors)
        is_word = np.array([[key != exempt] for key in keys])
        with np.errstate(all="ignore"):  # the caller reports what is not finite
            np.divide(rows + sums, counts + 1, out=rows, where=is_word)


class _File:
    """Takes values from a stream of pieces. Memory grows with the bytes found, whatever is asked for."""

    def __init__(self, path: Path, stream: Iterator[bytes]) -> None:
        self._path, self._stream, self._buffer = path, stream, bytearray()

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self._path} is not a whole fastText model: {cause}. Download or copy it again.")

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self._take(struct.calcsize(layout), "header"))

    def entry(self) -> bytes:
        """A word of the dictionary. A zero byte, a count of 8 bytes and a type of 1 follow it."""
        while (end := self._buffer.find(0)) < 0 and len(self._buffer) < MAX_ROW:
            self._extend("dictionary")
        if end < 0:
            raise self.damaged(f"a word is over {MAX_ROW:,} bytes long")
        return bytes(self._take(end + 10, "dictionary")[:end])

    def rows(self, count: int, dim: int) -> np.ndarray:
        return np.frombuffer(self._take(4 * count * dim, "matrix"), "<f4").reshape(count, dim)

    def _take(self, size: int, part: str) -> bytearray:
        while len(self._buffer) < size:
            self._extend(part)
        if 2 * size > len(self._buffer):  # copy whichever part is smaller
            taken, self._buffer = self._buffer, self._buffer[size:]
            del taken[size:]
        else:
            taken = self._buffer[:size]
            del self._buffer[:size]
        return taken

    def _extend(self, part: str) -> None:
        if (piece := next(self._stream, None)) is None:
            raise self.damaged(f"it ends within its {part}")
        self._buffer += piece
