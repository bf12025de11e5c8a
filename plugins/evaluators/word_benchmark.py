"""What the analogy and similarity evaluators share: a benchmark file, and matching its words to a model's."""

import hashlib
import json
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, count, islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from wordlab.contracts import Evaluator
from wordlab.options import option
from wordlab.plugins.evaluators.sheet import Sheet
from wordlab.streams import uncompressed
from wordlab.vectors import Vectors


@dataclass
class Matches:
    """A benchmark's words among a model's candidates. The words found are numbered from 0."""

    items: np.ndarray  # (items, words in one) int32: each word's number, or -1
    covered: np.ndarray  # (items,) bool: all of the item's words were found
    rows: np.ndarray  # for each number, the first row that spells the word
    spelled: np.ndarray  # (candidates,) int32: the number of the word that each row spells, or -1


@dataclass
class WordBenchmark(Evaluator):
    bundled: ClassVar[str]  # a file in data/

    path: str | None = option(None, "Your own benchmark file, in place of the bundled one")
    encoding: str = option("utf-8", "That file's encoding")
    ignore_case: bool = option(True, "Match words in any letter case; the most frequent spelling stands for all")
    candidates: int | None = option(None, "Use only this many of the most frequent words", at_least=1)

    @abstractmethod
    def read(self) -> Any:
        """The benchmark's items."""

    def check(self) -> None:
        self.read()

    def sheet(self, width: int) -> Sheet:
        """The benchmark file, whose rows have at least `width` cells."""
        if self.path is None:
            return Sheet(Path(__file__).with_name("data") / self.bundled, "utf-8", width)
        return Sheet(Path(self.path).expanduser(), self.encoding, width)

    @property
    def benchmark(self) -> str:
        """The file's name without its suffixes."""
        return uncompressed(Path(self.path or self.bundled)).stem

    def protocol(self, method: str, items: list[Any]) -> dict[str, Any]:
        return {
            "method": method,
            "candidates": self.candidates,
            "ignore_case": self.ignore_case,
            "items": len(items),
            "checksum": hashlib.sha256(json.dumps(items).encode()).hexdigest()[:16],
        }

    def match(self, vectors: Vectors, items: list[list[str]]) -> Matches:
        words = list(self._folded(word for item in items for word in item))
        wanted = set(words)
        keys = vectors.index_to_key
        hits = list(compress(count(), map(wanted.__contains__, self._folded(islice(keys, self.candidates)))))
        numbers: dict[str, int] = {}
        spelled = np.full(min(self.candidates or len(keys), len(keys)), -1, np.int32)
        spelled[hits] = [numbers.setdefault(key, len(numbers)) for key in self._folded(keys[row] for row in hits)]
        rows = np.array(hits, np.int64)[np.unique(spelled[hits], return_index=True)[1]]
        numbered = np.array([numbers.get(word, -1) for word in words], np.int32).reshape(len(items), -1)
        return Matches(numbered, numbered.min(axis=1) >= 0, rows, spelled)

    def _folded(self, words: Iterable[str]) -> Iterable[str]:
        return map(str.upper, words) if self.ignore_case else words  # upwards as in gensim, so ß matches ss
