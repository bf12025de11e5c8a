"""Finds a corpus's files and reads them as UTF-8."""

import codecs
import glob
import io
import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from wordlab.errors import InputError, did_you_mean

STDIN = "-"
PIECE_BYTES = 1 << 20
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


def find(path: str) -> list[str]:
    """The files that a file name, folder or glob stands for, in order of name."""
    if path == STDIN:
        return [path]
    path = os.path.expanduser(path)
    matches = [path] if os.path.exists(path) else sorted(filter(_wanted, glob.glob(path, recursive=True)))
    if not matches:
        folder, name = os.path.split(path)
        near = did_you_mean(name, glob.glob("*", root_dir=folder or "."))
        raise InputError(f"The corpus {path!r} does not exist.{near} Give a file, a folder or a glob.")
    visited: set[str] = set()
    with _reading(path):
        return list(dict.fromkeys(file for match in matches for file in _walk(match, visited)))


def _wanted(path: str) -> bool:
    name = os.path.basename(path)
    return not (name.startswith(".") or name.endswith("~") or name.lower() in _CLUTTER)


def _walk(path: str, visited: set[str]) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    elif (real := os.path.realpath(path)) not in visited:  # links may form a loop
        visited.add(real)
        for name in sorted(filter(_wanted, os.listdir(path))):
            yield from _walk(os.path.join(path, name), visited)


def stamp(files: list[str]) -> list[tuple[int, ...]] | None:
    """A value that any later edit of the files changes, or None if one is a pipe.

    It holds each file's change time, which unlike the modification time cannot be set back.
    """
    stamps: list[tuple[int, ...]] = []
    for file in files:
        if file == STDIN:
            return None
        with _reading(file):
            status = os.stat(file)
        if not stat.S_ISREG(status.st_mode):
            return None
        # An edit within the same tick of the file system's clock would not show, so let that tick pass.
        tick = 0.02 if status.st_ctime_ns % 10**9 else 2.0
        if 0 < (wait := status.st_ctime + tick - time.time()) <= 2 * tick:
            time.sleep(wait)
        stamps.append((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return stamps


def shown(file: str) -> str:
    return "standard input" if file == STDIN else file


def lines(pieces: Iterable[bytes]) -> Iterator[str]:
    """The lines, each with its \\n, of pieces of UTF-8 that end in one."""
    held: list[bytes] = []
    for piece in pieces:
        whole, end, rest = piece.rpartition(b"\n")
        if end:
            yield from (line + "\n" for line in b"".join([*held, whole]).decode().split("\n"))
            held.clear()
        held.append(rest)


def read(files: list[str], encoding: str) -> Iterator[bytes]:
    """The files' text in pieces of UTF-8, without byte order marks, and with \\n at the end of every line."""
    from xopen import xopen

    for file in files:
        name = shown(file)
        with _reading(name), xopen(file, "rb", threads=0) as stream:
            yield from _decode(stream, name, encoding)


def _decode(stream: BinaryIO, name: str, encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line, last, more = 1, b"", True
    while more:
        more = bool(raw := stream.read(PIECE_BYTES))
        _, state = decoder.getstate()
        try:
            text = newlines.decode(decoder.decode(raw, not more), not more)
            piece = (text if last else text.removeprefix("\ufeff")).encode()
        except UnicodeError as error:
            found = str(error)
            if isinstance(error, UnicodeDecodeError):
                decoder.setstate((b"", state))
                line += newlines.decode(decoder.decode(error.object[: error.start]), True).count("\n")
                found = f"byte 0x{error.object[error.start]:02x}"
            raise _not_text(name, line, encoding, found) from None
        if (at := piece.find(0)) >= 0:
            raise _not_text(name, line + piece.count(b"\n", 0, at), encoding, "a NUL character")
        line += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
        last = piece[-1:] or last
        yield piece
    if last not in (b"", b"\n"):
        yield b"\n"


def _not_text(name: str, line: int, encoding: str, found: str) -> InputError:
    packed = {".zip", ".tar", ".tgz", ".7z", ".docx", ".xlsx", ".pdf"} & set(Path(name.lower()).suffixes)
    return InputError(
        f"{name}, line {line}, is not {encoding} text: {found}. "
        + (f"Extract the text from the {packed.pop()} file first" if packed else "Correct that line")
        + ", or set corpus.encoding to the file's encoding, such as utf-16, gb18030 or cp1252."
    )


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decompressor has error types of its own
        if isinstance(error, OSError) and error.strerror:
            cause = f"{error.filename or name}: {error.strerror}. Check the path and its permissions."
        else:
            cause = f"{name}: {error}. The archive is cut short or damaged; get a new copy."
        raise InputError(f"Cannot read {cause}") from error
