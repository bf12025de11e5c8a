"""Writes vector files for other tools."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from xopen import xopen

from wordlab.atomic import writing
from wordlab.errors import InputError
from wordlab.streams import uncompressed
from wordlab.vectors.layout import detect

if TYPE_CHECKING:
    from wordlab.vectors import Vectors

FORMATS = ("binary", "text", "glove", "projector")
SUFFIXES = {".bin": "binary", ".txt": "text", ".vec": "text", ".tsv": "projector"}
BLOCK = 1 << 16  # numbers written at a time


def write(vectors: Vectors, file: str | os.PathLike[str], format: str | None, spaces: str | None) -> None:
    path = Path(file).expanduser()
    format = format or SUFFIXES.get(uncompressed(path).suffix.lower())
    if format not in FORMATS:
        raise InputError(
            f"{f'The format {format!r} is unknown' if format else f'The name {path} implies no format'}. "
            f"End the name with {', '.join(SUFFIXES)}, or give a format: {', '.join(FORMATS)}."
        )
    vectors.check_finite()
    keys = _encoded_keys(vectors.index_to_key, format, spaces)
    header = [f"{len(keys)} {vectors.vector_size}\n".encode()]
    files: dict[Path, Iterable[bytes | memoryview]]
    if format == "binary":
        files = {path: chain(header, _binary(vectors, keys))}
    elif format == "text":
        files = {path: chain(header, _text(vectors, keys, " "))}
    elif format == "glove":
        # With no header, the first key is what a reader takes the kind of file from.
        detect(path, bytes(next(_text(vectors, keys[:1], " "), b"")), "glove")
        files = {path: _text(vectors, keys, " ")}
    else:
        labels = path.with_name(f"{uncompressed(path).stem}.metadata.tsv")
        files = {path: _text(vectors, [b""] * len(keys), "\t"), labels: [b"\n".join([*keys, b""])]}
    with ExitStack() as drafts:  # neither of the projector's files is replaced until both are written
        for target, content in files.items():
            with xopen(drafts.enter_context(writing(target)), "wb", threads=0) as stream:
                stream.writelines(content)


def _encoded_keys(keys: list[str], format: str, spaces: str | None) -> list[bytes]:
    """The keys in UTF-8. One that would come back changed, in wordlab or in gensim, is refused."""
    if spaces is not None:
        keys = [spaces.join(re.split("[ \t\r\n]", key)) for key in keys]
        if len(set(keys)) < len(keys):
            clash = Counter(keys).most_common(1)[0][0]
            raise InputError(f"With spaces as {spaces!r}, two keys become {clash!r}. Choose other characters.")
    separators = re.compile("[\t\r\n]" if format == "projector" else "[ \t\r\n]")
    if separators.search("".join(keys)):
        raise InputError(
            f"The key {next(filter(separators.search, keys))!r} holds white space, which separates the "
            f"fields of a {format} file. Set the option spaces to '_' to replace it."
        )
    # The projector skips blank labels, which would shift the rest.
    if not all(map(str.strip, keys) if format == "projector" else keys):
        raise InputError(f"A {format} file cannot hold a blank key. Rename it, or keep the model folder.")
    # With no header, these would pass for a byte order mark and for bzip2's signature.
    if format == "glove" and (not keys or keys[0].startswith(("\ufeff", "BZh"))):
        raise InputError(f"A glove file cannot start with the keys {keys[:1]}. Use format text.")
    try:
        return list(map(str.encode, keys))
    except UnicodeEncodeError as error:
        raise InputError(f"The key {error.object!r} has no UTF-8 form. Rename it, or keep the model folder.") from None


def _blocks(vectors: Vectors, keys: list[bytes]) -> Iterator[tuple[list[bytes], np.ndarray]]:
    step = max(1, BLOCK // vectors.vector_size)
    for start in range(0, len(keys), step):
        names = keys[start : start + step]
        yield names, np.require(vectors.dense_rows(start, start + len(names)), "<f4", ["C", "A"])


def _text(vectors: Vectors, keys: list[bytes], separator: str) -> Iterator[memoryview]:
    from wordlab.kernels.vector_text import format_rows

    for names, rows in _blocks(vectors, keys):
        yield format_rows(b"\n".join([*names, b""]), rows, separator)


def _binary(vectors: Vectors, keys: list[bytes]) -> Iterator[bytes]:
    """Rows end with a newline, as word2vec's own do."""
    for names, rows in _blocks(vectors, keys):
        fields = [b"", b" ", b"", b"\n"] * len(names)
        fields[0::4], fields[2::4] = names, rows.view(f"V{4 * vectors.vector_size}").ravel().tolist()
        yield b"".join(fields)
