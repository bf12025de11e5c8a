"""Going on from a model, and starting from vectors."""

import numpy as np
import pytest
import toy

import wordlab
from wordlab.errors import InputError, UnknownWordError
from wordlab.plugins.models import CBOW, PVDBOW, PVDM, GloVe, SkipGram

QUICK = {"epochs": 5, "subsample": 0, "threads": 1, "lr": 0.025}
OLD = toy.sentences()
NEW = [[word.replace("t0w0", "t0w99") for word in line] for line in toy.sentences(seed=3)[::8]] * 3
MODELS = [
    SkipGram(dim=12),
    CBOW(dim=12, subwords=True, center=True),
    PVDM(dim=12, window=1, combine="concatenate"),
]


@pytest.mark.parametrize("model", MODELS)
def test_at_rate_zero_every_earlier_weight_returns_under_its_word(model, tmp_path):
    first = wordlab.train(OLD, model, output=tmp_path, **QUICK)
    second = wordlab.train(NEW, start=tmp_path, **QUICK | {"lr": 0})
    assert second.model == model and set(second.words) == {*first.words, "t0w99"}
    assert (np.diff(second.counts) <= 0).all() and second.counts.sum() == first.counts.sum() + 12 * len(NEW)
    assert second.config["start"].items() >= {"shared": 96, "new": 1, "frozen": 0}.items()
    rows = [second.words.key_to_index[word] for word in first.words]
    for name in "inputs", "outputs":
        np.testing.assert_allclose(second.weights[name][rows], first.weights[name][:96], atol=1e-5)


@pytest.mark.parametrize("objective", ["negative_sampling", "hierarchical_softmax", "softmax"])
def test_a_new_word_joins_its_topic_and_absent_words_keep_theirs(objective):
    first = wordlab.train(OLD, SkipGram(dim=12), objective, **QUICK)
    before = first.words.vectors.copy()
    second = wordlab.train(NEW, start=first, **QUICK)
    assert second.words.most_similar("t0w99")[0][0].startswith("t0") and toy.purity(second.words) > 0.95
    assert (first.words.vectors == before).all()


def test_tree_nodes_are_reused_only_under_the_same_paths():
    first = wordlab.train(OLD, SkipGram(dim=12), "hierarchical_softmax", **QUICK)
    assert not wordlab.train(NEW, start=first, **QUICK | {"lr": 0}).weights["outputs"].any()
    assert (wordlab.train(OLD, start=first, **QUICK | {"lr": 0}).weights["outputs"] == first.weights["outputs"]).all()


def test_a_few_words_of_new_text_are_read_with_the_models_tokenizer(tmp_path):
    first = wordlab.train(wordlab.Corpus.from_texts(map(" ".join, OLD), tokenizer="words"), SkipGram(dim=4), **QUICK)
    (tmp_path / "new.txt").write_text("T1W1, T1W2! Novel.")
    second = wordlab.train(tmp_path / "new.txt", start=first, **QUICK)
    assert set(second.words) == set(first.words) and second.counts.sum() == first.counts.sum() + 2


@pytest.mark.parametrize("model", [None, CBOW(dim=6, subwords=True), SkipGram(dim=6, vectors="sum", center=True)])
@pytest.mark.parametrize("freeze", [["t1w1", "t2w2"], "t1w1 t2w2", True])
def test_frozen_words_of_a_vector_file_stay_bit_equal(model, freeze, tmp_path, caplog):
    keys = ["t1w1", "elsewhere", "t2w2", "t3w3"]
    wordlab.Vectors(keys, np.random.default_rng(0).normal(size=(4, 6)) / 3).write(tmp_path / "start.bin")
    start = wordlab.Vectors.read(tmp_path / "start.bin")
    trained = wordlab.train(OLD, model, start=tmp_path / "start.bin", freeze=freeze, **QUICK | {"threads": 2})
    assert (trained.words[["t1w1", "t2w2"]] == start[["t1w1", "t2w2"]]).all()
    np.testing.assert_allclose(trained.weights["inputs"][trained.words.key_to_index["t1w1"]], start["t1w1"], atol=1e-6)
    assert (trained.words["t3w3"] == start["t3w3"]).all() == (freeze is True)
    assert "3 words start from their earlier vectors" in caplog.text and "93 are new" in caplog.text


def test_starts_that_cannot_work():
    start = wordlab.Vectors(["t1w1"], np.ones((1, 6)))
    for message, model, options in [
        ("model.dim=6", SkipGram(dim=7), {}),
        ("cannot go on", "one_hot", {}),
        ("cannot be frozen", SkipGram(dim=6, tied=True), {"freeze": True}),
        ("train_words", PVDBOW(dim=6), {}),
        ("not set", None, {"start": None, "freeze": True}),
        ("none of the corpus's words", None, {"start": wordlab.Vectors(["T1W1"], np.ones((1, 6)))}),
    ]:
        with pytest.raises(InputError, match=message):
            wordlab.train(OLD, model, **{"start": start} | options)
    with pytest.raises(UnknownWordError, match="t1w1"):
        wordlab.train(OLD, start=start, freeze=["t1w2"])


@pytest.mark.parametrize("origin", ["vectors", "glove"])
def test_a_start_of_plain_vectors_keeps_its_space_through_later_runs(origin):
    first = wordlab.train(OLD, GloVe(dim=12), epochs=2)
    second = wordlab.train(OLD, start=first.words if origin == "vectors" else first, lr=0, epochs=1)
    third = wordlab.train(OLD, start=second, lr=0, epochs=1)
    np.testing.assert_array_equal(third.words[first.words.index_to_key], first.words.vectors)


def test_a_corpus_of_another_tokenizer_is_refused():
    texts = [" ".join(line) for line in OLD]
    first = wordlab.train(wordlab.Corpus.from_texts(texts, tokenizer="words"), SkipGram(dim=4), **QUICK)
    with pytest.raises(InputError, match="another tokenizer"):
        wordlab.train(wordlab.Corpus.from_texts(texts, tokenizer="whitespace"), start=first)
