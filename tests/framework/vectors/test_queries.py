import pickle

import numpy as np
import pytest

from wordlab import Vectors
from wordlab.errors import InputError, UnknownWordError
from wordlab.vectors import batch

RAW = np.linspace(-1, 2, 12, dtype=np.float32)


@pytest.fixture(scope="module")
def vectors():
    return Vectors([f"w{i}" for i in range(700)], np.random.default_rng(1).normal(size=(700, 12)))


def assert_same(ours, theirs):
    assert [key for key, _ in ours] == [key for key, _ in theirs]
    np.testing.assert_allclose([score for _, score in ours], [score for _, score in theirs], rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "w1"},
        {"positive": ["w1", "w2"], "negative": "w3", "topn": 3},
        {"positive": [("w1", 2.0), "w2"], "negative": [("w3", -0.5)]},
        {"positive": [RAW, "w5"], "restrict_vocab": 40},
        {"positive": RAW, "topn": 25},
        {"negative": ["w699"], "restrict_vocab": 5},
        {"positive": 7},
        {"positive": "w1", "topn": 0},
    ],
)
def test_most_similar_equals_gensims(vectors, query):
    assert_same(vectors.most_similar(**query), vectors.to_gensim().most_similar(**query))


def test_a_negative_term_is_subtracted_whatever_its_weights_sign(vectors):
    assert vectors.most_similar("w1", [("w2", 2)]) == vectors.most_similar([("w1", 1), ("w2", -2)])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_other_queries_equal_gensims(vectors):
    theirs = vectors.to_gensim()
    assert_same(vectors.most_similar_cosmul(["w1", "w2"], "w3"), theirs.most_similar_cosmul(["w1", "w2"], "w3"))
    assert_same(vectors.similar_by_vector(RAW.tolist()), theirs.similar_by_vector(RAW))
    assert_same(vectors.most_similar(RAW.tolist()), theirs.similar_by_vector(RAW))
    assert_same(vectors.similar_by_word("w4", 3, 50), theirs.similar_by_word("w4", 3, 50))
    np.testing.assert_allclose(vectors.most_similar("w1", topn=None), theirs.most_similar("w1", topn=None), atol=1e-6)
    np.testing.assert_allclose(vectors.get_normed_vectors(), theirs.get_normed_vectors(), atol=1e-6)
    np.testing.assert_array_equal(vectors[["w3", 1]], theirs[["w3", 1]])
    assert vectors.distance("w1", "w2") == pytest.approx(theirs.distance("w1", "w2"), abs=1e-6)
    assert vectors.n_similarity(["w1", "w2"], ["w3"]) == pytest.approx(theirs.n_similarity(["w1", "w2"], ["w3"]))
    for start in range(0, 50, 5):
        words = vectors.index_to_key[start : start + 5]
        assert vectors.doesnt_match(words) == theirs.doesnt_match(words)
    back = Vectors.from_gensim(theirs)
    assert back.key_to_index == vectors.key_to_index
    np.testing.assert_array_equal(back.vectors, vectors.vectors)


@pytest.mark.parametrize(("topn", "limit"), [(5, None), (10, 4), (0, None), (1, 130)])
def test_a_batch_equals_a_loop(vectors, monkeypatch, topn, limit):
    monkeypatch.setattr(batch, "BLOCK", 2000)
    monkeypatch.setattr(batch, "QUERIES", 20)
    queries = [*vectors.index_to_key[:30], RAW, ["w1", "w2"], [("w1", 1), ("w2", -1)]]
    answers = vectors.most_similar_batch(queries, topn, restrict_vocab=limit)
    for query, answer in zip(queries, answers, strict=True):
        assert_same(answer, vectors.most_similar(query, topn=topn, restrict_vocab=limit))


def test_zero_tiny_and_huge_vectors_give_cosines_within_bounds():
    scales = np.array([0, 1e-44, 1e-30, 1, 3, 1e30])[:, None]
    vectors = Vectors("abcdef", scales * np.full(7, 0.3))
    with np.errstate(all="raise", under="ignore"):
        np.testing.assert_allclose(vectors.most_similar("d", topn=None), [0, 0, 1, 1, 1, 1], atol=1e-6)
        assert vectors.cosines(vectors.unit_vectors(list("abcdef") * 2)).max() <= 1
        assert vectors.similarity("a", "d") == 0
        assert vectors.most_similar("a", topn=2) == vectors.most_similar_batch(["a"], 2)[0] == [("b", 0), ("c", 0)]
        assert vectors.most_similar("d", "d", topn=1) == [("a", 0)]
        assert np.isfinite(vectors.most_similar_cosmul("a", "d", topn=None)).all()


def test_norms_never_go_stale():
    matrix = np.array([[1, 0], [1, 1]], np.float32)
    vectors = Vectors("ab", matrix)
    assert vectors.most_similar("a") == [("b", pytest.approx(0.5**0.5))]
    with pytest.raises(ValueError, match="read-only"):
        vectors["b"] *= 2
    vectors.vectors = [[1, 0], [3, 4]]
    assert vectors.most_similar("a") == [("b", pytest.approx(0.6))]
    assert matrix.flags.writeable


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("kign", "king"), ("xing", "king"), ("KING", "king"), ("paris", "Paris"), ("new york", "new_york"),
     ("北京是", "北京市"), ("Pariss", "Paris"), ("qeuen", "queen")],
)  # fmt: skip
def test_an_unknown_word_suggests_near_spellings(typed, meant):
    keys = [f"k{i}" for i in range(3000)] + ["king", "queen", "Paris", "new_york", "北京市"]
    with pytest.raises(KeyError, match=f"{typed}.*Did you mean '{meant}'") as caught:
        Vectors(keys, np.ones((len(keys), 1)))[typed]
    sent = pickle.dumps(caught.value)
    assert len(sent) < 500 and str(pickle.loads(sent)) == str(caught.value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda v: Vectors("aba", np.ones((3, 2))), "'a' occurs 2 times"),
        (lambda v: Vectors("ab", np.ones((3, 2))), r"2 keys and a matrix of shape \(3, 2\)"),
        (lambda v: Vectors([1], [[1]]), "1 is not text"),
        (lambda v: Vectors("ab", [[1], [1, 2]]), "rows of one length"),
        (lambda v: Vectors("ab", [[1], [np.nan]]).most_similar("a"), "'b' holds NaN"),
        (lambda v: v.most_similar(), "empty"),
        (lambda v: v.most_similar(np.ones(3)), "12 numbers"),
        (lambda v: v.most_similar(RAW * np.nan), "NaN"),
        (lambda v: v.most_similar("w1", topn=-1), "topn=-1"),
        (lambda v: v.most_similar("w1", 5), "topn=5"),
        (lambda v: v.most_similar("w1", restrict_vocab=-1), "restrict_vocab=-1"),
        (lambda v: v.most_similar_batch("w1"), "one query"),
        (lambda v: v.doesnt_match("w1 w2 w3"), "list of words"),
        (lambda v: v.doesnt_match(["w1", "w2", "nope"]), "'nope' is not among the 700 keys"),
        (lambda v: v[700], "no row 700"),
        (lambda v: v[None], "not a key"),
    ],
)
def test_bad_arguments_are_explained(vectors, call, message):
    with pytest.raises((InputError, UnknownWordError), match=message):
        call(vectors)
