import numpy as np
import pytest
from labelled import WORDS, reviews, word_vectors, write
from scipy import sparse
from scipy.special import log_softmax

import wordlab
from wordlab import Trained, Vectors, WordlabError
from wordlab.plugins.evaluators.averaging_network import AveragingNetwork
from wordlab.plugins.evaluators.fine_tuning import FineTuning

RNG = np.random.default_rng(0)
BAGS = sparse.csr_array(RNG.random((9, 6)) * [1, 1, 1, 1, 1, 0])  # the last word is in no text
CLASSES, VECTORS = np.arange(9) % 3, RNG.normal(size=(6, 4))


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "reviews.csv", reviews(300))


def test_gradients_match_finite_differences():
    network = AveragingNetwork(VECTORS, BAGS, 3)
    network.weights += np.random.default_rng(1).normal(size=(4, 3))
    of_weights, of_bias, of_means = network.gradients(BAGS, CLASSES)

    def loss_at(values, place, shift):
        values[place] += shift
        loss = -log_softmax(network.logits(BAGS), axis=1)[np.arange(9), CLASSES].mean()
        values[place] -= shift
        return loss

    for values, found in (network.weights, of_weights), (network.bias, of_bias), (network.vectors, BAGS.T @ of_means):
        slopes = [(loss_at(values, at, 1e-6) - loss_at(values, at, -1e-6)) / 2e-6 for at in np.ndindex(values.shape)]
        np.testing.assert_allclose(found.ravel(), slopes, atol=1e-6)


@pytest.mark.parametrize(("frozen", "moved"), [(True, [False] * 6), (False, [True] * 5 + [False])])
def test_only_unfrozen_words_of_the_training_texts_move(frozen, moved):
    network = AveragingNetwork(VECTORS, BAGS, 3)
    before = network.vectors.copy()
    network.fit(BAGS, CLASSES, 2, 0.01, 1, frozen)
    assert (network.vectors != before).any(axis=1).tolist() == moved


def test_tuning_rescues_poor_vectors_on_a_copy(path):
    trained = word_vectors(informative=False)
    before = trained.words.vectors.copy()
    frozen, tuned = FineTuning(path).evaluate(trained)
    assert (frozen.name, tuned.name) == ("fine_tuning/reviews/frozen", "fine_tuning/reviews/tuned")
    assert tuned.scores["accuracy"] > 0.85
    assert tuned.scores["gain_low"] > 0.1
    np.testing.assert_array_equal(trained.words.vectors, before)
    assert FineTuning(path).evaluate(trained)[1].scores == tuned.scores


@pytest.mark.parametrize("scale", [1e-4, 1e3])
def test_good_vectors_of_any_scale_need_no_tuning(path, scale):
    results = FineTuning(path).evaluate(Trained(Vectors(WORDS, word_vectors().words.vectors * scale)))
    assert [each.scores["accuracy"] for each in results] == [1, 1]


def test_one_hot_vectors_are_refused(path):
    with pytest.raises(WordlabError, match="nothing to fine-tune"):
        FineTuning(path).evaluate(wordlab.train(path, "one_hot"))
