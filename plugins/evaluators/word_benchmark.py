"""What the analogy and similarity evaluators share: a benchmark file, and matching its words to a model's."""

import hashlib
import json
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from wordlab.contracts import Evaluator
from wordlab.options import option
from wordlab.plugins.evaluators.sheet import Sheet
from wordlab.streams import uncompressed
from wordlab.trained import Trained


@dataclass
class Matches:
    """A benchmark's words among a model's candidates. The words found are numbered from 0."""

    items: np.ndarray  # (items, words in one) int32: each word's number, or -1
    covered: np.ndarray  # (items,) bool: all of the item's words were found
    keys: list[str]  # for each number, the model's most frequent spelling of the word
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

    def match(self, trained: Trained, items: list[list[str]], unseen: bool = False) -> Matches:
        """With `unseen`, a word also counts as found if the model can make a vector for it."""
        vocabulary = trained.words.index_to_key[: self.candidates]
        folded = list(self._folded(vocabulary))
        spellings = dict(zip(reversed(folded), reversed(vocabulary), strict=True))
        keys = self._keys(trained, list(dict.fromkeys(word for item in items for word in item)), spellings, unseen)
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys.values()))}
        numbered = np.array(
            [[numbers[keys[word]] if word in keys else -1 for word in item] for item in items], np.int32
        )
        spelled = np.array([numbers.get(spellings[word], -1) for word in folded], np.int32)
        return Matches(numbered, numbered.min(axis=1) >= 0, list(numbers), spelled)

    def _keys(self, trained: Trained, entries: list[str], spellings: dict[str, str], unseen: bool) -> dict[str, str]:
        """The key of each entry that has one: as it is typed, or else as the model would read it in a text."""
        typed = zip(entries, self._folded(entries), strict=True)
        keys = {entry: spellings[folded] for entry, folded in typed if folded in spellings}
        if missing := [entry for entry in entries if entry not in keys]:
            texts = [unicodedata.normalize("NFC", entry) for entry in missing]
            tokens = ["_".join(parts) for parts in trained.tokenize(texts)]  # as phrases are spelled in any model
            for entry, token, folded in zip(missing, tokens, self._folded(tokens), strict=True):
                if folded in spellings:
                    keys[entry] = spellings[folded]
                elif unseen and (form := token.lower() if self.ignore_case else token) in trained.words:
                    keys[entry] = form
        return keys

    def _folded(self, words: Iterable[str]) -> Iterable[str]:
        return map(str.upper, words) if self.ignore_case else words  # upwards as in gensim, so ß matches ss
