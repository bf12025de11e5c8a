"""From a source to ids: tokenizing, then each pass of phrases. Every stage is cached by itself."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from wordlab import cache
from wordlab.corpus import blocks, collocations, encoded, files, phrases, segmentation, tokenizers
from wordlab.corpus.collocations import Scoring
from wordlab.corpus.encoded import Encoded
from wordlab.corpus.options import CorpusOptions
from wordlab.corpus.phrases import Pairs
from wordlab.corpus.preprocessing import Preprocessing
from wordlab.corpus.sources import Source
from wordlab.errors import InputError


class Built(NamedTuple):
    text: Encoded
    options: CorpusOptions  # with the tokenizer and the number of passes that were used
    preprocessing: Preprocessing
    document_ids: list[str] | None


def build(source: Source, asked: CorpusOptions, saved: Preprocessing, threads: int) -> Built:
    """Reads `source`. What a model has `saved` takes the place of the defaults in the `asked` options."""
    name, dictionary = _tokenizer(source, asked, saved)
    if saved.phrases and asked.phrases not in (0, len(saved.phrases)):
        raise InputError(f"corpus.phrases={asked.phrases} differs from the model's {len(saved.phrases)}. Leave it out.")
    splitter = name if source.options.tokenizer else None  # token lists are split already
    version = splitter and tokenizers.version(splitter)
    key = None if None in (source.stamp, version) else [encoded.FORMAT, source.key, name, version, dictionary]
    with _stage("corpora", key, source.stamp, partial(_tokenize, source, splitter, dictionary, threads)) as folder:
        text, ids = Encoded.open(folder), json.loads((folder / "documents").read_bytes())

    passes = []
    for rule in saved.phrases or [Scoring.of(asked)] * asked.phrases:
        key = key and [key, rule]
        with _stage("phrases", key, text.fingerprint, partial(_join, text, rule, threads)) as folder:
            text = Encoded.open(folder)
            passes.append(phrases.from_bytes((folder / "phrases").read_bytes()))
    options = replace(source.options, tokenizer=name, phrases=len(passes))
    return Built(text, options, Preprocessing(name, dictionary, tuple(passes)), ids or None)


def _stage(kind: str, key: Any, stamp: Any, fill: Callable[[Path], None]) -> AbstractContextManager[Path]:
    return cache.entry(kind, key, fill, stamp=stamp) if key else cache.scratch(fill)


def _tokenizer(source: Source, asked: CorpusOptions, saved: Preprocessing) -> tuple[str | None, str]:
    """The tokenizer's name and its dictionary's content."""
    name = saved.tokenizer or source.options.tokenizer
    if asked.tokenizer not in (None, name):
        raise InputError(f"corpus.tokenizer={asked.tokenizer} differs from the model's {name}. Leave it out.")
    if asked.dictionary is None:
        return name, saved.dictionary
    if name != "jieba":
        raise InputError(f"corpus.dictionary={asked.dictionary} is for jieba. Add corpus.tokenizer=jieba, or drop it.")
    try:
        return name, Path(asked.dictionary).expanduser().read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read the dictionary {asked.dictionary}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{asked.dictionary}, line {line}, is not UTF-8. Save the dictionary as UTF-8.") from None


def _tokenize(source: Source, name: str | None, dictionary: str, threads: int, folder: Path) -> None:
    tokenizer = tokenizers.get(name, dictionary) if name else None
    if isinstance(tokenizer, tokenizers.Tokenizer):
        words, counts = encoded.write(folder, blocks.of_text(source.read(), tokenizer.roles), tokenizer, threads)
        segmentation.check(words, counts, Encoded.open(folder).offsets.size - 1, str(name))
    else:
        lines = (tokenizer(line[:-1]) for line in files.lines(source.read())) if tokenizer else source.read()
        words, _ = encoded.write(folder, blocks.of_token_lists(lines), None, threads)
    if not words:
        raise InputError(f"{source.name} is empty: it holds no words. Give some text to train on.")
    (folder / "documents").write_text(json.dumps(source.ids), "ascii")


def _join(text: Encoded, rule: Scoring | Pairs, threads: int, folder: Path) -> None:
    words = text.words(text.counts.size)
    pairs = collocations.find(text, words, rule, threads) if isinstance(rule, Scoring) else rule
    phrases.write(folder, text, words, pairs, threads)
    (folder / "phrases").write_bytes(phrases.to_bytes(pairs))
