"""Cuts text or token lists into blocks that threads can work on apart. Lines may span blocks."""

import reprlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.text import LINE_END, TOKEN_END, last_cut, stream_of

BLOCK_BYTES = 1 << 20  # a block's distinct tokens then fit a core's cache
LONGEST_TOKEN = 1 << 20  # bytes
_RUN_TOKENS = 1 << 16
_NUL_ENDS_TOKEN = bytes.maketrans(b"\0", TOKEN_END)


def as_lines(texts: Iterable[Any]) -> Iterator[bytes]:
    """Each raw text as one line of UTF-8."""
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InputError(
                f"Text {number} is {reprlib.repr(text)}, where a string is due. "
                'Write "" for a blank text, and give token lists to Corpus.build.'
            )
        yield utf8(one_line(text), f"Text {number}") + b"\n"


def one_line(text: str) -> str:
    return text.replace("\r\n", " ").replace("\r", " ").replace("\n", " ")


def of_text(pieces: Iterable[bytes], roles: np.ndarray) -> Iterator[bytes]:
    """Regroups pieces of UTF-8 into blocks that part no token."""
    held: list[bytes | memoryview] = []
    size = 0
    for piece in pieces:
        size += len(piece)
        if size >= BLOCK_BYTES and (cut := last_cut(piece, roles)) >= 0:
            yield b"".join([*held, memoryview(piece)[:cut]])
            held, size = [piece[cut:]], len(piece) - cut
        elif size > BLOCK_BYTES + LONGEST_TOKEN:
            raise _too_long()
        else:
            held.append(piece)
    yield b"".join(held)


def check_lengths(stream: bytes) -> None:
    """Refuses distinct tokens, as a lexicon gives them, if one is too long."""
    ends = np.flatnonzero(np.frombuffer(stream, np.uint8) == ord(TOKEN_END))
    if np.diff(ends, prepend=-1).max(initial=0) > LONGEST_TOKEN + 1:
        raise _too_long()


def _too_long() -> InputError:
    return InputError(
        f"The corpus has a token of more than {LONGEST_TOKEN:,} bytes. If its words are not "
        "separated by spaces, set corpus.tokenizer to words or characters."
    )


def of_token_lists(lines: Iterable[Any], name: str = "the corpus") -> Iterator[bytes]:
    """Blocks of a token stream."""
    held: list[bytes] = []
    size = 0
    for number, line in enumerate(lines, 1):
        short = type(line) is list and len(line) <= _RUN_TOKENS
        for run in (line,) if short else _runs(line, number, name):
            held += TOKEN_END, (stream := _join(run, number, name))
            size += len(stream) + 2
            if size >= BLOCK_BYTES:
                yield b"".join(held)
                held, size = [], 0
        held.append(LINE_END)
    yield b"".join(held)


def _runs(line: Any, number: int, name: str) -> Iterator[list[str]]:
    """A line of any kind and length, as one or more short lists."""
    if line is None or isinstance(line, float):  # an empty cell of a table
        raise InputError(f"Item {number} of {name} is {line!r}, where a text is due. Write [] for a blank one.")
    if isinstance(line, str | bytes) or not isinstance(line, Iterable):
        raise InputError(
            f"Item {number} of {name} is {reprlib.repr(line)}, where a list of tokens is due. "
            "Split texts first, as in [text.split() for text in texts], or use Corpus.from_texts(texts). "
            "Give several files as [Path(name) for name in names]."
        )
    tokens = iter(line)
    yield list(islice(tokens, _RUN_TOKENS))
    while run := list(islice(tokens, _RUN_TOKENS)):
        yield run


def _join(tokens: list[str], number: int, name: str) -> bytes:
    try:
        # One join and one encode for the whole run, unless a token holds the stand-in for TOKEN_END.
        joined = "\0".join(tokens).encode()
        return joined.translate(_NUL_ENDS_TOKEN) if joined.count(0) < len(tokens) else stream_of(tokens)
    except TypeError:
        token = next(token for token in tokens if not isinstance(token, str))
        raise InputError(
            f"Item {number} of {name} holds {reprlib.repr(token)}, where a string is due. "
            "Give each line as a list of strings, as in [str(token) for token in line]."
        ) from None
    except UnicodeEncodeError as error:
        raise _no_character(error, f"Item {number} of {name}") from None


def utf8(text: str, name: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise _no_character(error, name) from None


def _no_character(error: UnicodeEncodeError, name: str) -> InputError:
    return InputError(
        f"{name} holds {error.object[error.start]!r}, which is not a character. "
        "Read the text again in its right encoding."
    )
