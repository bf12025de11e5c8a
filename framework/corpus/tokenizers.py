"""Tokenizers. Most give every character a role, and C does the splitting; others are functions in Python."""

import reprlib
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from wordlab import registry
from wordlab.corpus import blocks, chinese
from wordlab.corpus.options import TOKENIZERS, CorpusOptions
from wordlab.kernels.text import CODE_POINTS, GAP, JOINER, LETTER, MARK, OPENER, split, tokens_of

_SOFT_HYPHEN, _ZERO_WIDTH_JOINERS = "\xad", "\u200c\u200d"


@dataclass(frozen=True)
class Tokenizer:
    roles: np.ndarray  # (CODE_POINTS,) uint8
    # A token's standard spelling. The reader calls it once for each distinct token, not for each occurrence.
    normalize: Callable[[str], str] | None = None

    def __call__(self, text: str) -> list[str]:
        tokens = tokens_of(split(blocks.utf8(text, "A text"), self.roles))
        return list(map(self._remembered, tokens)) if self._remembered else tokens

    @cached_property
    def _remembered(self) -> Callable[[str], str] | None:
        return lru_cache(1 << 16)(self.normalize) if self.normalize else None


def tokenize(text: str, name: str = "whitespace", dictionary: str = "") -> list[str]:
    """The tokens that the corpus reader finds in `text`. `dictionary` is the content of one for jieba."""
    return list(get(name, dictionary)(blocks.one_line(text)))


def get(name: str, dictionary: str = "") -> Callable[[str], Iterable[str]]:
    """The tokenizer of that name."""
    if name == "jieba":
        return _jieba(dictionary)
    return _by_roles(name) if name in TOKENIZERS else _plugin(name)


def version(name: str) -> str | None:
    """What changes with the tokenizer's output. It is unknown for a plugin, which may be edited at any time."""
    if name not in TOKENIZERS:
        return None
    return chinese.version() if name == "jieba" else unicodedata.unidata_version


_jieba = lru_cache(2)(chinese.segmenter)


@cache
def _by_roles(name: str) -> Tokenizer:
    return {"whitespace": _whitespace, "words": _words, "characters": _characters}[name]()


@cache
def _plugin(name: str) -> Callable[[str], list[str]]:
    CorpusOptions(tokenizer=name)  # refuses an unknown name
    function: Callable[[str], Any] = registry.load("tokenizer", name)

    def checked(text: str) -> list[str]:
        try:
            tokens = function(text)
            if not isinstance(tokens, str):
                tokens = list(tokens)
                if all(isinstance(token, str) for token in tokens):
                    return tokens
            raise TypeError(f"it returned {reprlib.repr(tokens)}")
        except Exception as error:
            raise registry.PluginError(
                f"The tokenizer {name!r} failed on {reprlib.repr(text)}: {type(error).__name__}: {error}. "
                "It must be a function from a string to a list of strings."
            ) from error

    return checked


def _whitespace() -> Tokenizer:
    roles = np.full(CODE_POINTS, LETTER, np.uint8)
    roles[[point for point in range(0x3001) if chr(point).isspace()]] = GAP  # U+3000 is the last space
    return Tokenizer(roles)


def _words() -> Tokenizer:
    roles = _by_category({"L": LETTER, "N": LETTER, "M": MARK}, GAP)
    roles[ord("_")] = LETTER
    roles[list(map(ord, "'’" + _SOFT_HYPHEN + _ZERO_WIDTH_JOINERS))] = JOINER
    return Tokenizer(roles, lambda word: _compose(word.lower().replace("’", "'").replace(_SOFT_HYPHEN, "")))


def _characters() -> Tokenizer:
    roles = _by_category({"M": LETTER}, OPENER)
    roles[_by_roles("whitespace").roles == GAP] = GAP
    return Tokenizer(roles, _compose)


def _compose(token: str) -> str:
    return unicodedata.normalize("NFC", token)


def _by_category(role_of: dict[str, int], otherwise: int) -> np.ndarray:
    """Roles by the first letter of each character's Unicode category."""
    roles = np.full(CODE_POINTS, otherwise, np.uint8)
    roles[0x20000:0x40000] = role_of.get("L", otherwise)  # two planes of ideographs
    for start, stop in (0, 0x20000), (0xE0000, 0xE1000):  # the rest is unassigned or private
        categories = map(unicodedata.category, map(chr, range(start, stop)))
        roles[start:stop] = [role_of.get(category[0], otherwise) for category in categories]
    return roles
