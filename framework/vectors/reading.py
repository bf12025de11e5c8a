"""Reads word2vec's binary and text files, fastText's .vec and .bin, and GloVe's text, a piece at a time."""

import codecs
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordlab.errors import InputError
from wordlab.streams import pieces
from wordlab.vectors import fasttext
from wordlab.vectors.layout import MAX_ROW, NUMBER, Layout, check_fits, detect, numbers_in, shown
from wordlab.vectors.queries import Vectors
from wordlab.vectors.subwords import SubwordVectors

FORMATS = ("binary", "text", "glove")


class Batch(NamedTuple):
    keys: list[bytes]
    rows: np.ndarray  # (keys, dim) float32
    places: Sequence[int]  # each row's line in a text file, or its number in a binary one


Decode = Callable[[str, Batch], list[str]]


def read(file: str | os.PathLike[str], limit: int | None, encoding: str, format: str | None, errors: str) -> Vectors:
    """Memory grows with the rows found, whatever the header promises."""
    path = Path(file).expanduser()
    if format not in (None, *FORMATS):
        raise InputError(f"The format {format!r} cannot be read. Choose from {', '.join(FORMATS)}.")
    try:
        is_wide = len("\n".encode(encoding).removeprefix(codecs.BOM_UTF8)) > 1
        codecs.lookup_error(errors)
    except LookupError as error:
        raise InputError(f"Cannot read {path}: {error}. Use a name from Python's codecs module.") from None
    wanted = sys.maxsize if limit is None else limit
    decode = partial(_decoded, encoding="utf-8" if is_wide else encoding, errors=errors)
    with closing(pieces(path)) as content:
        stream = _as_utf8(path, content, encoding) if is_wide else content
        head = _head(stream).removeprefix(codecs.BOM_UTF8)
        if fasttext.is_model(head):
            return _read_fasttext(path, head, stream, wanted, decode)
        return _read_rows(path, head, stream, detect(path, head, format), wanted, decode)


def _read_fasttext(path: Path, head: bytes, stream: Iterator[bytes], wanted: int, decode: Decode) -> Vectors:
    model = fasttext.read_model(path, chain([head], stream), head.startswith(fasttext.SIGNATURE), wanted)
    where, batch = f"{path}, row", Batch(model.keys, model.matrix, range(1, len(model.keys) + 1))
    _check_finite(where, batch)
    words = _without_repeats(path, decode(where, batch), model.matrix)
    if model.ngrams is None:
        return Vectors(*words)
    return SubwordVectors(*words, model.ngrams, np.arange(model.ngrams.buckets), model.bucket_vectors)


def _read_rows(
    path: Path, head: bytes, stream: Iterator[bytes], layout: Layout, wanted: int, decode: Decode
) -> Vectors:
    stream = chain([head[layout.start :]], stream)
    check_fits(path, min(layout.count or 0, wanted), layout.dim)
    if layout.count is not None and wanted >= layout.count:
        wanted = layout.count + 1  # a further row is an error
    where = f"{path}, {'row' if layout.binary else 'line'}"
    if layout.binary:
        batches = _binary_rows(where, stream, layout.dim, wanted)
    else:
        batches = _text_rows(path, stream, layout, wanted, 1 + len(head[: layout.start].splitlines()))
    keys: list[str] = []
    matrix = bytearray()
    for batch in batches:
        _check_finite(where, batch)
        keys += decode(where, batch)
        matrix += batch.rows.ravel().data
    if layout.count is not None and len(keys) != min(layout.count, wanted):
        found = "there are more" if len(keys) > layout.count else f"it ends after row {len(keys):,}"
        raise InputError(
            f"{path}: the header promises {layout.count:,} rows, but {found}. "
            "Download or copy the file again, or correct the header."
        )
    return Vectors(*_without_repeats(path, keys, np.frombuffer(matrix, "<f4").reshape(-1, layout.dim)))


def _as_utf8(path: Path, stream: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        yield from codecs.iterencode(codecs.iterdecode(stream, encoding), "utf-8")
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding} text: {error}. Pass the file's own encoding.") from None


def _head(stream: Iterator[bytes]) -> bytes:
    """The first pieces: enough for a header and a row."""
    text = b""
    for piece in stream:
        text += piece
        if len(text) > MAX_ROW or max(text.count(b"\n"), text.count(b"\r")) > 1:
            break
    return text


def _text_rows(path: Path, stream: Iterator[bytes], layout: Layout, wanted: int, line: int) -> Iterator[Batch]:
    from wordlab.kernels.vector_text import parse_rows

    rest = b""
    for piece in chain(stream, [b"\n"]):
        text = rest + piece
        end = 1 + max(text.rfind(b"\n"), text.rfind(b"\r", 0, -1))  # a last \r may be half of \r\n
        text, rest = text[:end], text[end:]
        if text:
            parsed = parse_rows(text, layout.dim, wanted)
            starts, ends, lines = (parsed.keys + np.array([0, 0, line])).T.tolist()
            yield Batch([text[start:end] for start, end in zip(starts, ends, strict=True)], parsed.rows, lines)
            line += parsed.lines
            if not (wanted := wanted - len(lines)):
                return
            if parsed.offset < len(text):
                raise _bad_line(f"{path}, line {line}", text[parsed.offset :].splitlines()[0], layout)
        if len(rest) > MAX_ROW:
            raise InputError(f"{path}, line {line}: no row is over {MAX_ROW:,} bytes long. Give a vector file.")


def _bad_line(where: str, line: bytes, layout: Layout) -> InputError:
    odd = [f for f in line.split()[1:][-layout.dim :] if not NUMBER.fullmatch(f) or f[-1:].isalpha()]
    found = f"{shown(odd[0])} among them" if odd else f"{numbers_in(line)}"
    numbers = "numbers" if layout.dim == 1 and layout.count is None else f"{layout.dim} numbers"
    return InputError(
        f"{where}: expected a key and {numbers}, separated by spaces; found {found} in {shown(line)}. "
        "Correct the line; if the file is cut short or of another kind, get the vector file again."
    )


def _binary_rows(where: str, stream: Iterator[bytes], dim: int, wanted: int) -> Iterator[Batch]:
    size, done, rest = 4 * dim, 0, b""
    for piece in stream:
        data, at = rest + piece, 0
        keys: list[bytes] = []
        rows, last_space = [], max(0, len(data) - size)
        while done + len(keys) < wanted and (space := data.find(b" ", at, last_space)) >= 0:
            keys.append(data[at:space].lstrip(b"\n"))  # word2vec ends each row with a newline; gensim does not
            at = space + 1 + size
            rows.append(data[space + 1 : at])
        yield Batch(keys, np.frombuffer(b"".join(rows), "<f4").reshape(-1, dim), range(done + 1, wanted + 1))
        done, rest = done + len(keys), data[at:]
        if done == wanted:
            return
        if len(rest) > MAX_ROW:
            break
    if rest.strip():
        raise InputError(
            f"{where} {done + 1}: expected a key, a space and {size:,} bytes; found {len(rest):,} bytes. "
            "The file is cut short or damaged: download or copy it again."
        )


def _check_finite(where: str, batch: Batch) -> None:
    if not (finite := np.isfinite(batch.rows)).all():
        row, column = np.argwhere(~finite)[0].tolist()
        raise InputError(
            f"{where} {batch.places[row]}: expected finite numbers, found {batch.rows[row, column]} in "
            f"the vector of {shown(batch.keys[row])}. Remove that row, or train again with a lower rate."
        )


def _decoded(where: str, batch: Batch, encoding: str, errors: str) -> list[str]:
    try:
        return [key.decode(encoding, errors) for key in batch.keys]
    except UnicodeError as error:
        row = next((i for i, key in enumerate(batch.keys) if key == getattr(error, "object", None)), 0)
        raise InputError(
            f"{where} {batch.places[row]}: the key {batch.keys[row][:60]!r} is not {encoding} text. Pass the "
            "file's encoding, such as cp1252 or gb18030. If only a few keys are cut short, pass "
            "unicode_errors 'replace' (--unicode-errors in a command)."
        ) from None


def _without_repeats(path: Path, keys: list[str], matrix: np.ndarray) -> tuple[list[str], np.ndarray]:
    if len(set(keys)) == len(keys):
        return keys, matrix
    first: dict[str, int] = {}
    repeats = [key for row, key in enumerate(keys) if first.setdefault(key, row) != row]
    warnings.warn(
        f"{path}: left out {len(repeats):,} of {len(keys):,} rows that repeat an earlier key, such as "
        f"{repeats[0]!r}. Each key keeps its first vector.",
        stacklevel=5,
    )
    return list(first), matrix[list(first.values())]
