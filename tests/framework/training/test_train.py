"""`wordlab.train`, as users call it."""

import math
import os
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass

import numpy as np
import pytest
import toy

import wordlab
from wordlab.errors import DivergenceError, InputError, PairingError
from wordlab.plugins.models import CBOW, SkipGram
from wordlab.plugins.objectives import NegativeSampling
from wordlab.predictive import Cells, PredictiveObjective

PAIRS = [(m, o) for m in (SkipGram, CBOW) for o in ("negative_sampling", "hierarchical_softmax")]
QUICK = {"epochs": 5, "subsample": 0, "threads": 1, "lr": 0.025}


@pytest.fixture(scope="module")
def corpus():
    return wordlab.Corpus.build(toy.sentences(lines=1500))


@dataclass
class InNumPy(NegativeSampling):
    def loss(self, scores, cells):
        return super().loss(scores, cells)


@dataclass
class OwnRows(PredictiveObjective):
    """Draws its own negative, uniformly."""

    def choose(self, step):
        ids = np.stack([step.words, step.rng.integers(step.targets.rows, size=len(step.words))], axis=1)
        return Cells(ids, np.tile(np.float32([1, 0]), (len(ids), 1)), step.targets)


@pytest.mark.parametrize(("model", "objective"), [*PAIRS, (SkipGram, InNumPy()), (CBOW, OwnRows())])
@pytest.mark.parametrize("threads", [1, 8])
def test_learns_topics_and_only_at_a_positive_rate(corpus, model, objective, threads):
    trained = wordlab.train(corpus, model(dim=20), objective, **QUICK | {"threads": threads})
    assert toy.purity(trained.words) > 0.95
    assert trained.history[-1]["loss"] < 0.8 * trained.history[0]["loss"] + 0.5
    idle = wordlab.train(corpus, model(dim=20), objective, **QUICK | {"lr": 0, "epochs": 1})
    assert toy.purity(idle.words) < 0.4


@pytest.mark.parametrize("model", [SkipGram, CBOW])
@pytest.mark.parametrize(("objective", "k"), [(NegativeSampling(1), 1), (NegativeSampling(12), 12), (InNumPy(3), 3)])
@pytest.mark.parametrize("threads", [1, 3])
def test_untrained_loss_is_k_plus_one_ln_two(corpus, model, objective, k, threads):
    trained = wordlab.train(corpus, model(dim=8), objective, lr=0, epochs=2, threads=threads)
    assert [epoch["loss"] for epoch in trained.history] == pytest.approx([(k + 1) * math.log(2)] * 2, rel=2e-5)


def test_the_end_of_a_long_line_is_trained():
    line = [f"filler{i % 50}" for i in range(10_000)] + ["x", "y"] * 100
    before, after = (wordlab.train([line], SkipGram(dim=8), **QUICK | {"lr": lr}).words for lr in (0, 0.025))
    assert np.linalg.norm(after["x"] - before["x"]) > 0.5


def test_a_seed_repeats_exactly_in_another_process(corpus, tmp_path):
    code = "import sys, toy, wordlab; wordlab.train(toy.sentences(1500), seed=7, threads=1).save(sys.argv[1])"
    environment = os.environ | {"PYTHONPATH": os.path.dirname(toy.__file__), "PYTHONHASHSEED": "3"}
    subprocess.run([sys.executable, "-c", code, tmp_path / "model"], check=True, env=environment)
    other = wordlab.load(tmp_path / "model").words.vectors.tobytes()
    assert wordlab.train(corpus, seed=7, threads=1).words.vectors.tobytes() == other
    assert wordlab.train(corpus, seed=8, threads=1).words.vectors.tobytes() != other


def test_one_epoch_on_eight_threads_visits_each_token_once_and_ends_at_the_minimum_rate(corpus):
    steps = []

    @dataclass
    class Counting(PredictiveObjective):
        def learn(self, step):
            steps.append((step.lr, step.words))
            return 0.0

    trained = wordlab.train(corpus, CBOW(dim=4), Counting(), epochs=1, threads=8, subsample=0, lr=0.05, min_lr=0.001)
    rates, words = zip(*(step for step in steps if step[0]), strict=True)
    assert (np.bincount(np.concatenate(words)) == corpus.counts).all()
    assert 0.045 < max(rates) < 0.0501 and min(rates) < 0.004
    assert trained.history[0]["lr"] == pytest.approx(0.001) and trained.history[0]["words"] == len(corpus.ids)


class Failing(wordlab.Monitor):
    def on_progress(self, progress):
        raise ZeroDivisionError


@dataclass
class Broken(NegativeSampling):
    def learn(self, step):
        return 1 / (step.lr == 0)


@pytest.mark.parametrize("options", [{"monitors": [Failing()]}, {"objective": Broken()}])
def test_an_error_in_a_callback_or_plugin_ends_the_run(corpus, options):
    threads = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        wordlab.train(corpus, epochs=10**6, threads=4, **options)
    assert threading.active_count() == threads


def test_ctrl_c_stops_work_that_would_take_minutes(corpus):
    @dataclass
    class Interrupting(SkipGram):
        def fit(self, job):
            timer.start()
            try:
                return super().fit(job)
            finally:
                timer.cancel()

    threads, timer = threading.active_count(), threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        wordlab.train(corpus, Interrupting(dim=10_000), NegativeSampling(1000), epochs=1000, subsample=0, lr=1e-6)
    timer.join()
    assert threading.active_count() == threads


@pytest.mark.parametrize(("model", "objective"), [*PAIRS, (SkipGram, InNumPy())])
@pytest.mark.parametrize("lr", [1000, 3])
def test_divergence_is_an_error(corpus, model, objective, lr):
    with pytest.raises(DivergenceError, match=r"diverged.*Lower train\.lr"):
        wordlab.train(corpus, model(), objective, **QUICK | {"lr": lr})


@pytest.mark.parametrize("objective", [NegativeSampling(), NegativeSampling(30), "hierarchical_softmax"])
@pytest.mark.parametrize("model", [SkipGram(window=5), SkipGram(window=40), CBOW(window=5)])
def test_a_tiny_vocabulary_and_wide_windows_stay_stable(model, objective):
    rng = np.random.default_rng(0)
    lines = [[f"t{i % 2}w{w}" for w in rng.integers(3, size=100)] for i in range(60)]
    trained = wordlab.train(lines, model, objective, **QUICK | {"lr": 0.05})
    assert toy.purity(trained.words) == 1
    assert abs(trained.words.vectors).max() < 10


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SkipGram(dim=0), "model.dim=0 is too small"),
        (lambda: SkipGram(dim=2.5), "whole number"),
        (lambda: SkipGram(vectors="imput"), "Did you mean 'input'"),
        (lambda: wordlab.train("unread.txt", lr=-1), "train.lr=-1.0 is too small"),
        (lambda: wordlab.train("unread.txt", lr=math.nan), "finite"),
        (lambda: wordlab.train("unread.txt", epoch=3), "Did you mean 'epochs'"),
        (lambda: wordlab.train("unread.txt", "skipgarm"), "Did you mean 'skipgram'"),
        (lambda: wordlab.train("unread.txt", SkipGram), "instance"),
        (lambda: wordlab.train([["a"], ["b"]] * 10), "nothing to train on"),
    ],
)
def test_bad_settings_are_clear_errors(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_final_vectors(corpus):
    def vectors(**options):
        return wordlab.train(corpus, SkipGram(dim=6, **{"center": False} | options), **QUICK).words.vectors

    inputs, outputs = vectors(vectors="input"), vectors(vectors="output")
    assert not np.allclose(inputs, outputs)
    np.testing.assert_allclose(vectors(vectors="sum"), inputs + outputs)
    np.testing.assert_allclose(vectors(vectors="mean"), (inputs + outputs) / 2)
    np.testing.assert_allclose(vectors(vectors="input", center=True), inputs - inputs.mean(axis=0), atol=1e-6)
    with pytest.raises(PairingError, match="not words"):
        wordlab.train(corpus, SkipGram(vectors="sum"), "hierarchical_softmax")


def test_queries_between_epochs_do_not_alter_training(corpus):
    class Querying(wordlab.Monitor):
        def on_epoch(self, progress, snapshot):
            snapshots.append(snapshot())
            assert all(-1 <= cosine <= 1 for _, cosine in snapshots[-1].words.most_similar("t0w0"))

    snapshots = []
    watched = wordlab.train(corpus, monitors=[Querying()], **QUICK).words.vectors
    assert (watched == wordlab.train(corpus, **QUICK).words.vectors).all()
    assert (snapshots[-1].words.vectors == watched).all() and (snapshots[0].words.vectors != watched).any()


@pytest.mark.parametrize("model", [None, "skipgram"])
def test_the_defaults_learn_a_small_text(model):
    trained = wordlab.train(toy.sentences(), model, threads=1)
    assert trained.config["train"]["subsample"] == 100 / 7200 and toy.purity(trained.words) > 0.95


def test_an_option_of_the_corpus_or_the_model_is_pointed_to_its_place(corpus):
    with pytest.raises(InputError, match=r"min_count.*Corpus\.build"):
        wordlab.train(corpus, min_count=1)
