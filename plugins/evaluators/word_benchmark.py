"""What the analogy and similarity evaluators share: a benchmark file, and matching its words to a model's."""

import hashlib
import json
import unicodedata
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from functools import lru_cache
from itertools import chain, compress
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from wordlab.contracts import Evaluator
from wordlab.options import option
from wordlab.plugins.evaluators.sheet import Sheet
from wordlab.streams import pieces, uncompressed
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
    def parse(self) -> Any:
        """The benchmark's items."""

    def read(self) -> Any:
        """Those items, shared by all the jobs and epochs that find the same file content."""
        return _parsed(type(self), astuple(self), b"".join(pieces(self._file)))

    def check(self) -> None:
        self.read()

    def sheet(self, width: int) -> Sheet:
        """The benchmark file, whose rows have at least `width` cells."""
        return Sheet(self._file, "utf-8" if self.path is None else self.encoding, width)

    @property
    def _file(self) -> Path:
        return Path(__file__).with_name("data") / self.bundled if self.path is None else Path(self.path).expanduser()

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
        folded, entries = list(self._folded(vocabulary)), list(chain.from_iterable(items))
        rows: dict[str, list[int]] = {}  # of each folded word that is asked for

        def find(words: list[str]) -> list[str | None]:
            """The model's most frequent spelling of each word."""
            forms = list(self._folded(words))
            for row in compress(range(len(folded)), map((set(forms) - rows.keys()).__contains__, folded)):
                rows.setdefault(folded[row], []).append(row)
            return [vocabulary[rows[form][0]] if form in rows else None for form in forms]

        keys = self._keys(trained, list(dict.fromkeys(entries)), find, unseen)
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys.values()))}
        of_entry = {entry: numbers[key] for entry, key in keys.items()}
        numbered = np.array([of_entry.get(entry, -1) for entry in entries], np.int32).reshape(len(items), -1)
        spelled = np.full(len(vocabulary), -1, np.int32)
        for same in rows.values():
            spelled[same] = numbers[vocabulary[same[0]]]
        return Matches(numbered, numbered.min(axis=1) >= 0, list(numbers), spelled)

    def _keys(
        self, trained: Trained, entries: list[str], find: Callable[[list[str]], list[str | None]], unseen: bool
    ) -> dict[str, str]:
        """The key of each entry that has one: as it is typed, or else as the model would read it in a text."""
        keys = {entry: key for entry, key in zip(entries, find(entries), strict=True) if key is not None}
        if missing := [entry for entry in entries if entry not in keys]:
            texts = [unicodedata.normalize("NFC", entry) for entry in missing]
            tokens = ["_".join(parts) for parts in trained.tokenize(texts)]  # as phrases are spelled in any model
            for entry, token, key in zip(missing, tokens, find(tokens), strict=True):
                if key is not None:
                    keys[entry] = key
                elif unseen and (form := token.lower() if self.ignore_case else token) in trained.words:
                    keys[entry] = form
        return keys

    def _folded(self, words: Iterable[str]) -> Iterable[str]:
        return map(str.upper, words) if self.ignore_case else words  # upwards as in gensim, so ß matches ss


@lru_cache(maxsize=8)
def _parsed(kind: type[WordBenchmark], options: tuple[Any, ...], content: bytes) -> Any:
    return kind(*options).parse()
