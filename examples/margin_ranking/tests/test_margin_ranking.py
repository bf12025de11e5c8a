import pytest
from wordlab_margin_ranking import MarginRanking

import wordlab
from wordlab.testing import check_gradient, check_objective, toy_corpus


def test_the_gradient_is_right_and_the_loss_falls_with_every_model():
    check_objective(MarginRanking())


@pytest.mark.parametrize("negatives", [1, 2, 3, 4, 11])
def test_the_gradient_is_right_however_the_negatives_fill_the_lanes(negatives):
    check_gradient(MarginRanking(margin=0.3, negatives=negatives))


@pytest.mark.parametrize("negatives", [3, 5, 10])
def test_untrained_every_noise_word_costs_the_margin(negatives):
    trained = wordlab.train(toy_corpus(), "skipgram", MarginRanking(margin=0.5, negatives=negatives), epochs=1, lr=0)
    assert trained.history[0]["loss"] == pytest.approx(0.5 * negatives)
