"""Paragraph vectors, trained and inferred."""

import numpy as np
import pytest
import toy

import wordlab
from wordlab.errors import InputError, PairingError
from wordlab.plugins.models import PVDBOW, PVDM
from wordlab.trained import UnknownTextWarning

LINES = toy.documents()
TOPICS = np.arange(len(LINES)) % toy.TOPICS
MODELS = {
    "dbow": PVDBOW(dim=16),
    "dbow-words": PVDBOW(dim=16, train_words=True),
    "dm-mean": PVDM(dim=16, window=1),
    "dm-sum": PVDM(dim=16, window=1, combine="sum"),
    "dm-concatenate": PVDM(dim=16, window=1, combine="concatenate", context="preceding"),
}
OBJECTIVES = ["negative_sampling", "hierarchical_softmax", "softmax"]
DENSE = ("dbow", "dm-concatenate")  # the softmax is slow on so small a corpus
QUICK = {"epochs": 12, "subsample": 0, "threads": 1, "lr": 0.025}


@pytest.fixture(scope="module")
def corpus():
    return wordlab.Corpus.build(LINES)


@pytest.mark.parametrize(("model", "objective"), [(m, o) for m in MODELS for o in OBJECTIVES[: 2 + (m in DENSE)]])
def test_trained_and_inferred_documents_lie_with_their_topic(corpus, model, objective):
    trained = wordlab.train(corpus, MODELS[model], objective, **QUICK | {"epochs": 30 if model == "dm-mean" else 15})
    assert toy.neighbour_purity(trained.documents.vectors, TOPICS) > 0.9
    assert "dm" in model or toy.purity(trained.words) > 0.9
    inferred = trained.infer(toy.documents(lines=24, seed=5))
    nearest = [int(trained.documents.most_similar(vector, topn=1)[0][0]) for vector in inferred]
    assert (TOPICS[nearest] == TOPICS[:24]).mean() > 0.85


def test_nothing_is_learned_at_rate_zero(corpus):
    trained = wordlab.train(corpus, MODELS["dbow"], **QUICK | {"lr": 0})
    assert toy.neighbour_purity(trained.documents.vectors, TOPICS) < 0.4


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("model", ["dbow-words", "dm-concatenate"])
def test_a_texts_vector_depends_on_the_text_alone(corpus, model, objective, tmp_path):
    trained = wordlab.train(
        corpus, MODELS[model], objective, output=tmp_path, **QUICK | {"epochs": 2, "subsample": 0.005}
    )
    before = {name: array.copy() for name, array in trained.weights.items()}
    short, long, others = LINES[0][:7], LINES[1] * 40, LINES[:50]
    alone = np.vstack([trained.infer([short], threads=1), trained.infer([long], threads=1)])
    assert alone.all()
    for again, threads in (trained, 1), (wordlab.load(tmp_path), 5):
        batch = again.infer([*others, long, short, *others, short], threads=threads)
        assert (batch[[51, 50]] == alone).all() and (batch[-1] == alone[0]).all()
    assert all((trained.weights[name] == array).all() for name, array in before.items())


def test_the_end_of_a_long_document_counts(corpus):
    trained = wordlab.train(corpus, MODELS["dbow"], **QUICK)
    (key, _), *_ = trained.similar_documents(LINES[0] * 170 + LINES[1] * 1000)
    assert TOPICS[int(key)] == 1


@pytest.mark.parametrize("model", ["dbow", "dm-concatenate"])
def test_documents_without_known_words_keep_their_rows_at_zero(model):
    trained = wordlab.train([[], *LINES[:80], ["rare"], *LINES[80:], []], MODELS[model], **QUICK)
    assert np.flatnonzero(~trained.documents.vectors.any(axis=1)).tolist() == [0, 81, 162]
    with pytest.warns(UnknownTextWarning):
        assert trained.infer([[], LINES[0], ["rare"]]).any(axis=1).tolist() == [False, True, False]
    with pytest.warns(UnknownTextWarning):
        assert not trained.infer([["rare"]]).any()
    assert trained.infer([]).shape == (0, 16)


def test_a_files_order_does_not_leak_into_the_vectors():
    """All documents come from one distribution, so nothing but leakage could tell the halves apart."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score

    words = np.random.default_rng(0).zipf(1.3, size=(1000, 40)).clip(max=500).astype(str).tolist()
    vectors = wordlab.train(words, PVDBOW(dim=10), epochs=3, threads=1, subsample=0).documents.vectors
    assert cross_val_score(LogisticRegression(C=1e4), vectors, np.arange(1000) < 500).mean() < 0.56


def test_settings_without_meaning_are_refused(corpus):
    with pytest.raises(PairingError, match="no input vectors"):
        wordlab.train(corpus, PVDBOW(vectors="input"))
    with pytest.raises(PairingError, match="concatenated"):
        wordlab.train(corpus, PVDM(combine="concatenate", vectors="sum"))


def test_weights_that_do_not_fit_are_refused(corpus):
    trained = wordlab.train(corpus, MODELS["dbow"], **QUICK | {"epochs": 1})
    trained.weights["outputs"] = trained.weights["outputs"][:5]
    with pytest.raises(InputError, match="do not match"):
        trained.infer(LINES[:1])
