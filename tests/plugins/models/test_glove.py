from dataclasses import dataclass

import numpy as np
import pytest
import toy

import wordlab
from wordlab.counting import Cooccurrences, blocks
from wordlab.errors import DivergenceError, InputError, PairingError
from wordlab.plugins.models.glove import GloVe
from wordlab.plugins.objectives.least_squares import LeastSquares


@pytest.fixture(scope="module")
def corpus():
    return wordlab.Corpus.build(toy.sentences())


def train(corpus, objective=None, model=None, **options):
    return wordlab.train(corpus, model or GloVe(dim=16), objective, **{"epochs": 4, "threads": 1, **options})


@dataclass
class InNumPy(LeastSquares):
    def loss(self, scores, pairs):
        return super().loss(scores, pairs)


def test_learns_topics_but_not_at_rate_zero(corpus):
    assert toy.purity(train(corpus, epochs=25).words) > 0.9
    assert toy.purity(train(corpus, lr=0).words) < 0.4


def test_the_loss_is_stanfords_cost(corpus):
    trained = train(corpus, lr=0, epochs=1)
    cells, w = Cooccurrences.count(corpus, window=15, distance_weights="harmonic").matrix.tocoo(), trained.weights
    scores = w["inputs"] @ w["outputs"].T + w["input_biases"][:, None] + w["output_biases"]
    costs = np.minimum(1, cells.data / 10) ** 0.75 * (scores[cells.row, cells.col] - np.log(cells.data)) ** 2 / 2
    assert trained.history[0]["loss"] == pytest.approx(costs.mean(), rel=1e-4)
    np.testing.assert_array_equal(trained.words.vectors, w["inputs"] + w["outputs"])


def test_same_bytes_at_any_thread_count(corpus):
    runs = [train(corpus, threads=threads) for threads in (1, 2, 7)]
    assert len({(run.words.vectors.tobytes(), run.history[-1]["loss"]) for run in runs}) == 1
    assert not np.array_equal(train(corpus, seed=2).words.vectors, runs[0].words.vectors)


def test_resuming_gives_the_same_bytes(corpus, tmp_path):
    class Interrupt(wordlab.Monitor):
        def on_epoch(self, progress, snapshot):
            if progress.epoch == 2:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(corpus, output=tmp_path, monitors=[Interrupt()])
    resumed = train(corpus, output=tmp_path, resume=True, threads=2, monitors=[Interrupt()])
    np.testing.assert_array_equal(resumed.words.vectors, train(corpus).words.vectors)


def test_a_numpy_loss_takes_the_same_steps_as_c(monkeypatch):
    monkeypatch.setattr(blocks, "_PIECE_CELLS", 300)
    corpus = wordlab.Corpus.build(np.random.default_rng(0).integers(300, size=(200, 12)).astype(str).tolist())
    in_c, in_numpy = train(corpus, epochs=2), train(corpus, InNumPy(), epochs=2)
    np.testing.assert_allclose(in_numpy.words.vectors, in_c.words.vectors, atol=1e-5)
    assert in_numpy.history[-1]["loss"] == pytest.approx(in_c.history[-1]["loss"], rel=1e-5)


def test_a_plugin_sees_each_pair_once_and_decides_the_loss(corpus):
    seen = np.zeros((len(corpus.words),) * 2)

    class Watching(LeastSquares):
        def loss(self, scores, pairs):
            np.add.at(seen, (pairs.words, pairs.contexts), pairs.counts)
            return np.full_like(scores, 0.25), np.zeros_like(scores)

    trained = train(corpus, Watching(), GloVe(dim=4, side="left"), epochs=1)
    counts = Cooccurrences.count(corpus, window=15, side="left", distance_weights="harmonic")
    np.testing.assert_allclose(seen, counts.matrix.toarray(), rtol=2**-11)
    assert trained.history[0]["loss"] == 0.25


def test_a_plugin_decides_the_weighting(corpus):
    class Doubled(LeastSquares):
        def weighting(self, counts):
            return 2 * super().weighting(counts)

    class Negative(LeastSquares):
        def weighting(self, counts):
            return np.log(counts)

    plain, doubled = (train(corpus, objective, lr=0, epochs=1).history[0]["loss"] for objective in (None, Doubled()))
    assert doubled == pytest.approx(2 * plain)
    with pytest.raises(InputError, match=r"Negative\.weighting"):
        train(corpus, Negative())


def test_a_word_in_no_pair_gets_zeros():
    words = train([*toy.sentences(), *[["alone"]] * 5], model=GloVe(dim=4, center=True, side="right")).words
    assert not words["alone"].any() and np.count_nonzero(words.vectors.any(axis=1)) == len(words) - 1


@pytest.mark.parametrize("objective", [None, InNumPy()])
def test_divergence(corpus, objective):
    with pytest.raises(DivergenceError):
        train(corpus, objective, lr=1000)


@pytest.mark.parametrize(
    "pair", [("glove", "negative_sampling"), ("skipgram", "least_squares"), ("lsa", "least_squares")]
)
def test_wrong_pairs(corpus, pair):
    with pytest.raises(PairingError):
        wordlab.train(corpus, *pair)
