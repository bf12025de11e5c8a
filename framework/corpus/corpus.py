"""`Corpus`."""

import copy
import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wordlab.corpus import building, encoded, sources
from wordlab.corpus.options import CorpusOptions
from wordlab.corpus.preprocessing import Preprocessing
from wordlab.errors import InputError
from wordlab.parallel import usable_cores

_MOST_THREADS = 16  # more would only wait, each with blocks in memory, for the one that reads and merges


class Corpus:
    """A text as ids, with its vocabulary. Make one with `Corpus.build`.

    Ids are ranks by frequency and cover every token, so an id of `len(words)` or more is a dropped word.
    """

    options: CorpusOptions
    words: list[str]  # the kept vocabulary, by falling frequency and then by first occurrence
    counts: np.ndarray  # (len(words),) int64
    all_counts: np.ndarray  # (len(all_words),) int64, read-only
    ids: np.ndarray  # (tokens,) uint32, read-only
    offsets: np.ndarray  # (lines + 1,) int64, read-only: line i is ids[offsets[i]:offsets[i + 1]]
    fingerprint: str  # a hash of the tokens and lines, however they were stored
    document_ids: list[str] | None  # a name for each line, if the source has them
    preprocessing: Preprocessing  # how the text became tokens

    def __init__(self, built: building.Built) -> None:
        text, options, self.preprocessing, self.document_ids = built
        self._text, self.options = text, options
        self.ids, self.offsets, self.all_counts = text.ids, text.offsets, text.counts
        self.fingerprint = text.fingerprint
        size = int(np.count_nonzero(text.counts[: options.max_vocab] >= options.min_count))
        self.words, self.counts = text.words(size), text.counts[:size].copy()
        if size < 2:
            raise InputError(self._too_few_words())

    @classmethod
    def build(
        cls,
        source: Any = None,
        *,
        threads: int | None = None,
        preprocessing: Preprocessing | None = None,
        **options: Any,
    ) -> Self:
        """Reads `source`: a file, folder or glob, a list of `Path`s, "-", `Documents`, or any iterable of token lists.

        `options` are the fields of `CorpusOptions`. Given a model's `preprocessing`, the text is split by that
        model's tokenizer and joined by its phrases.
        """
        asked = CorpusOptions.from_options(options)
        return cls._of(sources.resolve(source, asked), asked, threads, preprocessing)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        *,
        ids: Iterable[object] | None = None,
        threads: int | None = None,
        preprocessing: Preprocessing | None = None,
        **options: Any,
    ) -> Self:
        """Tokenizes raw strings. Each is one document, named by `ids` if given; its line breaks are spaces."""
        asked = CorpusOptions.from_options(options)
        return cls._of(sources.of_texts(texts, ids, asked), asked, threads, preprocessing)

    @classmethod
    def from_options(
        cls, options: CorpusOptions, threads: int | None = None, preprocessing: Preprocessing | None = None
    ) -> Self:
        """Reads `options.path` or, if there is none, `options.dataset`."""
        return cls._of(sources.resolve(None, options), options, threads, preprocessing)

    @classmethod
    def _of(
        cls, source: sources.Source, asked: CorpusOptions, threads: int | None, saved: Preprocessing | None
    ) -> Self:
        if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
            raise InputError(f"threads={threads!r} is not valid. Give a whole number, 1 or more.")
        threads = min(threads or usable_cores(), _MOST_THREADS)
        return cls(building.build(source, asked, saved or Preprocessing(), threads))

    def with_vocabulary(self, words: Sequence[str], counts: ArrayLike) -> Self:
        """The same text, with `words` and `counts` as its vocabulary, in their order. Other tokens are dropped words.

        `all_counts` still tells how often each word occurs in this text, which may be never.
        """
        index = dict(zip(words, range(len(words)), strict=True))
        other = copy.copy(self)
        other.words, other.counts = list(words), np.array(counts, np.int64)
        if len(index) < len(words) or other.counts.shape != (len(words),):
            raise InputError(
                f"There are {len(words):,} words, {len(index):,} of them distinct, and {other.counts.size:,} counts. "
                "Give each word once, with its count."
            )
        table = np.array([index.setdefault(word, len(index)) for word in self.all_words], np.uint32)
        other.all_words, other.all_counts = list(index), np.zeros(len(index), np.int64)
        other.all_counts[table] = self.all_counts
        other.ids = encoded.renumbered(self.ids, table)
        digest = hashlib.sha256(json.dumps([self.fingerprint, other.words]).encode() + other.counts.tobytes())
        other.fingerprint = digest.hexdigest()[:32]
        return other

    @cached_property
    def all_words(self) -> list[str]:
        """Every distinct token, dropped ones too, in order of id."""
        return self._text.words(self.all_counts.size)

    @property
    def cache_key(self) -> str:
        """Names the text and the kept vocabulary, for the `cache.entry` keys of derived data."""
        return f"{self.fingerprint}-{len(self.words)}"

    def describe(self) -> dict[str, Any]:
        """The options, the fingerprint and the sizes, as JSON values."""
        sizes = {"tokens": self.ids.size, "lines": self.offsets.size - 1, "vocabulary": len(self.words)}
        return {**asdict(self.options), "fingerprint": self.fingerprint, **sizes}

    def __repr__(self) -> str:
        return "<Corpus: {tokens:,} tokens, {lines:,} lines, {vocabulary:,} words>".format(**self.describe())

    def _too_few_words(self) -> str:
        if self.all_counts.size == 1:
            return f"The corpus has one distinct word, {self.all_words[0]!r}. Give a text with two or more."
        who, which = ("Only one word", "next") if self.words else ("No word", "most frequent")
        count = self.all_counts[len(self.words)]
        return (
            f"{who} reaches min_count={self.options.min_count}; the {which} occurs "
            f"{'once' if count == 1 else f'{count} times'}. Lower corpus.min_count."
        )
