"""Runs kernel calls on several threads. CFFI releases the GIL for the length of each call."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

MAX_THREADS = 1024

Task = TypeVar("Task")
Result = TypeVar("Result")


def usable_cores() -> int:
    """The cores that this process may use, within its affinity mask and any container quota."""
    from joblib import cpu_count

    return cpu_count()


@contextmanager
def threaded_map(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    threads: int,
    *,
    ahead: int = 2,
    stop: Callable[[BaseException], None] | None = None,
) -> Iterator[Iterator[Result]]:
    """Yields an iterator over `work(task)` for each task, in order.

    `tasks` is read on the calling thread, at most `ahead` for each thread beyond the last result taken.
    If the block raises, Ctrl-C included, `stop` is called to hurry the running tasks, and the waiting ones
    are dropped. No thread outlives the block.
    """
    pool = ThreadPoolExecutor(threads, thread_name_prefix="wordlab")

    def results() -> Iterator[Result]:
        submitted = (pool.submit(work, task) for task in tasks)
        running = deque(itertools.islice(submitted, ahead * threads))
        while running:
            result = running.popleft().result()
            running.extend(itertools.islice(submitted, 1))
            yield result

    try:
        yield results()
    except BaseException as error:
        if stop:
            stop(error)
        raise
    finally:
        pool.shutdown(cancel_futures=True)
