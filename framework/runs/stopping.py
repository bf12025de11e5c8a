"""Turns signals into exceptions, so that a job saves a checkpoint and closes its run in whatever process it is."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from wordlab.errors import Terminated

_POLL_SECONDS = 0.2


def sigterm_raises() -> AbstractContextManager[None]:
    """Within the block, SIGTERM raises `Terminated`. A repeat does not cut the cleaning-up short."""

    def terminate(*_: object) -> None:
        if not isinstance(sys.exception(), Terminated):
            raise Terminated

    return _handled(terminate, signal.SIGTERM)


@contextmanager
def asking_workers_first(stop_file: Path) -> Iterator[None]:
    """For the process that waits on workers: a signal creates `stop_file`, and raises once the block has ended.

    An exception in the block would make the launcher kill the workers unsaved. A second Ctrl-C does just that.
    """
    stops: list[BaseException] = []

    def ask(number: int, _: object) -> None:
        if stops and number == signal.SIGINT:
            raise KeyboardInterrupt
        stops.append(KeyboardInterrupt() if number == signal.SIGINT else Terminated())
        stop_file.touch()

    try:
        with _handled(ask, signal.SIGINT, signal.SIGTERM):
            yield
    finally:
        if stops:
            stop_file.unlink(missing_ok=True)
            raise stops[0]


@contextmanager
def worker_job(stop_file: Path | None, on_requeue: Callable[[], None]) -> Iterator[None]:
    """For a job in a launcher's own process: SIGTERM, `stop_file` or submitit's signal raises `Terminated`."""
    # For good: a signal to the whole process group would end an idle worker, and the pool would kill the busy ones.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with _requeueing_last(on_requeue), sigterm_raises(), _watching(stop_file):
        yield


@contextmanager
def _requeueing_last(on_requeue: Callable[[], None]) -> Iterator[None]:
    """Delays submitit's handler until the block has ended. It requeues the job, and the scheduler then kills it."""
    submitit = sys.modules.get("submitit")
    number = signal.Signals[f"SIG{submitit.JobEnvironment.USR_SIG}"] if submitit else signal.SIGUSR2
    requeue, asked = signal.getsignal(number), threading.Event()

    def stop(*_: object) -> None:
        asked.set()
        signal.raise_signal(signal.SIGTERM)

    try:
        with _handled(stop, number):
            yield
    except Terminated:
        if asked.is_set() and callable(requeue):
            on_requeue()
            requeue(number, None)
        raise


@contextmanager
def _watching(stop_file: Path | None) -> Iterator[None]:
    done, job_thread = threading.Event(), threading.get_ident()

    def watch(path: Path) -> None:
        while not done.wait(_POLL_SECONDS):
            if path.exists():
                return signal.pthread_kill(job_thread, signal.SIGTERM)

    if stop_file:
        if stop_file.exists():
            raise Terminated
        threading.Thread(target=watch, args=(stop_file,), name="wordlab-stop", daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def _handled(handler: Callable[[int, Any], None], *numbers: int) -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()  # no other receives signals
    earlier = {number: signal.signal(number, handler) for number in numbers if on_main_thread}
    try:
        yield
    finally:
        for number, previous in earlier.items():
            signal.signal(number, signal.SIG_DFL if previous is None else previous)
