"""Checkpoints: a run's weights and its place in the work, kept in a hidden folder of its output.

Each set of settings has its own file, and a file is replaced only by one that is further on. So a run that is
started again without `resume`, or with other settings, destroys no work.
"""

import hashlib
import json
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from wordlab.atomic import flush, replacing
from wordlab.errors import InputError, Terminated
from wordlab.options import flatten
from wordlab.training.monitor import Progress

FOLDER, VERSION = ".checkpoints", 1
_MOST_COST = 0.04  # of the training time
_SLOW_DISK = 200e6  # bytes a second, assumed until a save has been timed
#: These say where the inputs lie and how the run is carried out. The inputs themselves are known by fingerprints.
_FREE_TO_CHANGE = {"train.threads", "train.resume", "train.start", "corpus.path", "corpus.dataset", "corpus.encoding"}


@dataclass
class Position:
    """How far a run has come."""

    epoch: int = 0  # from 0; the one in hand
    seconds: float = 0.0
    history: list[Progress] = field(default_factory=list)
    # Within that epoch:
    finished: list[int] = field(default_factory=list)  # task numbers
    furthest: int = 0
    loss: float = 0.0
    examples: int = 0
    share: float = 0.0
    lr: float = 0.0


class Checkpoints:
    """The checkpoint of the run that has `config` and saves its model in `output`."""

    def __init__(self, output: Path, config: dict[str, Any]) -> None:
        self.output, self._settings = output, _deciding(config)
        name = hashlib.sha256(json.dumps(self._settings, sort_keys=True).encode()).hexdigest()[:16]
        self._file = output / FOLDER / f"{name}.npz"
        self._saved_at, self._cost = 0.0, 0.0

    def exists(self) -> bool:
        return self._file.exists()

    def check_resume(self, saved_config: dict[str, Any] | None) -> None:
        """For a run with no checkpoint: refuses a folder that holds another run's checkpoint or finished model."""
        others = sorted(self._file.parent.glob("[!.]*.npz"), key=lambda path: path.stat().st_mtime)
        if saved_config is not None and _deciding(saved_config) == self._settings:
            return
        if others:
            with _opened(others[-1]) as (record, _):
                self._refuse(record["settings"])
        if saved_config is not None:
            self._refuse(_deciding(saved_config))

    def restore(self, state: dict[str, np.ndarray]) -> Position | None:
        """Fills `state` from the checkpoint, if there is one."""
        if not self.exists():
            return None
        with _opened(self._file) as (record, arrays):
            for name, array in state.items():
                np.copyto(array, arrays[f"state/{name}"].reshape(array.shape), casting="no")
            position = _position(record["position"])
        self._saved_at = position.seconds
        return position

    def due(self, position: Position, state: dict[str, np.ndarray]) -> bool:
        cost = self._cost or 0.01 + sum(array.nbytes for array in state.values()) / _SLOW_DISK
        return cost <= _MOST_COST * (position.seconds - self._saved_at)

    def save(self, position: Position, state: dict[str, np.ndarray]) -> None:
        from filelock import FileLock

        started, self._saved_at = time.perf_counter(), position.seconds
        record = {"version": VERSION, "settings": self._settings, "position": asdict(position)}
        arrays: dict[str, Any] = {f"state/{name}": array for name, array in state.items()}
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.output / ".wordlab.lock"):
                self._remove_drafts()
                if self._reached() <= position.epoch + position.share:
                    with replacing(self._file) as draft:
                        np.savez(draft, record=np.array(json.dumps(record)), **arrays)
                        flush(draft)
        finally:
            self._cost = time.perf_counter() - started

    def remove(self) -> None:
        """Call this once the finished model is saved."""
        self._file.unlink(missing_ok=True)
        with suppress(OSError):  # other runs' checkpoints keep the folder
            self._remove_drafts()
            self._file.parent.rmdir()

    def _reached(self) -> float:
        with suppress(InputError), _opened(self._file) as (record, _):
            return float(record["position"]["epoch"] + record["position"]["share"])
        return 0.0

    def _remove_drafts(self) -> None:
        for draft in self._file.parent.glob(".draft-*.npz"):
            draft.unlink()

    def _refuse(self, earlier: dict[str, str]) -> NoReturn:
        changed = sorted(key for key in earlier | self._settings if earlier.get(key) != self._settings.get(key))
        if "corpus.fingerprint" in changed:
            changed = [key for key in changed if key not in ("corpus.tokens", "corpus.lines", "corpus.vocabulary")]
        differences = [
            "the corpus's text has changed"
            if key == "corpus.fingerprint"
            else f"{key} was {earlier.get(key, 'unset')} and is now {self._settings.get(key, 'unset')}"
            for key in changed
        ]
        raise InputError(
            f"Cannot resume the run in {self.output}: {'; '.join(differences)}. "
            "Restore that, or leave out train.resume to start afresh."
        )


@contextmanager
def sigterm_as_exception(wanted: bool) -> Iterator[None]:
    """Within the block, SIGTERM raises `Terminated`. Only the main thread can receive signals."""
    if not wanted or threading.current_thread() is not threading.main_thread():
        yield
        return

    def terminate(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a scheduler may signal both a job and its process group
        raise Terminated

    earlier = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL if earlier is None else earlier)


def _deciding(config: dict[str, Any]) -> dict[str, str]:
    """The settings that decide a run's result, under the names that users type."""
    named = {key.replace(".options.", ".", 1).removesuffix(".name"): value for key, value in flatten(config)}
    return {key: value for key, value in named.items() if key not in _FREE_TO_CHANGE}


def _position(stored: dict[str, Any]) -> Position:
    position = Position(**stored)
    position.history = [Progress(**epoch) for epoch in stored["history"]]
    counts = [position.epoch, position.furthest, position.examples, *position.finished]
    amounts = [position.seconds, position.loss, position.share, position.lr]
    amounts += [value for epoch in position.history for value in astuple(epoch)]
    if not (
        isinstance(position.finished, list)
        and all(type(count) is int and 0 <= count < 2**63 for count in counts)
        and all(type(amount) in (int, float) for amount in amounts)
        and len(position.history) == position.epoch
        and 0 <= position.share < 2  # a sum of shares may pass 1 by rounding
    ):
        raise ValueError("its record of the work done is damaged")
    return position


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], Any]]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            record = json.loads(str(arrays["record"]))
            if record["version"] != VERSION:
                raise ValueError(f"it has version {record['version']}, and this wordlab knows {VERSION}")
            yield record, arrays
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile and NumPy report damage in many ways
        raise InputError(f"Cannot read the checkpoint {path}: {error}. Delete it to start afresh.") from error
