"""`predict_output_word`."""

import numpy as np
import pytest
import toy

import wordlab
from wordlab.errors import InputError, UnknownWordError
from wordlab.plugins.models import CBOW, PVDM, SkipGram

QUICK = {"epochs": 10, "subsample": 0, "threads": 1, "lr": 0.025}
CONTEXT = ["t3w0", "t3w5"]


@pytest.fixture(scope="module")
def corpus():
    return wordlab.Corpus.build(toy.sentences())


@pytest.mark.parametrize("objective", ["negative_sampling", "hierarchical_softmax", "softmax"])
@pytest.mark.parametrize(
    "model",
    [
        SkipGram(dim=12, window=2),
        CBOW(dim=12, window=2, subwords=True),
        PVDM(dim=12, window=1, combine="concatenate"),
    ],
)
def test_a_context_predicts_its_topic(corpus, model, objective):
    predicted = wordlab.train(corpus, model, objective, **QUICK).predict_output_word(CONTEXT, topn=None)
    words, probabilities = zip(*predicted, strict=True)
    assert len(words) == len(corpus.words) and sum(probabilities) == pytest.approx(1)
    assert all(word.startswith("t3") for word in words[:8])


@pytest.mark.parametrize("objective", ["negative_sampling", "hierarchical_softmax", "softmax"])
def test_probabilities_are_the_corpus_frequencies(objective):
    """After "a" come "b" three times in four and "c" once, however common the two are elsewhere."""
    lines = ([["a", "b"]] * 3 + [["a", "c"]] + [["d", "c"]] * 8) * 300
    trained = wordlab.train(lines, SkipGram(dim=8, window=1), objective, **QUICK)
    predicted = dict(trained.predict_output_word(["a"]))
    assert (predicted["b"], predicted["c"]) == pytest.approx((0.75, 0.25), abs=0.06)


def test_textbook_softmax():
    trained = wordlab.train([["a", "b"]] * 5, CBOW(dim=3), "softmax", **QUICK)
    trained.weights["inputs"] = np.float32([[0.4, 0.3, 0.2], [0, 0, 0]])
    trained.weights["outputs"] = np.float32([[5, 4, 3], [3, 2, 1]])
    assert trained.predict_output_word(["a"]) == [
        ("a", pytest.approx(0.858, abs=5e-4)),
        ("b", pytest.approx(0.142, abs=5e-4)),
    ]


def test_bad_contexts(corpus):
    trained = wordlab.train(corpus, CBOW(dim=4), **QUICK | {"epochs": 1})
    with pytest.warns(UserWarning, match="nonsense"):
        assert trained.predict_output_word([*CONTEXT, "nonsense"]) == trained.predict_output_word(CONTEXT)
    with pytest.raises(UnknownWordError):
        trained.predict_output_word(["nonsense"])
    for context, message in ("t3w0 t3w5", "list of words"), ([], "empty"):
        with pytest.raises(InputError, match=message):
            trained.predict_output_word(context)
    for other in wordlab.Trained(trained.words), wordlab.train(corpus, "pv_dbow", epochs=1):
        with pytest.raises(InputError, match="trained to predict"):
            other.predict_output_word(CONTEXT)
