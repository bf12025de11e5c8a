"""`Cooccurrences`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from wordlab import cache
from wordlab.corpus import Corpus
from wordlab.counting import counter
from wordlab.counting.options import CountOptions
from wordlab.counting.stop_words import stop_ids
from wordlab.errors import UnknownWordError, did_you_mean
from wordlab.training.settings import Settings

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(eq=False, repr=False)
class Cooccurrences:
    """How often each word has each other word in its window. Make one with `Cooccurrences.count`."""

    words: list[str]  # of the rows and of the columns
    starts: np.ndarray  # the three arrays of a CSR matrix, mapped read-only from the cache
    columns: np.ndarray
    values: np.ndarray
    symmetric: bool
    cache_key: list[Any]  # names these counts, for the `cache.entry` keys of derived data

    @classmethod
    def count(cls, corpus: Any, *, threads: int | None = None, **options: Any) -> Self:
        """Counts a `Corpus`, or whatever `Corpus.build` takes. `options` are the fields of `CountOptions`."""
        checked, threads = CountOptions.from_options(options), Settings(threads=threads).with_defaults({}).threads
        assert threads
        corpus = corpus if isinstance(corpus, Corpus) else Corpus.build(corpus, threads=threads)
        return cls.from_options(corpus, checked, threads)

    @classmethod
    def from_options(
        cls, corpus: Corpus, options: CountOptions, threads: int, note: Callable[[str], None] = lambda _: None
    ) -> Self:
        stopped = stop_ids(corpus, options.stop_words)
        if stopped.size:
            note(f"{stopped.size:,} stop words are left out, and get vectors of zeros")
        window = [options.window, options.side, options.distance_weights]
        key = [counter.FORMAT, corpus.cache_key, *window, stopped.tolist()]
        with cache.entry(
            "counts", key, lambda to: counter.write_counts(to, corpus, options, stopped, threads, note)
        ) as folder:
            kinds = {"starts": np.int64, "columns": np.int32, "values": np.float32}
            arrays = {name: np.asarray(np.memmap(folder / name, kind, "r")) for name, kind in kinds.items()}
        return cls(corpus.words, symmetric=options.side == "both", cache_key=key, **arrays)

    @cached_property
    def matrix(self) -> csr_array:
        """The counts, with words as rows and contexts as columns. Take a `.copy()` to change them."""
        from scipy.sparse import csr_array

        starts = self.starts.astype(np.int32) if len(self.values) < 2**31 else self.starts  # or SciPy widens `columns`
        matrix = csr_array((self.values, self.columns, starts), shape=(len(self.words),) * 2)
        matrix.has_canonical_format = True
        return matrix

    @cached_property
    def key_to_index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def paired(self) -> np.ndarray:
        """Whether each word is in any pair, as word or as context."""
        found = np.diff(self.starts) > 0
        if not self.symmetric:
            found[self.columns] = True
        return found

    def __getitem__(self, pair: tuple[str, str]) -> float:
        """`counts[word, context]`."""
        for word in pair:
            if word not in self.key_to_index:
                raise UnknownWordError(f"{word!r} is not in the vocabulary.{did_you_mean(str(word), self.words)}")
        return float(self.matrix[tuple(self.key_to_index[word] for word in pair)])

    def __repr__(self) -> str:
        return f"<Cooccurrences: {len(self.words):,} words, {len(self.values):,} non-zero counts>"
