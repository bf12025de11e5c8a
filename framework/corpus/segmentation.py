"""Notices text in a script without spaces that nobody has split into words."""

import re
import reprlib

import numpy as np

from wordlab.errors import InputError

_IDEOGRAPH = "\u3040-\u309f\u3400-\u9fff\U00020000-\U0003ffff"  # and hiragana; katakana words are long
_ALPHABETIC = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer


def check(words: list[str], counts: np.ndarray, lines: int, tokenizer: str) -> None:
    """Refuses a corpus that has over a third of its characters in tokens too long to be words."""
    ideographs = 8 if counts.sum() > lines else 4  # with one token to a line, short ones are suspect too
    sentence = re.compile(f"(?:[^{_IDEOGRAPH}]*+[{_IDEOGRAPH}]){{{ideographs}}}|.*?[{_ALPHABETIC}]{{25}}")
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    long = np.flatnonzero(lengths >= ideographs).tolist()
    suspects = [i for i in long if not words[i].isascii() and sentence.match(words[i])]
    if 3 * (lengths[suspects] @ counts[suspects]) > lengths @ counts:
        longest = max((words[i] for i in suspects), key=len)
        raise InputError(
            f"The text is not split into words, so the {tokenizer} tokenizer would take "
            f"{reprlib.repr(longest)} for one. Set corpus.tokenizer=characters, or for Chinese "
            "words corpus.tokenizer=jieba."
        )
