"""Refuses work that cannot fit in memory, before any of it is allocated."""

import os
import resource
from contextlib import suppress
from pathlib import Path

from wordlab.errors import InputError


def limit() -> int:
    """The bytes that this process may hold: the machine's memory, or less under a ulimit, container or scheduler."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    with suppress(OSError):  # control groups exist on Linux only
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            name = "memory.limit_in_bytes" if controller else "memory.max"
            for level in (Path(group), *Path(group).parents):
                with suppress(OSError, ValueError):  # no such limit, or "max"
                    limits.append(int(Path(f"/sys/fs/cgroup/{controller}{level}", name).read_text()))
    return min(size for size in limits if size > 0)


def require(size: int, what: str, remedy: str) -> None:
    """Raises InputError if `size` bytes cannot fit."""
    if size > (most := limit()):
        raise InputError(
            f"{what} would need {size / 1e9:,.1f} GB of memory, and this process may use {most / 1e9:,.1f} GB. {remedy}"
        )


def require_rows(rows: int, dim: int) -> None:
    """`require`, for a model that trains so many rows of float32."""
    remedy = "Lower model.dim or corpus.max_vocab, or raise corpus.min_count."
    require(4 * rows * dim, f"Training {rows:,} rows of {dim:,} numbers", remedy)
