"""What training reports while it runs."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wordlab.trained import Trained


@dataclass(frozen=True)
class Progress:
    """The state of a run at one moment."""

    epoch: int  # from 1
    epochs: int
    fraction: float  # of the whole run
    seconds: float  # since the model began, counting included; time inside `on_epoch` is left out
    words: int  # corpus tokens visited so far, before subsampling
    loss: float  # mean for each example, over the epoch so far
    lr: float

    @property
    def words_per_second(self) -> float:
        return self.words / self.seconds if self.seconds else 0.0


class Monitor:
    """Subclass this to watch a run. Calls come on the thread that called `train`; an error stops the run."""

    def on_note(self, message: str) -> None:
        """Something that the user should know."""

    def on_progress(self, progress: Progress) -> None:
        """Called a few times a second."""

    def on_epoch(self, progress: Progress, snapshot: Callable[[], Trained]) -> None:
        """Called after each epoch. `snapshot()`, during the call, copies the model as it stands."""

    def on_series(self, name: str, values: Iterable[float]) -> None:
        """A sequence worth charting, such as singular values."""


class LoggedNotes(Monitor):
    """Passes notes to the logger "wordlab", for a run that nobody else watches."""

    def on_note(self, message: str) -> None:
        logging.getLogger("wordlab").warning("wordlab: %s", message)


class Monitors(Monitor):
    """Passes every report on to several monitors."""

    def __init__(self, monitors: Iterable[Monitor]) -> None:
        self.monitors = list(monitors)

    def on_note(self, message: str) -> None:
        for monitor in self.monitors:
            monitor.on_note(message)

    def on_progress(self, progress: Progress) -> None:
        for monitor in self.monitors:
            monitor.on_progress(progress)

    def on_epoch(self, progress: Progress, snapshot: Callable[[], Trained]) -> None:
        for monitor in self.monitors:
            monitor.on_epoch(progress, snapshot)

    def on_series(self, name: str, values: Iterable[float]) -> None:
        values = list(values)
        for monitor in self.monitors:
            monitor.on_series(name, values)
