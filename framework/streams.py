"""Reads files, compressed or not."""

from collections.abc import Generator
from pathlib import Path

from wordlab.errors import InputError

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
PIECE = 1 << 19  # bytes


def pieces(path: Path) -> Generator[bytes, None, None]:
    """The file's content, decompressed, a piece at a time."""
    from xopen import xopen

    try:
        with xopen(path, "rb", threads=0) as stream:
            while piece := stream.read(PIECE):
                yield piece
    except Exception as error:  # the decompressors' errors have no other base in common
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {path}: {reason}. Check the path.") from error
        raise InputError(f"Cannot unpack {path}: {error}. Download or copy it again.") from error


def uncompressed(path: Path) -> Path:
    """The name that the file would have once unpacked."""
    return path.with_suffix("") if path.suffix in COMPRESSED else path
