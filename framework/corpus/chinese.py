"""Chinese word segmentation by jieba, with the user's dictionary."""

import re
import warnings
from collections.abc import Callable, Iterator
from types import ModuleType

from wordlab.errors import InputError

_ENTRY = re.compile(r"(.+?)(?:\s+([0-9]+))?(?:\s+[a-z]+)?")  # a word, its frequency and its part of speech


def version() -> str:
    return _jieba().__version__


def segmenter(dictionary: str) -> Callable[[str], Iterator[str]]:
    """jieba's accurate mode, without the whitespace. `dictionary` is the content of a user's dictionary."""
    cutter = _jieba().Tokenizer()
    # jieba's own `initialize` logs, and unmarshals whatever it finds under its name in the shared temporary folder.
    cutter.FREQ, cutter.total = cutter.gen_pfdict(cutter.get_dict_file())
    cutter.initialized = True
    deleted = set()
    for word, frequency in _entries(dictionary):
        if frequency == 0:  # `add_word` would delete it for every tokenizer in the process
            deleted.add(word)
            cutter.FREQ[word] = 0
        else:
            cutter.add_word(word, frequency)

    def segment(text: str) -> Iterator[str]:
        for token in cutter.cut(text):
            if token in deleted:
                yield from token
            elif not token.isspace():
                yield token

    return segment


def _entries(dictionary: str) -> Iterator[tuple[str, int | None]]:
    for line in dictionary.splitlines():
        if entry := _ENTRY.fullmatch(line.strip()):
            yield entry[1], None if entry[2] is None else int(entry[2][:18])


def _jieba() -> ModuleType:
    try:
        with warnings.catch_warnings(action="ignore"):  # of its old string escapes, and of pkg_resources
            import jieba
    except ImportError:
        raise InputError(
            "The jieba tokenizer is not installed. In wordlab's source folder, run: pip install '.[jieba]'"
        ) from None
    return jieba
