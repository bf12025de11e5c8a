import tracemalloc

import numpy as np
import pytest
from command_line import cli, store  # noqa: F401
from numpy.testing import assert_array_equal

import wordlab
from wordlab import Trained, Vectors
from wordlab.errors import InputError
from wordlab.plugins.evaluators import Analogy, Similarity
from wordlab.vectors import OneHotVectors


def test_queries_equal_those_of_an_identity_matrix():
    keys = list("abcdef")
    ours, dense = OneHotVectors(keys), Vectors(keys, np.eye(6))
    for ask in (
        lambda v: v.most_similar(["b", "c"], ["a"]),
        lambda v: v.most_similar_cosmul(["b", "c"], ["a"]),
        lambda v: v.most_similar_batch(["a", np.arange(6.0)], 3, restrict_vocab=5),
        lambda v: v.similarities(["a", "b"], ["a", "c"]).tolist(),
        lambda v: v.n_similarity(["a", "b"], ["b", "c"]),
        lambda v: v.doesnt_match(["a", "b", "a"]),
        lambda v: v[["c", "a"]].tolist(),
        lambda v: v.to_gensim().vectors.tolist(),
    ):
        assert ask(ours) == ask(dense)


def test_a_large_vocabulary_takes_little_memory(tmp_path):
    words = sorted({word for question in Analogy().read()[0] for word in question})
    text = [words + [f"w{i}" for i in range(20_000)]]
    corpus = wordlab.Corpus.build(text, min_count=1)
    tracemalloc.start()
    wordlab.train(corpus, "one_hot", output=tmp_path)
    loaded = wordlab.load(tmp_path)
    assert loaded.words.most_similar("king", topn=1)[0][1] == 0
    assert Analogy().evaluate(loaded)[0].scores["accuracy"] == pytest.approx(1 / len(loaded.words), rel=0.01)
    assert Similarity().evaluate(loaded)[0].scores["coverage"] > 0
    with pytest.raises(InputError, match="nearly all zeros"):
        loaded.words.write(tmp_path / "v.bin")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6 and not (tmp_path / "v.bin").exists()  # the matrix would take 1.7 GB


@pytest.mark.parametrize("keys", ["dabce", "abced"])
def test_tied_answers_score_chance_in_any_order(tmp_path, keys):
    (tmp_path / "q.txt").write_text("x y z x\n" + "a b c d\n" + "a b a d\n" + "a b c a\n")
    for result in Analogy(path=tmp_path / "q.txt").evaluate(Trained(OneHotVectors(keys))):
        assert_array_equal(result.items, [np.nan, 1 / 2, 1 / 3, 0])


def test_equal_cosines_have_no_correlation(tmp_path):
    (tmp_path / "pairs.txt").write_text("a b 1\nb c 2\na c 3\n")
    (result,) = Similarity(path=tmp_path / "pairs.txt").evaluate(Trained(OneHotVectors("abc")))
    assert result.scores == {"spearman": None, "coverage": 1}


def test_a_tracked_run_and_a_small_export(cli, store):  # noqa: F811
    assert cli("train", "corpus.path=text.txt", "model=one_hot", "output=m", *store.overrides).status == 0
    assert [run.info.status for run in store.runs().values()] == ["FINISHED"]
    assert cli("export", "m", "m.txt").status == 0
    assert_array_equal(Vectors.read("m.txt").vectors, np.eye(8))
