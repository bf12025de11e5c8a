"""Notices text in a script without spaces that nobody has split into words."""

import re
import reprlib

import numpy as np

from wordlab.errors import InputError
from wordlab.vectors import Vectors

_IDEOGRAPH = "\u3040-\u309f\u3400-\u9fff\U00020000-\U0003ffff"  # and hiragana; katakana words are long
_ALPHABETIC = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer


def check(words: list[str], counts: np.ndarray, lines: int, tokenizer: str) -> None:
    """Refuses a corpus that has over a third of its characters in tokens too long to be words."""
    ideographs = 8 if counts.sum() > lines else 4  # with one token to a line, short ones are suspect too
    if longest := _unsplit(words, counts, ideographs):
        raise InputError(
            f"The text is not split into words, so the {tokenizer} tokenizer would take "
            f"{reprlib.repr(longest)} for one. Set corpus.tokenizer=characters, or for Chinese "
            "words corpus.tokenizer=jieba."
        )


def check_new(words: list[str], ids: np.ndarray, vocabulary: Vectors) -> None:
    """The same for new texts, if the model's own words are in such a script."""
    common = vocabulary.index_to_key[:100]
    if 2 * sum(bool(re.match(f"[{_IDEOGRAPH}{_ALPHABETIC}]", word)) for word in common) > len(common):
        longest = _unsplit(words, np.bincount(ids, minlength=len(words)), 8)
        if longest and longest not in vocabulary.key_to_index:
            raise InputError(
                f"The texts are not split into words, so {reprlib.repr(longest)} would count as one unknown word. "
                "Put spaces between the words as the training text had, or train with corpus.tokenizer=jieba."
            )


def _unsplit(words: list[str], counts: np.ndarray, ideographs: int) -> str | None:
    """The longest token that is no word, if such tokens hold over a third of the characters."""
    sentence = re.compile(f"(?:[^{_IDEOGRAPH}]*+[{_IDEOGRAPH}]){{{ideographs}}}|.*?[{_ALPHABETIC}]{{25}}")
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    long = np.flatnonzero(lengths >= ideographs).tolist()
    suspects = [i for i in long if not words[i].isascii() and sentence.match(words[i])]
    unsplit = 3 * (lengths[suspects] @ counts[suspects]) > lengths @ counts
    return max((words[i] for i in suspects), key=len) if unsplit else None
