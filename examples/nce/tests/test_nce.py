import numpy as np
import pytest
from wordlab_nce import NCE

import wordlab
from wordlab.predictive import Cells
from wordlab.testing import check_gradient, check_objective, toy_corpus


def test_the_gradient_is_right_and_the_loss_falls_with_every_model():
    check_objective(NCE())


def test_the_gradient_is_right_with_other_options():
    check_gradient(NCE(negatives=2, noise_exponent=1, log_z=0))


def test_the_loss_is_the_papers():
    objective = NCE(negatives=2, noise_exponent=1, log_z=0)
    cells = Cells(np.array([[1, 0, 2]]), np.float32([[1, 0, 0]]), objective.targets(np.array([5, 3, 2])))
    model, noise = np.float32([0.4, 0.1, 0.2]), 2 * np.array([0.3, 0.5, 0.2])
    from_text = model / (model + noise)
    (loss,), _ = objective.loss(np.log(model)[None], cells)
    assert loss == pytest.approx(-np.log(from_text[0]) - np.log(1 - from_text[1:]).sum(), rel=1e-5)


def test_the_trained_model_normalises_itself():
    weights = wordlab.train(toy_corpus(), "skipgram", NCE(), subsample=0, threads=1).weights
    totals = np.exp(weights["inputs"] @ weights["outputs"].T).mean(axis=1)
    assert np.median(totals) == pytest.approx(1, abs=0.1)
