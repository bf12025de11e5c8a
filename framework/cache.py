"""The cache on disk: folders that are built once, whole, and shared between processes."""

import errno
import fcntl
import hashlib
import json
import math
import mmap
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from wordlab.errors import InputError, WordlabError

_RECEIPT = "receipt.json"
_ENTRY_NAME = re.compile(r"[0-9a-f]{32}")
_SCRATCH = "wordlab-draft-"
DEFAULT_GB = 20
FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class CacheError(WordlabError):
    """The cache cannot be written."""


class Entry(NamedTuple):
    used: float  # when, as a time stamp
    kind: str
    folder: Path
    size: int  # bytes


def root() -> Path:
    """$WORDLAB_CACHE, or the user's cache folder."""
    return Path(os.environ.get("WORDLAB_CACHE") or user_cache_path("wordlab")).expanduser().absolute()


def limit() -> float:
    """The bytes that the entries may take together: $WORDLAB_CACHE_GB, or `DEFAULT_GB`."""
    text = os.environ.get("WORDLAB_CACHE_GB") or DEFAULT_GB
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text) * 1e9
    raise InputError(f"WORDLAB_CACHE_GB={text} is not valid. Give a number of gigabytes, such as {DEFAULT_GB}.")


@contextmanager
def entry(kind: str, key: Any, build: Callable[[Path], object], *, stamp: Any = None) -> Iterator[Path]:
    """Yields the folder for `key`, which `build(folder)` fills first if it is missing or incomplete.

    An entry that was built under another `stamp` is replaced. Both `key` and `stamp` are JSON values.
    The entry is locked within the block: open or map its files there, and they stay valid afterwards.
    Then the least recently used entries make way, until the cache is within its `limit`.
    """
    room = limit()
    with _locked(kind, _digest(key)) as shelf:
        folder = shelf / _digest(key)
        if not _is_current(folder, stamp):
            shutil.rmtree(folder, ignore_errors=True)
            with scratch(build) as draft:
                (draft / _RECEIPT).write_bytes(_receipt(draft, stamp))
                draft.rename(folder)
        with suppress(OSError):
            os.utime(folder)
        _trim(room)
        yield folder


def mapped(path: Path, dtype: type) -> np.ndarray:
    """A file of raw numbers as a read-only array. Its entry counts as in use for as long as the array lives."""
    with open(path, "rb") as file:
        if not os.fstat(file.fileno()).st_size:
            return np.empty(0, dtype)
        with suppress(OSError):  # without locks, `_remove` fails too
            fcntl.flock(file, fcntl.LOCK_SH)  # the mapping keeps a duplicate of the descriptor, and with it the lock
        return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), dtype)


def on_disk(folder: Path, length: int, dtype: type) -> np.ndarray:
    """An array in a nameless file, which goes when the array does."""
    size, zeros = max(length, 1) * np.dtype(dtype).itemsize, bytes(1 << 18)
    with tempfile.TemporaryFile(dir=folder) as file:
        for start in range(0, size, len(zeros)):  # a full disk must fail here: in a mapped write it is a signal
            file.write(zeros[: size - start])
        file.flush()
        return np.asarray(np.memmap(file, dtype, "r+"))[:length]


def entries() -> list[Entry]:
    """Every entry, the least recently used first. Anything else in the cache's folder is not listed."""
    found = []
    for folder in root().glob("*/*/"):
        with suppress(OSError):  # another process may be removing it
            marks = folder / _RECEIPT, folder.with_suffix(".lock")
            if _ENTRY_NAME.fullmatch(folder.name) and any(map(Path.is_file, marks)):
                size = sum(path.stat().st_size for path in _files(folder))
                found.append(Entry(folder.stat().st_mtime, folder.parent.name, folder, size))
    return sorted(found)


def clear(kinds: Collection[str] = ()) -> tuple[list[Entry], list[Entry]]:
    """Removes all entries, or those of some `kinds`, and what killed processes left. Returns the removed and kept."""
    removed: list[Entry] = []
    kept: list[Entry] = []
    if (root() / "scratch").is_dir():
        with _locked("scratch", "sweep") as shelf:
            _sweep(shelf)
    for each in entries():
        if not kinds or each.kind in kinds:
            (removed if _remove(each.folder) else kept).append(each)
    return removed, kept


@contextmanager
def scratch(build: Callable[[Path], object] | None = None) -> Iterator[Path]:
    """Yields a private folder on the cache's disk, filled by `build`, and then removes it. Mapped files stay valid."""
    try:
        with ExitStack() as stack:
            with _locked("scratch", "sweep") as shelf:
                _sweep(shelf)
                holder = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=shelf))
                stack.callback(shutil.rmtree, holder, ignore_errors=True)
                stack.enter_context(FileLock(holder / "lock"))
            (holder / "files").mkdir(0o700)  # what is cached can be turned back into the user's text
            if build:
                build(holder / "files")
            yield holder / "files"
    except OSError as error:
        if error.errno in FULL:
            raise _unwritable(error) from error
        raise


def _sweep(shelf: Path) -> None:
    for holder in shelf.glob(f"{_SCRATCH}*"):  # a folder whose lock is free has lost its process
        with suppress(OSError), FileLock(holder / "lock", blocking=False):
            shutil.rmtree(holder)


def _trim(room: float) -> None:
    held = entries()
    excess = sum(each.size for each in held) - room
    for each in held:
        if excess > 0 and _remove(each.folder):
            excess -= each.size


def _remove(folder: Path) -> bool:
    """Removes an entry, unless a process has it locked or has `mapped` one of its files."""
    with suppress(OSError), FileLock(folder.with_suffix(".lock"), blocking=False):
        for path in _files(folder):
            with open(path, "r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(folder)
        return True
    return False


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


@contextmanager
def _locked(kind: str, name: str) -> Iterator[Path]:
    shelf = root() / kind
    with ExitStack() as stack:
        try:
            shelf.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(shelf / f"{name}.lock"))
        except OSError as error:
            raise _unwritable(error) from error
        yield shelf


def _unwritable(error: OSError) -> CacheError:
    return CacheError(
        f"Cannot write to the cache in {root()}: {error.strerror}. "
        f"{'Free some space, or set' if error.errno in FULL else 'Set'} WORDLAB_CACHE to another folder."
    )


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _receipt(folder: Path, stamp: Any) -> bytes:
    """Lists the sizes, so that a file lost to a power cut or a cleaner is noticed."""
    files = (path for path in _files(folder) if path.name != _RECEIPT)
    sizes = {str(path.relative_to(folder)): path.stat().st_size for path in files}
    return json.dumps({"stamp": _digest(stamp), "sizes": sizes}, sort_keys=True).encode()


def _is_current(folder: Path, stamp: Any) -> bool:
    receipt = folder / _RECEIPT
    return receipt.is_file() and receipt.read_bytes() == _receipt(folder, stamp)
