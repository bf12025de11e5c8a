"""Whether a task's test texts were in the corpus that an embedding was trained on."""

from contextlib import suppress
from dataclasses import fields
from typing import Any

import numpy as np

from wordlab.corpus import Corpus, CorpusOptions, files
from wordlab.errors import WordlabError
from wordlab.plugins.evaluators.labelled_data import Split
from wordlab.trained import Trained

PASSAGE = 10  # tokens from which a text is unlikely to occur within a line by chance
_OF_FILES = ("path", "dataset", "encoding", "format", "text_column", "id_column")


def find_corpus(trained: Trained, split: Split) -> Corpus | None:
    """The corpus with the model's fingerprint: read from where it was, or rebuilt from the task's own texts."""
    record, options = trained.config.get("corpus", {}), _corpus_options(trained)
    with suppress(WordlabError):
        if _is_on_disk(options) and (corpus := Corpus.build(**options)).fingerprint == record.get("fingerprint"):
            return corpus
    for texts in split.file_texts, split.train.texts, split.file_texts + split.test.texts:
        with suppress(WordlabError):
            if len(texts) == record.get("lines"):
                corpus = Corpus.from_texts(texts, **text_options(trained))
                if corpus.fingerprint == record.get("fingerprint"):
                    return corpus
    return None


def share_seen(trained: Trained, corpus: Corpus | None, texts: list[str]) -> float | None:
    """The share of the texts, of those with any token, that occur in the model's `corpus`. None is unknown."""
    if corpus is None:
        return None
    numbered = trained.preprocessing.number(texts)
    ids = numbered.rows_in({word: row for row, word in enumerate(corpus.all_words)})[numbered.ids]
    found = occurs(corpus, [text for text in np.split(ids, numbered.offsets[1:-1]) if text.size])
    share = float(np.mean(found)) if found else 0.0
    inherited = trained.config.get("start")  # those vectors come from yet another corpus
    return None if inherited and share < 1 else share


def verdict(share: float | None) -> str:
    return "unknown" if share is None else "none" if share == 0 else "all" if share == 1 else "some"


def text_options(trained: Trained) -> dict[str, Any]:
    """The options of the model's corpus that apply to texts in memory."""
    return {name: value for name, value in _corpus_options(trained).items() if name not in _OF_FILES}


def occurs(corpus: Corpus, texts: list[np.ndarray]) -> list[bool]:
    """Whether each text is a line of the corpus or, if long, a passage anywhere in it.

    A passage is sought without its first and last token, to which a table's quotes and labels may have stuck.
    """
    sought = [text[1:-1] if len(text) >= PASSAGE else text for text in texts]
    anchors = np.zeros(len(corpus.all_counts), bool)
    anchors[[text.max() for text in sought if text.min() >= 0]] = True  # ids are ranks: the highest is the rarest
    places = np.flatnonzero(anchors[corpus.ids])
    places = places[np.argsort(corpus.ids[places], kind="stable")]
    words = corpus.ids[places].astype(np.int64)

    def found(text: np.ndarray, whole_line: bool) -> bool:
        if text.min() < 0:
            return False
        first, last = np.searchsorted(words, [text.max(), text.max() + 1])
        starts = places[first:last] - text.argmax()
        starts = starts[(starts >= 0) & (starts + len(text) <= len(corpus.ids))]
        if whole_line:
            lines = np.searchsorted(corpus.offsets, starts, "right")
            starts = starts[(corpus.offsets[lines - 1] == starts) & (corpus.offsets[lines] == starts + len(text))]
        for place, word in enumerate(text[:PASSAGE]):  # few candidates outlast this
            starts = starts[corpus.ids[starts + place] == word]
        return any(np.array_equal(corpus.ids[start : start + len(text)], text) for start in starts)

    return [found(part, len(text) < PASSAGE) for part, text in zip(sought, texts, strict=True)]


def _corpus_options(trained: Trained) -> dict[str, Any]:
    record = trained.config.get("corpus", {})
    return {field.name: record[field.name] for field in fields(CorpusOptions) if field.name in record}


def _is_on_disk(options: dict[str, Any]) -> bool:
    """A pipe cannot be read twice, and text8 might have to be downloaded."""
    path = options.get("path")
    return files.stamp(files.find(path)) is not None if path else options.get("dataset") in ("demo", "imdb")
