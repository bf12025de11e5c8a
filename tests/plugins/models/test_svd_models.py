import numpy as np
import pytest
import toy
from command_line import cli  # noqa: F401

import wordlab
from wordlab.counting import Cooccurrences
from wordlab.errors import InputError
from wordlab.plugins.models.coals import COALS
from wordlab.plugins.models.cooccurrence_svd import CooccurrenceSVD
from wordlab.plugins.models.lsa import LSA
from wordlab.plugins.models.ppmi_svd import PPMISVD

MODELS = [PPMISVD, CooccurrenceSVD, COALS, LSA]


@pytest.fixture(scope="module")
def corpus():
    return wordlab.Corpus.build(toy.sentences())


@pytest.fixture(scope="module")
def small():
    """Its matrices are small enough for the randomised SVD to be exact. It has a blank line and dropped words."""
    rng = np.random.default_rng(0)
    lines = [[f"w{n % 14}" for n in rng.zipf(1.3, 9)] + [f"once{line}"] for line in range(60)]
    return wordlab.Corpus.build([[], *lines], min_count=2)


class Series(wordlab.Monitor):
    def on_series(self, name, values):
        setattr(self, name, values)


def ppmi(x, smoothing, shift):
    contexts = x.sum(0) ** smoothing
    return np.log((x / x.sum(1, keepdims=True) / (contexts / contexts.sum()) / shift).clip(1))


def coals(x):
    total, rows, columns = x.sum(), x.sum(1, keepdims=True), x.sum(0)
    r = (total * x - rows * columns) / np.sqrt(rows * (total - rows) * columns * (total - columns))
    return np.sqrt(r.clip(0))


def assert_same_geometry(found, expected):
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-4 * (expected**2).sum(1).max())


@pytest.mark.parametrize(
    "model, formula",
    [
        (PPMISVD(dim=4), lambda x: ppmi(x, 0.75, 1)),
        (PPMISVD(dim=4, side="left", context_smoothing=1, shift=1.2, singular_exponent=0), lambda x: ppmi(x, 1, 1.2)),
        (CooccurrenceSVD(dim=4), np.log1p),
        (CooccurrenceSVD(dim=4, transform="raw", singular_exponent=1), lambda x: x),
        (CooccurrenceSVD(dim=4, transform="capped", cap=9), lambda x: x.clip(max=9)),
        (COALS(dim=4, max_contexts=10), lambda x: coals(x[:, :10])),
    ],
)
def test_equals_the_dense_formula(small, model, formula):
    counts = Cooccurrences.from_options(small, model, 1).matrix.toarray().astype(float)
    left, values, _ = np.linalg.svd(formula(counts))
    trained = wordlab.train(small, model, monitors=[series := Series()])
    np.testing.assert_allclose(series.singular_values, values[:4], rtol=1e-4)
    assert_same_geometry(trained.words.vectors, left[:, :4] * values[:4] ** model.singular_exponent)


@pytest.mark.parametrize("weighting, normalize", [("tfidf", False), ("log_entropy", True)])
def test_lsa_equals_the_dense_formula_and_infers_its_own_documents(small, weighting, normalize, tmp_path):
    lines, size = np.split(small.ids, small.offsets[2:-1]), len(small.words)
    tf = np.array([np.bincount(ids[ids < size], minlength=size) for ids in lines])
    p = tf / tf.sum(0)
    entropy = 1 + (p * np.log(p.clip(1e-300))).sum(0) / np.log(len(tf))
    matrix = tf * (1 + np.log(len(tf) / (tf > 0).sum(0))) if weighting == "tfidf" else np.log1p(tf) * entropy
    left, values, right = np.linalg.svd(matrix / np.linalg.norm(matrix, axis=1, keepdims=True) ** normalize)
    model = LSA(dim=4, weighting=weighting, normalize=normalize)
    wordlab.train(small, model, output=tmp_path)
    trained = wordlab.load(tmp_path)
    assert not trained.documents.vectors[0].any()
    assert_same_geometry(trained.documents.vectors[1:], left[:, :4] * values[:4])
    assert_same_geometry(trained.words.vectors, right[:4].T * values[:4] ** 0.5)
    kept = small.ids < size
    offsets = np.concatenate([[0], np.cumsum(kept)])[small.offsets]
    np.testing.assert_array_equal(model.infer(trained, small.ids[kept], offsets, 2), trained.documents.vectors)
    assert not model.infer(trained, small.ids[:0], np.zeros(3, np.int64), 1).any()


@pytest.mark.parametrize("model", MODELS)
def test_learns_topics_with_the_same_bytes_at_any_thread_count(corpus, model):
    one, three = (wordlab.train(corpus, model(dim=8), threads=threads).words for threads in (1, 3))
    assert toy.purity(one) > 0.95
    np.testing.assert_array_equal(one.vectors, three.vectors)


@pytest.mark.parametrize("model", MODELS)
def test_a_dim_above_the_rank_limit(small, model):
    with pytest.raises(InputError, match=r"rank limit.*model\.dim=14 or less"):
        wordlab.train(small, model(dim=15))


@pytest.mark.parametrize("model", MODELS)
def test_stop_words_get_zeros_and_a_lower_rank_stays_finite(small, model, tmp_path):
    (tmp_path / "stop.txt").write_text("w1\nw2\n")
    words = wordlab.train(small, model(dim=14, singular_exponent=0, stop_words=tmp_path / "stop.txt")).words
    assert not words[["w1", "w2"]].any() and not words.vectors[:, 12:].any()
    assert 0 < np.abs(words.vectors).max() <= 1.001


def test_a_shift_that_leaves_nothing(small):
    with pytest.raises(InputError, match=r"model\.shift"):
        wordlab.train(small, PPMISVD(dim=2, shift=1e6))


@pytest.mark.parametrize("name", ["glove", "coals", "lsa"])
def test_from_the_command_line(cli, name):  # noqa: F811
    run = cli(
        "train", f"model={name}", "model.dim=2", "corpus.path=text.txt", "evaluator=none", "tracking=none", "output=m"
    )
    assert run.status == 0, run.err
    assert wordlab.load("m").words.vectors.shape == (8, 2)
