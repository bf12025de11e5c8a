"""Kills its own children at random moments of cache building, checkpointing and saving, and checks what is left."""

import argparse
import hashlib
import os
import random
import shutil
import signal
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

import wordlab
from wordlab import registry
from wordlab.training.checkpoints import Checkpoints
from wordlab.training.monitor import Progress

TEXT, CACHE, OUTPUT, EPOCHS_DONE = map(Path, ("corpus.txt", "cache", "model", "epochs"))
EPOCHS = 6


class Scenario(NamedTuple):
    prepare: Callable[[], object]
    work: Callable[[], object]  # what is killed
    check: Callable[[], str]  # raises if anything is wrong, and otherwise says what the kill had left


class EpochLog(wordlab.Monitor):
    def on_epoch(self, progress: Progress, _: object) -> None:
        with EPOCHS_DONE.open("ab") as file:
            file.write(bytes([progress.epoch]))


def digest(*arrays: np.ndarray) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def model_digest(trained: wordlab.Trained) -> str:
    documents = [] if trained.documents is None else [trained.documents.vectors]
    return digest(np.array(trained.words.index_to_key), trained.words.vectors, *documents, *trained.weights.values())


def remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)


def caching(result: Callable[[], str]) -> Scenario:
    expected = result()

    def check() -> str:
        entries = len(list(CACHE.glob("*/*/receipt.json")))
        assert result() == expected, "the cache gave another result"
        return f"{entries} entries"

    return Scenario(partial(remove, CACHE), result, check)


def read_corpus() -> str:
    corpus = wordlab.Corpus.build(TEXT, phrases=1, phrase_threshold=1, threads=2)
    return digest(corpus.ids, corpus.offsets, corpus.all_counts, np.array(corpus.all_words))


def count(corpus: wordlab.Corpus) -> str:
    model = registry.create("model", "glove", {"dim": 2, "memory_mb": 0.5})  # so little that the counter spills
    return model_digest(wordlab.train(corpus, model, epochs=1, threads=1, monitors=[wordlab.Monitor()]))


def checkpointing(corpus: wordlab.Corpus, name: str) -> Scenario:
    model = registry.create("model", name, {"dim": 32, "window": 2})
    train = partial(wordlab.train, corpus, model, epochs=EPOCHS, threads=1, monitors=[EpochLog()])
    expected = model_digest(train())

    def prepare() -> None:
        remove(OUTPUT)
        EPOCHS_DONE.write_bytes(b"")

    def work() -> None:
        with patch.object(Checkpoints, "due", return_value=True):  # or so short a run would take none
            train(output=OUTPUT)

    def check() -> str:
        before, drafts = len(EPOCHS_DONE.read_bytes()), list(OUTPUT.glob(".checkpoints/.draft-*"))
        train(output=OUTPUT, resume=True)
        again = len(EPOCHS_DONE.read_bytes()) - before
        assert model_digest(wordlab.load(OUTPUT)) == expected, "resuming gave other bytes"
        assert before + again <= EPOCHS + 1, "more was lost than the epoch whose checkpoint was being written"
        if drafts:
            return "half a checkpoint"
        return "no checkpoint" if again == EPOCHS else "a checkpoint" if again else "the model"

    return Scenario(prepare, work, check)


def saving(corpus: wordlab.Corpus) -> Scenario:
    earlier, new = (wordlab.train(corpus, name, epochs=1, threads=1) for name in ("skipgram", "pv_dbow"))
    names = {model_digest(earlier): "the earlier model", model_digest(new): "the new model"}

    def check() -> str:
        found = model_digest(wordlab.load(OUTPUT))
        assert found in names, "the folder holds neither model"
        return names[found]

    def prepare() -> None:
        earlier.save(OUTPUT)
        assert len(list(OUTPUT.glob("wordlab-data-*"))) == 1, "a killed save's files were not cleared away"

    return Scenario(prepare, partial(new.save, OUTPUT), check)


def run_child(scenario: Scenario, seconds: float | None) -> float | None:
    """Kills the work after `seconds`. Returns None if that cut it short, and otherwise how long it was given."""
    scenario.prepare()
    started = time.perf_counter()
    if not (child := os.fork()):
        try:
            scenario.work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)  # until it is waited for, the id stays our child's
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL), f"the child ended with status {status}"
    return None if status else time.perf_counter() - started


def kill_repeatedly(scenario: Scenario, kills: int, rng: random.Random) -> Counter[str]:
    """Only kills that cut the work short are counted."""
    seconds, left = run_child(scenario, None) or 0, Counter[str]()
    while left.total() < kills:
        if run_child(scenario, rng.uniform(0, seconds)) is None:
            left[scenario.check()] += 1
    return left


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["WORDLAB_CACHE"] = str(CACHE.absolute())
        np.savetxt(TEXT, np.random.default_rng(args.seed).zipf(1.2, (1000, 60)) % 3000, fmt="w%d")
        corpus, rng = wordlab.Corpus.build(TEXT), random.Random(args.seed)
        scenarios = {
            "corpus cache": caching(read_corpus),
            "counts cache": caching(partial(count, corpus)),
            **{f"{name} run": checkpointing(corpus, name) for name in ("skipgram", "glove", "pv_dbow")},
            "saving": saving(corpus),
        }
        for number, (name, scenario) in enumerate(scenarios.items()):
            left = kill_repeatedly(scenario, len(range(number, args.kills, len(scenarios))), rng)
            print(f"{name:<13} {left.total()} kills left", ", ".join(f"{k} ({n})" for k, n in sorted(left.items())))
    print(f"{args.kills} kills: nothing corrupt, nothing lost")


if __name__ == "__main__":
    main()
