"""Replaces a file so that a kill or a full disk leaves the earlier one or the new one, whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordlab.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a hidden name beside `path`, with the same suffix. The file written there becomes `path`."""
    target = path.resolve()  # a link stays a link
    draft = target.with_name(f".draft-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield draft
        if target.exists():
            flush(draft)  # or a power cut could trade the old content for an empty file
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """`replacing`, for a file that the user names: its folders are made, and a failure is explained."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device. Give the name of a file.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            yield draft
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Free some space or choose another place."
        ) from error


def flush(path: Path) -> None:
    """Waits until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
