"""Tells from a vector file's first bytes how it is laid out."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from wordlab import memory
from wordlab.errors import InputError
from wordlab.streams import uncompressed

MAX_DIM = 1_000_000
MAX_KEYS = 2**31 - 1
MAX_ROW = 32 * MAX_DIM  # bytes
KEY_BYTES = 150  # about what Python takes for a key, in a list and a dict
HEADER = re.compile(rb"\s*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t]*(\r\n|\r|\n|\Z)")
NUMBER = re.compile(rb"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?|[-+]?(nan|inf|infinity)", re.IGNORECASE)
FRACTION = re.compile(rb"\s*[-+]?[0-9]+(\.[0-9]+(e[-+]?[0-9]+)?|e[-+][0-9]+)\s", re.IGNORECASE)
FOREIGN = {
    rb"\x80[\x02-\x05]|\([dl]p0\n|ccopy_reg\n": "a Python pickle, such as gensim's own models, and opening "
    "one can run code. If you trust it, load it with the program that wrote it and call save_word2vec_format",
    rb"\x93NUMPY": "a NumPy array, which has no keys. Use wordlab.Vectors(keys, matrix)",
    rb"PK\x03\x04": "a zip archive. Unpack it and give the vector file inside",
    rb"(?i)\s*<(!doctype html|html[^\n]*>\s*<|\?xml )": "a web page. Download the file itself again",
    rb"version https://git-lfs": "a Git LFS pointer. Run git lfs pull",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Pass encoding utf-16",
    rb'\{\s*"format": "wordlab-model"': "part of a model. Give its folder",
}


@dataclass
class Layout:
    binary: bool
    dim: int
    count: int | None  # the rows that the header promises; None without a header
    start: int  # the offset of the first row


def detect(path: Path, head: bytes, format: str | None) -> Layout:
    """The layout of the file that starts with `head`, which holds its first row at least."""
    for signature, kind in FOREIGN.items():
        if re.match(signature, head):
            raise InputError(f"{path} is not a vector file: it is {kind}.")
    header = HEADER.match(head) if format != "glove" else None
    if not header:
        if format in ("binary", "text"):
            raise InputError(
                f"{path}, line 1: expected a header with the numbers of rows and dimensions, found "
                f"{shown(head)}. If it has no header, use format glove."
            )
        if not head.strip():
            raise InputError(f"{path} is empty. Give a vector file or a model folder.")
        lines = _first_lines(head)
        if format is None and (len(lines) > 2 or b"\t" in head) and all(map(FRACTION.match, lines)):
            raise InputError(
                f"{path} has rows of numbers and no keys, as the projector's file has. Give a word2vec or GloVe "
                "file. If its first column does hold the keys, use format glove."
            )
        # With no numbers at all, the first line is reported when it is parsed.
        return Layout(False, _usual_width(head) or 1, None, 0)

    count, dim, body = int(header[1]), int(header[2]), head[header.end() :]
    check_header(f"{path}, line 1", count, dim)
    width = _usual_width(body)
    # No sign is sure alone: files are misnamed, text is damaged, and a few floats can spell text.
    signs = [
        uncompressed(path).suffix.lower() == ".bin",
        width < dim,
        bool(re.search("[\x00-\x08\ufffd]", body[:4096].decode(errors="replace")[:-1])),
    ]
    binary = format == "binary" if format else sum(signs) >= 2 and not 2 < width < dim
    if not binary and width > dim:
        raise InputError(f"{path}, line 1: the header gives {dim} dimensions, but the rows have {width}. Correct it.")
    return Layout(binary, dim, count, header.end())


def check_header(where: str, count: int, dim: int) -> None:
    """Refuses sizes past the stated limits."""
    for name, size, least, most in (("dimensions", dim, 1, MAX_DIM), ("rows", count, 0, MAX_KEYS)):
        if not least <= size <= most:
            raise InputError(
                f"{where}: the header gives {size:,} {name}, not {least} to {most:,}. "
                "Correct it, or download the file again."
            )


def check_fits(path: Path, rows: int, dim: int) -> None:
    """Refuses to start on more rows than memory can hold."""
    memory.require(
        rows * (4 * dim + KEY_BYTES),
        f"{path}: the header's {rows:,} rows of {dim:,} numbers",
        "Read the first words only, with limit= or --limit. If the file is not that large, its header is damaged.",
    )


def numbers_in(line: bytes) -> int:
    """How many numbers end the line, after a key."""
    fields = line.split()[1:]
    return next((i for i, field in enumerate(reversed(fields)) if not NUMBER.fullmatch(field)), len(fields))


def shown(text: bytes) -> str:
    """The start of the text's first line, for a message."""
    line = b"".join(text[:200].splitlines()[:1]).decode(errors="replace")
    return repr(line if len(line) <= 60 else line[:60] + "...")


def _first_lines(text: bytes) -> list[bytes]:
    return [line for line in re.split(rb"[\r\n]+", text, maxsplit=9)[:9] if line.strip()]


def _usual_width(text: bytes) -> int:
    lines = _first_lines(text)
    return Counter(map(numbers_in, lines)).most_common(1)[0][0] if lines else 0
