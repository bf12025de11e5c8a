"""Reads a stop list."""

import re
from pathlib import Path

import numpy as np

from wordlab.corpus import Corpus, tokenizers
from wordlab.errors import InputError


def stop_ids(corpus: Corpus, stop_words: str | None) -> np.ndarray:
    """The ids, in order, of the listed words that the vocabulary has."""
    if stop_words is None:
        return np.empty(0, np.int64)
    entries = _entries(stop_words)
    # A list may be typed with commas or quotes, and yet hold entries such as "," and "'s" themselves.
    listed = entries | {part.strip("\"'") for entry in entries if entry[0] != "'" for part in re.split("[,;]", entry)}
    tokenizer = tokenizers.get(corpus.options.tokenizer or "whitespace")
    if isinstance(tokenizer, tokenizers.Tokenizer) and tokenizer.normalize:
        listed = set(map(tokenizer.normalize, listed))
    ids = np.flatnonzero([word in listed for word in corpus.words])
    if not ids.size:
        raise InputError(
            f"None of the {len(entries)} words of model.stop_words={stop_words} is in the vocabulary. "
            "Spell them as the corpus does, one a line, or leave the option out."
        )
    return ids


def _entries(stop_words: str) -> set[str]:
    if stop_words == "english":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return set(ENGLISH_STOP_WORDS)
    try:
        lines = Path(stop_words).expanduser().read_text("utf-8-sig").splitlines()
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read model.stop_words={stop_words}: {error}. Give a UTF-8 file with one word a line, or english."
        ) from error
    return {entry for line in lines if not line.startswith("# ") for entry in line.split()}
