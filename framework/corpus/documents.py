"""Documents, with their ids and labels, from lines, files or the rows of a table."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from wordlab.corpus import files, tables
from wordlab.corpus.options import CorpusOptions
from wordlab.corpus.tables import Columns
from wordlab.errors import InputError
from wordlab.streams import uncompressed

_TABLES = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}


@dataclass
class Documents:
    """Texts in the order of their source, blank ones too."""

    texts: list[str]
    ids: list[str] | None = None
    labels: list[str] | None = None  # "" where a document has none

    def __len__(self) -> int:
        return len(self.texts)


def read_documents(
    path: str | os.PathLike[str],
    *,
    text_column: str | int | None = None,
    id_column: str | int | None = None,
    label_column: str | int | None = None,
    encoding: str = "utf-8",
    format: str | None = None,
) -> Documents:
    """The lines of a text file, the files of a folder, or the rows of a CSV, TSV or JSON Lines file.

    In a folder, a file's id is its path and its label is its subfolder. In a table, the labels are by default
    those of a column called "label". `format` overrides what the path suggests, as `corpus.format` does.
    """
    options = CorpusOptions(os.fspath(path), encoding=encoding, format=format)
    found = files.find(os.fspath(path))
    wanted = Columns(*(None if column is None else str(column) for column in (text_column, id_column, label_column)))
    format = format_of(found, for_documents(options).format, wanted)
    rows = list(read(found, folder_of([os.fspath(path)], found), format, wanted, encoding))
    if not rows:
        raise InputError(f"{path} holds no documents. Give a file with one on each line or row, or a folder of files.")
    texts, ids, labels = ([cell or "" for cell in column] for column in zip(*rows, strict=True))
    return Documents(texts, ids if any(ids) else None, labels if any(labels) else None)


def for_documents(options: CorpusOptions) -> CorpusOptions:
    """The options for a model of documents, to which a folder of text files is by default a document a file."""
    if options.format or options.path is None or not os.path.isdir(os.path.expanduser(options.path)):
        return options
    if any(map(_table_kind, files.find(options.path))):
        return options
    return replace(options, format="files")


def format_of(found: list[str], given: str | None, wanted: Columns) -> str:
    """The `given` format, or the one that the files' names share."""
    kinds = {given: ""} if given else {_table_kind(file) or "lines": file for file in found}
    if len(kinds) > 1:
        raise InputError(
            f"{' and '.join(kinds.values())} are different kinds of file. Choose one kind with a glob "
            "such as 'folder/*.txt', or set format to lines or files to read them all as plain text."
        )
    format = next(iter(kinds), "lines")
    for role, column in wanted._asdict().items():
        if column is not None and format in ("lines", "files"):
            raise InputError(
                f"{role}_column={column} is set, but the text is read as {format}, which have no columns. "
                "Leave it out, or set format to csv, tsv or jsonl."
            )
    return format


def folder_of(names: list[str], found: list[str]) -> str:
    """The folder from which files' ids and labels are counted."""
    if len(names) == 1 and os.path.isdir(folder := os.path.expanduser(names[0])):
        return folder
    return os.path.commonpath([os.path.dirname(os.path.abspath(file)) for file in found] or ["."])


def read(found: list[str], folder: str, format: str, wanted: Columns, encoding: str) -> Iterator[Columns]:
    """Each document's text, id and label, one at a time."""
    if format == "lines":
        return (Columns(line[:-1]) for line in files.lines(files.read(found, encoding)))
    if format == "files":
        return (_whole_file(file, folder, encoding) for file in found)
    return _rows(found, format, wanted, encoding)


def checked_ids(ids: Iterable[object], documents: int) -> list[str]:
    """Ids that were given in memory, as text."""
    seen: dict[str, str] = {}
    for number, key in enumerate(ids, 1):
        _admit(str(key), f"item {number}", seen)
    if len(seen) != documents:
        raise InputError(f"There are {len(seen):,} ids for {documents:,} texts. Give one for each.")
    return list(seen)


def _table_kind(file: str) -> str | None:
    return _TABLES.get(uncompressed(Path(file.lower())).suffix)


def _whole_file(file: str, folder: str, encoding: str) -> Columns:
    key = Path(os.path.relpath(file, folder))
    text = b"".join(files.read([file], encoding)).decode().removesuffix("\n")
    return Columns(text, key.as_posix(), key.parts[0] if len(key.parts) > 1 else None)


def _rows(found: list[str], format: str, wanted: Columns, encoding: str) -> Iterator[Columns]:
    seen: dict[str, str] = {}
    for file in found:
        name, lines = files.shown(file), files.lines(files.read([file], encoding))
        if format == "jsonl":
            rows = tables.json_lines(lines, name, wanted)
        else:
            rows = tables.delimited(lines, name, wanted, "," if format == "csv" else "\t")
        for line, (text, key, label) in rows:
            if key is not None:
                _admit(key := key.strip(), f"line {line} of {name}" if len(found) > 1 else f"line {line}", seen, name)
            yield Columns(text, key, label and label.strip())


def _admit(key: str, place: str, seen: dict[str, str], name: str = "the ids") -> None:
    if not key or key in seen:
        fault = f"the id {key!r} of {seen[key]} is repeated at {place}" if key else f"{place} has a blank id"
        raise InputError(f"In {name}, {fault}. Give each document an id of its own, or go without ids.")
    seen[key] = place
