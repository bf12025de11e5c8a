"""Stopping and resuming."""

import signal
from dataclasses import dataclass

import numpy as np
import pytest
import toy

import wordlab
from wordlab.errors import InputError, Terminated
from wordlab.plugins.models import CBOW, PVDBOW, SkipGram
from wordlab.plugins.objectives import NegativeSampling
from wordlab.training import checkpoints, epochs

QUICK = {"epochs": 6, "threads": 1}
LINES = toy.sentences(lines=1500)


class Killed(Exception):
    """Like SIGKILL, it gives training no chance to save."""


@dataclass
class Stop(wordlab.Monitor):
    """Calls `action` once the run has come as far as `fraction`."""

    fraction: float
    action: object

    def on_progress(self, progress):
        if progress.fraction >= self.fraction:
            self.action()


def kill():
    raise Killed


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(epochs, "_REPORT_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "_MOST_COST", 1e9)


def stopped(folder, fraction, action=kill, lines=LINES, model=None, **options):
    with pytest.raises((Killed, KeyboardInterrupt, Terminated)) as stop:
        wordlab.train(lines, model, output=folder, monitors=[Stop(fraction, action)], **QUICK | options)
    return stop.value


class Epochs(wordlab.Monitor):
    def __init__(self):
        self.seen = []

    def on_epoch(self, progress, snapshot):
        self.seen.append(progress.epoch)


@pytest.mark.parametrize("model", [SkipGram(dim=9), PVDBOW(dim=9), CBOW(dim=9), "glove"])
@pytest.mark.parametrize("how", [None, signal.SIGINT, signal.SIGTERM])
def test_a_resumed_run_gives_the_same_bytes(model, how, tmp_path):
    whole, later = wordlab.train(LINES, model, **QUICK), Epochs()
    stop = stopped(tmp_path, 0.55, (lambda: signal.raise_signal(how)) if how else kill, model=model)
    assert type(stop) is {None: Killed, signal.SIGINT: KeyboardInterrupt, signal.SIGTERM: Terminated}[how]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    resumed = wordlab.train(LINES, model, output=tmp_path, resume=True, monitors=[later], **QUICK)
    assert later.seen == [4, 5, 6]
    assert resumed.words.vectors.tobytes() == whole.words.vectors.tobytes()
    assert not whole.documents or resumed.documents.vectors.tobytes() == whole.documents.vectors.tobytes()
    assert [epoch["loss"] for epoch in resumed.history] == [epoch["loss"] for epoch in whole.history]
    assert not (tmp_path / checkpoints.FOLDER).exists()


def test_stopping_many_threads_skips_and_repeats_nothing(tmp_path):
    @dataclass
    class Counting(NegativeSampling):
        def learn(self, step):
            seen.append(len(step.words) if step.lr else 0)
            return 0.0

    seen, options = [], {"objective": Counting(), "model": "cbow", "subsample": 0}
    stopped(tmp_path, 0.3, lambda: signal.raise_signal(signal.SIGINT), threads=4, **options)
    wordlab.train(LINES, output=tmp_path, resume=True, epochs=6, threads=3, **options)
    assert sum(seen) == 6 * 12 * len(LINES)


def test_resuming_names_what_changed(tmp_path):
    stopped(tmp_path, 0.5)
    for lines, options, message in [
        (LINES[1:], {}, "text has changed"),
        (LINES, {"epochs": 7}, "train.epochs was 6 and is now 7"),
        (LINES, {"model": CBOW(dim=3)}, "model.dim was 100 and is now 3"),
        (LINES, {"model": "skipgram"}, "model was cbow and is now skipgram"),
    ]:
        with pytest.raises(InputError, match=message):
            wordlab.train(lines, output=tmp_path, resume=True, **QUICK | options)


def test_starting_afresh_by_mistake_loses_nothing(tmp_path):
    stopped(tmp_path, 0.9)
    stopped(tmp_path, 0.2)
    wordlab.train(LINES, "cbow", output=tmp_path, epochs=1)
    wordlab.train(LINES, output=tmp_path, resume=True, monitors=[later := Epochs()], **QUICK)
    assert later.seen == [6]


def test_resuming_a_finished_run_returns_it_and_refuses_another(tmp_path):
    first = wordlab.train(LINES, output=tmp_path, resume=True, **QUICK)
    again = wordlab.train(LINES, output=tmp_path, resume=True, monitors=[later := Epochs()], **QUICK)
    assert not later.seen and (again.words.vectors == first.words.vectors).all()
    with pytest.raises(InputError, match=r"train\.seed"):
        wordlab.train(LINES, output=tmp_path, resume=True, seed=2, **QUICK)


def test_a_second_ctrl_c_or_a_full_disk_keeps_the_earlier_checkpoint(tmp_path, monkeypatch):
    stopped(tmp_path, 0.55)
    (file,) = (tmp_path / checkpoints.FOLDER).iterdir()
    before = file.read_bytes()
    for error in KeyboardInterrupt, OSError(28, "No space left on device"):

        def failing(path, error=error, **arrays):
            path.write_bytes(b"half")
            raise error

        monkeypatch.setattr(np, "savez", failing)
        stopped(tmp_path, 0.6, lambda: signal.raise_signal(signal.SIGINT), resume=True)
        assert list(file.parent.iterdir()) == [file] and file.read_bytes() == before
    assert len(wordlab.train(LINES, output=tmp_path, resume=True, **QUICK).history) == 6


def test_a_damaged_checkpoint_is_refused(tmp_path):
    stopped(tmp_path, 0.5)
    (file,) = (tmp_path / checkpoints.FOLDER).iterdir()
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    with pytest.raises(InputError, match="Cannot read the checkpoint"):
        wordlab.train(LINES, output=tmp_path, resume=True, **QUICK)


def test_checkpoints_are_as_rare_as_their_cost_demands(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "_MOST_COST", 0.04)
    store, state = checkpoints.Checkpoints(tmp_path, {}), {"rows": np.broadcast_to(np.uint8(0), 200_000_000)}
    assert [store.due(checkpoints.Position(1, seconds), state) for seconds in (20, 30)] == [False, True]
