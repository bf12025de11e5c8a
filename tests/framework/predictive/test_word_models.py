"""Tied vectors, subwords, position weights and the check on memory."""

import pytest
import toy

import wordlab
from wordlab.errors import InputError, PairingError
from wordlab.plugins.models import CBOW, SkipGram

QUICK = {"epochs": 5, "subsample": 0, "threads": 1, "lr": 0.025}


@pytest.fixture(scope="module")
def corpus():
    return wordlab.Corpus.build(toy.sentences())


@pytest.mark.parametrize("objective", ["negative_sampling", "softmax"])
@pytest.mark.parametrize("model", [SkipGram, CBOW])
def test_tied_vectors_are_one_table_that_learns(corpus, model, objective):
    trained = wordlab.train(corpus, model(dim=16, tied=True), objective, **QUICK)
    assert list(trained.weights) == ["inputs"] and toy.purity(trained.words) > 0.95
    assert trained.predict_output_word(["t2w1"])[0][0].startswith("t2")


def test_tied_vectors_need_outputs_that_are_words(corpus):
    with pytest.raises(PairingError, match="not words"):
        wordlab.train(corpus, SkipGram(tied=True), "hierarchical_softmax")


@pytest.mark.parametrize("objective", ["negative_sampling", "hierarchical_softmax"])
@pytest.mark.parametrize("model", [SkipGram(dim=16, subwords=True), CBOW(dim=16, subwords=True, center=True)])
def test_unseen_words_get_the_vectors_of_their_ngrams(model, objective, tmp_path):
    lines = [[word.replace("t", "主题") for word in line] for line in toy.sentences()]
    trained = wordlab.train(lines, model, objective, output=tmp_path, **QUICK)
    loaded = wordlab.load(tmp_path).words
    for topic in range(toy.TOPICS):
        assert (loaded[f"主题{topic}w77"] == trained.words[f"主题{topic}w77"]).all()
        assert loaded.most_similar(f"主题{topic}w77")[0][0].startswith(f"主题{topic}")


def test_words_too_short_for_any_ngram_train_alone(corpus):
    trained = wordlab.train(corpus, SkipGram(dim=16, subwords=True, min_n=20, max_n=20), **QUICK)
    assert toy.purity(trained.words) > 0.95 and "t0w77" not in trained.words


def test_a_model_beyond_memory_is_refused_with_the_estimate():
    corpus = wordlab.Corpus.build([list(map(str, range(200_000)))], min_count=1)
    with pytest.raises(InputError, match=r"would need 16,\d\d\d\.\d GB.*Lower model\.dim"):
        wordlab.train(corpus, wordlab.plugins.models.PVDM(dim=10_000, window=1000, combine="concatenate"))
