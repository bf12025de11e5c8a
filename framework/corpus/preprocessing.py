"""What turned a model's text into tokens, kept so that new text is treated alike."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from wordlab.corpus import blocks, phrases, tokenizers
from wordlab.corpus.phrases import Pairs
from wordlab.errors import InputError
from wordlab.kernels.text import Lexicon, tokens_of

Text = str | Iterable[str]  # raw, or a list of tokens
_DICTIONARY, _PHRASES = "text/dictionary", "text/phrases-{}"


class Numbered(NamedTuple):
    """Texts in memory: text i is words[ids[offsets[i]:offsets[i + 1]]]."""

    ids: np.ndarray
    offsets: np.ndarray
    words: list[str]

    def token_lists(self) -> list[list[str]]:
        tokens = np.array(self.words, object)[self.ids].tolist()
        return [tokens[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def select(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ids and offsets once word i has become rows[i], and is dropped if that is negative."""
        ids = rows[self.ids]
        dropped = np.flatnonzero(ids < 0)
        return ids[ids >= 0].astype(np.uint32), self.offsets - np.searchsorted(dropped, self.offsets)

    def rows_in(self, index: Mapping[str, int]) -> np.ndarray:
        """Each word's value in `index`, or -1."""
        return np.array([index.get(word, -1) for word in self.words], np.int64)


@dataclass(frozen=True)
class Preprocessing:
    """A tokenizer, the content of its dictionary, and the pairs of tokens that each pass of phrases joins."""

    tokenizer: str | None = None  # None for a model of token lists; raw text is then split at whitespace
    dictionary: str = ""
    phrases: tuple[Pairs, ...] = ()

    def number(self, texts: Iterable[Text]) -> Numbered:
        """Tokenizes the raw texts, and joins the phrases in all."""
        lexicon, total = Lexicon(), 0
        ids, offsets = [], [np.zeros(1, np.int64)]
        for block in blocks.of_token_lists(self._token_lists(several(texts)), "the texts"):
            numbers, line_ends = lexicon.add(block)
            ids.append(numbers.copy())  # frees the spare room
            offsets.append(line_ends + total)
            total += numbers.size
        numbered = Numbered(np.concatenate(ids), np.concatenate(offsets), tokens_of(lexicon.drain()[0]))
        for pairs in self.phrases:
            join, words = phrases.joiner(numbered.words, pairs)
            numbered = Numbered(*join(numbered.ids, numbered.offsets), words)
        return numbered

    def _token_lists(self, texts: Iterable[Text]) -> Iterator[Iterable[str]]:
        for text in texts:
            if isinstance(text, str):
                yield tokenizers.tokenize(text, self.tokenizer or "whitespace", self.dictionary)
            else:
                yield text

    def weights(self) -> dict[str, np.ndarray]:
        """The dictionary and the phrases, as arrays of bytes for `Trained.weights`."""
        parts = {_DICTIONARY: self.dictionary.encode()} if self.dictionary else {}
        for number, pairs in enumerate(self.phrases, 1):
            parts[_PHRASES.format(number)] = phrases.to_bytes(pairs)
        return {name: np.frombuffer(content, np.uint8) for name, content in parts.items()}

    @classmethod
    def saved(cls, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> Self:
        """Reads a model's `config` and `weights`. The dictionary's own file is not needed."""
        try:
            corpus = config.get("corpus", {})
            if not isinstance(tokenizer := corpus.get("tokenizer"), str | None):
                raise TypeError(f"its name is {reprlib.repr(tokenizer)}")
            streams = (weights[_PHRASES.format(number + 1)].tobytes() for number in range(corpus.get("phrases", 0)))
            dictionary = weights[_DICTIONARY].tobytes().decode() if _DICTIONARY in weights else ""
            return cls(tokenizer, dictionary, tuple(map(phrases.from_bytes, streams)))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"The model's tokenizer or phrases are damaged ({error}). Get a new copy.") from error


def several(texts: Any) -> Iterable[Any]:
    """`texts`, unless it is a single string or no collection at all."""
    if isinstance(texts, str):
        shown = reprlib.repr(texts)
        raise InputError(f"{shown} is one string, where a list of texts is due. Write [{shown}].")
    if isinstance(texts, bytes | Mapping) or not isinstance(texts, Iterable) or hasattr(texts, "columns"):
        raise InputError(
            f"A {type(texts).__name__} is given, where a list of texts is due. Give a list or a table's one column; "
            "wordlab.corpus.read_documents(path).texts has those of a file."
        )
    return texts
