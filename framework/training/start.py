"""What training begins with: the corpus and, when it goes on from an earlier model or vectors, the words to keep."""

import hashlib
import json
import os
import reprlib
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from wordlab import storage
from wordlab.corpus import Corpus, CorpusOptions
from wordlab.corpus.documents import for_documents
from wordlab.errors import InputError
from wordlab.trained import Trained
from wordlab.vectors import Vectors

Start = Trained | Vectors | str | os.PathLike[str]


def open_start(start: Start) -> Trained:
    trained = Trained(start) if isinstance(start, Vectors) else start
    if isinstance(trained, str | os.PathLike):
        trained = storage.load(trained)
    if not isinstance(trained, Trained) or not isinstance(trained.words.vectors, np.ndarray):
        shown = "A one-hot model" if isinstance(trained, Trained) else reprlib.repr(start)
        raise InputError(f"{shown} cannot be train.start. Give a model with dense vectors, or a vector file.")
    trained.words.check_finite()
    return trained


def fingerprint(start: Trained) -> str:
    """Names the start by its content, so that resuming notices another one."""
    digest = hashlib.sha256(json.dumps(start.words.index_to_key).encode())
    for first in range(0, len(start.words), 4096):
        digest.update(start.words.vectors[first : first + 4096].tobytes())
    return digest.hexdigest()[:32]


def as_documents(source: Any) -> Any:
    """To a model of documents, a folder is by default a document a file."""
    options = CorpusOptions(os.fspath(source)) if isinstance(source, str | os.PathLike) else source
    return for_documents(options) if isinstance(options, CorpusOptions) else source


def read_corpus(source: Any, threads: int | None) -> Corpus:
    if isinstance(source, CorpusOptions):
        return Corpus.from_options(source, threads)
    return source if isinstance(source, Corpus) else Corpus.build(source, threads=threads)


def new_text(source: Any, start: Trained, threads: int | None) -> Corpus:
    """The corpus to go on with. After a model, that is the text under its tokenizer, phrases and grown vocabulary."""
    if start.counts is None:
        return read_corpus(source, threads)
    if isinstance(source, Corpus):
        before, now = start.preprocessing, source.preprocessing
        tokenizers = {(each.tokenizer, each.dictionary) for each in (before, now) if each.tokenizer}
        if before.phrases != now.phrases or len(tokenizers) > 1:
            raise InputError(
                "This corpus has other phrases or another tokenizer than the model to go on from. "
                "Pass its text, or build it with preprocessing=start.preprocessing."
            )
        return _grown(source, source.options, start)
    # The new text's words may all be rare in it, and yet known to the model.
    if isinstance(source, CorpusOptions):
        limits = source
        corpus = Corpus.from_options(replace(source, min_count=1, max_vocab=None), threads, start.preprocessing)
    else:
        limits = CorpusOptions(min_count=start.config.get("corpus", {}).get("min_count", CorpusOptions.min_count))
        corpus = Corpus.build(source, min_count=1, threads=threads, preprocessing=start.preprocessing)
    corpus.options = replace(corpus.options, min_count=limits.min_count, max_vocab=limits.max_vocab)
    return _grown(corpus, limits, start)


def _grown(corpus: Corpus, limits: CorpusOptions, start: Trained) -> Corpus:
    """Every earlier word stays. New ones join if they reach min_count, while there is room under max_vocab."""
    assert start.counts is not None
    counts = dict(zip(start.words.index_to_key, start.counts.tolist(), strict=True))
    for word, count in zip(corpus.all_words, corpus.all_counts.tolist(), strict=True):
        if word in counts or (count >= limits.min_count and len(counts) < (limits.max_vocab or np.inf)):
            counts[word] = counts.get(word, 0) + count
    words = sorted(counts, key=counts.__getitem__, reverse=True)
    return corpus.with_vocabulary(words, [counts[word] for word in words])


def frozen_words(freeze: bool | str | Collection[str], start: Trained) -> frozenset[str]:
    if isinstance(freeze, bool):
        return frozenset(start.words.index_to_key if freeze else ())
    words = freeze.split() if isinstance(freeze, str) else list(freeze)
    for word in words:
        start.words.get_index(word)  # raises, with near spellings
    return frozenset(words)


def overlap(corpus: Corpus, start: Trained, frozen: Collection[str]) -> dict[str, int]:
    """How many of the vocabulary's words have a vector in the start, are frozen, and are new."""
    shared = sum(word in start.words.key_to_index for word in corpus.words)
    if not shared:
        raise InputError(
            f"The start has none of the corpus's words: it has {start.words.index_to_key[:3]}, and the corpus has "
            f"{corpus.words[:3]}. Check the file, the letter case and corpus.tokenizer."
        )
    held = sum(word in frozen for word in corpus.words)
    return {"shared": shared, "frozen": held, "new": len(corpus.words) - shared, "unused": len(start.words) - shared}
