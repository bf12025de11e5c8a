"""The cache on disk: folders that are built once, whole, and shared between processes."""

import errno
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from wordlab.errors import WordlabError

_RECEIPT = "receipt.json"
FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class CacheError(WordlabError):
    """The cache cannot be written."""


def root() -> Path:
    """$WORDLAB_CACHE, or the user's cache folder."""
    return Path(os.environ.get("WORDLAB_CACHE") or user_cache_path("wordlab")).expanduser().absolute()


@contextmanager
def entry(kind: str, key: Any, build: Callable[[Path], object], *, stamp: Any = None) -> Iterator[Path]:
    """Yields the folder for `key`, which `build(folder)` fills first if it is missing or incomplete.

    An entry that was built under another `stamp` is replaced. Both `key` and `stamp` are JSON values.
    The entry is locked within the block: open or map its files there, and they stay valid afterwards.
    """
    with _locked(kind, _digest(key)) as shelf:
        folder = shelf / _digest(key)
        if not _is_current(folder, stamp):
            shutil.rmtree(folder, ignore_errors=True)
            with scratch() as draft:
                build(draft)
                (draft / _RECEIPT).write_bytes(_receipt(draft, stamp))
                draft.rename(folder)
        yield folder


@contextmanager
def scratch() -> Iterator[Path]:
    """Yields a private folder on the cache's disk and removes it afterwards. Mapped files stay valid."""
    try:
        with ExitStack() as stack:
            with _locked("scratch", "sweep") as shelf:
                for other in shelf.glob("tmp*"):  # a folder whose lock is free has lost its process
                    with suppress(OSError), FileLock(other / "lock", blocking=False):
                        shutil.rmtree(other)
                holder = Path(tempfile.mkdtemp(dir=shelf))
                stack.callback(shutil.rmtree, holder, ignore_errors=True)
                stack.enter_context(FileLock(holder / "lock"))
            (holder / "files").mkdir(0o700)  # what is cached can be turned back into the user's text
            yield holder / "files"
    except OSError as error:
        if error.errno in FULL:
            raise _unwritable(error) from error
        raise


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
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != _RECEIPT)
    sizes = {str(path.relative_to(folder)): path.stat().st_size for path in files}
    return json.dumps({"stamp": _digest(stamp), "sizes": sizes}, sort_keys=True).encode()


def _is_current(folder: Path, stamp: Any) -> bool:
    receipt = folder / _RECEIPT
    return receipt.is_file() and receipt.read_bytes() == _receipt(folder, stamp)
