"""Tokenizers. Each gives every character a role; C does the splitting."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from wordlab.corpus.options import CorpusOptions
from wordlab.kernels.text import CODE_POINTS, GAP, JOINER, LETTER, MARK, OPENER, split, tokens_of

_SOFT_HYPHEN, _ZERO_WIDTH_JOINERS = "\xad", "\u200c\u200d"


@dataclass(frozen=True)
class Tokenizer:
    roles: np.ndarray  # (CODE_POINTS,) uint8
    # A token's standard spelling. The reader calls it once for each distinct token, not for each occurrence.
    normalize: Callable[[str], str] | None = None


def tokenize(text: str, name: str = "whitespace") -> list[str]:
    """The tokens that the corpus reader finds in `text`."""
    tokenizer = get(name)
    tokens = tokens_of(split(text.encode(), tokenizer.roles))
    return list(map(tokenizer.normalize, tokens)) if tokenizer.normalize else tokens


@cache
def get(name: str) -> Tokenizer:
    """The tokenizer of that name."""
    CorpusOptions(tokenizer=name)  # refuses an unknown name
    return {"whitespace": _whitespace, "words": _words, "characters": _characters}[name]()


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
    roles[get("whitespace").roles == GAP] = GAP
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
