"""Shows training on standard error: a bar on a terminal, plain lines elsewhere."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wordlab.cli.output import printable, say
from wordlab.training.monitor import Monitor, Progress

if TYPE_CHECKING:
    from wordlab.trained import Trained

QUIET_SECONDS = 30  # the longest that a log goes without a line


class Lines(Monitor):
    def __init__(self, label: str) -> None:
        self.prefix = f"{label}: " if label else ""
        self.spoke = time.monotonic()

    def on_note(self, message: str) -> None:
        self.spoke = time.monotonic()
        say(self.prefix + message)

    def on_progress(self, progress: Progress) -> None:
        if time.monotonic() - self.spoke > QUIET_SECONDS:
            self.on_note(f"{_status(progress)}  {progress.fraction:.0%} done")

    def on_epoch(self, progress: Progress, snapshot: Callable[[], Trained]) -> None:
        self.on_note(f"{_status(progress)}  {progress.seconds:.1f} s")


class Bar(Monitor):
    def __init__(self, label: str) -> None:
        from rich import progress as rich
        from rich.console import Console

        self.prefix = f"{label}: " if label else ""
        self.bar = rich.Progress(
            rich.BarColumn(20),
            rich.TaskProgressColumn(),
            rich.TimeRemainingColumn(compact=True),
            rich.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True, markup=False, emoji=False, highlight=False),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self.task = self.bar.add_task("reading the corpus", total=None)

    def on_note(self, message: str) -> None:
        self.bar.console.print(printable(self.prefix + message), soft_wrap=True)

    def on_progress(self, progress: Progress) -> None:
        self.bar.update(self.task, total=1, completed=progress.fraction, description=_status(progress))

    def on_epoch(self, progress: Progress, snapshot: Callable[[], Trained]) -> None:
        self.on_progress(progress)
        if progress.epoch == progress.epochs:
            self.bar.update(self.task, description="saving and scoring")


@contextmanager
def display(label: str, bar: bool = True) -> Iterator[Monitor]:
    """`bar` is false for jobs that share the terminal."""
    if bar and sys.stderr.isatty():
        with (monitor := Bar(label)).bar:
            yield monitor
    else:
        yield Lines(label)


def _status(progress: Progress) -> str:
    speed = f"{progress.words_per_second:,.0f} words/s"
    return f"epoch {progress.epoch}/{progress.epochs}  loss {progress.loss:.4f}  {speed}"
