"""Turns whatever the user gives as a corpus into one kind of thing to read."""

import os
import reprlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

from wordlab.corpus import blocks, datasets, documents, files
from wordlab.corpus.options import CorpusOptions
from wordlab.corpus.preprocessing import several
from wordlab.corpus.tables import Columns
from wordlab.errors import InputError


@dataclass(frozen=True)
class Source:
    name: str  # for messages
    options: CorpusOptions  # with the tokenizer in use, which is None for token lists
    read: Callable[[], Iterable[Any]]  # pieces of UTF-8, or token lists
    key: Any = None  # what is read, for the cache
    stamp: Any = None  # its version; None if it can be read only once, and so is not cached
    ids: list[str] = field(default_factory=list)  # the documents' own, if any; complete once they are read


def resolve(given: Any, options: CorpusOptions) -> Source:
    """The source for `given` or, if that is None, for the path or dataset in `options`."""
    if given is None:
        return _of_dataset(options) if options.path is None else _of_paths([options.path], options)
    if options.path is not None:
        raise InputError(f"Both a source and corpus.path={options.path} are given. Drop one.")
    if isinstance(given, str | os.PathLike):
        return _of_paths([given], options)
    if isinstance(given, documents.Documents):
        return of_texts(given.texts, given.ids, options)
    if isinstance(given, bytes) or not isinstance(given, Iterable):
        raise InputError(f"{reprlib.repr(given)} is not a corpus. Give a path or an iterable of token lists.")
    rest = iter(given)
    first = list(islice(rest, 1))
    items = chain(first, rest)
    if first and isinstance(first[0], os.PathLike):
        return _of_paths(list(items), options)
    if options.tokenizer is not None:
        raise InputError(
            f"corpus.tokenizer={options.tokenizer} does not apply to token lists. Drop it, or give raw "
            f"strings to Corpus.from_texts(texts, tokenizer={options.tokenizer!r})."
        )
    return Source("The corpus", _in_memory(options), lambda: items)


def of_texts(texts: Any, ids: Iterable[object] | None, options: CorpusOptions) -> Source:
    """The source for raw strings, each a document."""
    texts = several(texts) if ids is None else list(several(texts))
    keys = [] if ids is None else documents.checked_ids(ids, len(texts))
    options = replace(_in_memory(options), tokenizer=options.tokenizer or "whitespace")
    return Source("The corpus", options, lambda: blocks.as_lines(texts), ids=keys)


def _in_memory(options: CorpusOptions) -> CorpusOptions:
    _refuse_file_options(options, "texts in memory")
    return replace(options, dataset=None)


def _refuse_file_options(options: CorpusOptions, source: str) -> None:
    for name in "path", "format", "text_column", "id_column":
        if (value := getattr(options, name)) is not None:
            raise InputError(f"corpus.{name}={value} is for files, not for {source}. Drop it, or read corpus.path.")


def _of_paths(paths: list[Any], options: CorpusOptions) -> Source:
    names = [os.fspath(path) for path in paths]
    found = [file for name in names for file in files.find(name)]
    shown = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"
    wanted = Columns(options.text_column, options.id_column)
    format = documents.format_of(found, options.format, wanted)
    ids: list[str] = []

    def texts() -> Iterator[str | None]:
        for row in documents.read(found, documents.folder_of(names, found), format, wanted, options.encoding):
            if row.id is not None:
                ids.append(row.id)
            yield row.text

    return Source(
        f"The corpus {shown!r}",
        replace(options, path=shown, dataset=None, tokenizer=options.tokenizer or "whitespace"),
        lambda: files.read(found, options.encoding) if format == "lines" else blocks.as_lines(texts()),
        key=[list(map(os.path.abspath, names)), options.encoding, format, wanted],
        stamp=None if (stamp := files.stamp(found)) is None else [list(map(os.path.abspath, found)), stamp],
        ids=ids,
    )


def _of_dataset(options: CorpusOptions) -> Source:
    stamp: Any
    if options.dataset in ("demo", "imdb"):
        read, tokenizer, stamp = getattr(datasets, options.dataset), "words", os.path.getsize(datasets.demo_file())
    elif options.dataset == "text8":
        read, tokenizer, stamp = datasets.text8, "whitespace", datasets.TEXT8_SHA256
    else:
        raise InputError("No corpus is given. Set corpus.path to your text, or corpus.dataset to demo.")
    _refuse_file_options(options, f"the corpus {options.dataset}")
    options = replace(options, tokenizer=options.tokenizer or tokenizer)
    return Source(f"The corpus {options.dataset}", options, read, options.dataset, stamp)
