"""The exact softmax against its equation."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
import toy

import wordlab
from wordlab.kernels.engine import Engine
from wordlab.kernels.plan import SPAN, Layout, Pace, Table, Text, Weights
from wordlab.plugins.models import CBOW, SkipGram
from wordlab.plugins.objectives import Softmax


def step_once(inputs, outputs, line, lr):
    """Skip-gram on one line, as a single step: the loss and the two tables afterwards."""
    weights, objective = Weights(Table.of(inputs), Table.of(outputs)), Softmax()
    text = Text(np.uint32(line), np.array([0, len(line)]), np.ones(len(inputs)))
    layout, pace = Layout(word_to_window=True, window=2, dynamic_window=False), Pace(9, step_rows=9, row_words=4)
    engine = Engine(text, layout, weights, objective.targets(np.ones(len(inputs))), objective.learn, pace)
    loss, _ = engine.run(np.array([(0, len(line), 0, 1, lr, lr)], SPAN))
    return loss, weights.inputs.values, weights.outputs.values


def test_textbook_case():
    inputs, outputs = np.array([[0.4, 0.3, 0.2]] * 2), np.array([[5.0, 4, 3], [3, 2, 1]])
    np.testing.assert_allclose(outputs @ inputs[0], [3.8, 2.0])
    assert step_once(inputs, outputs, [0, 0], 0)[0] == pytest.approx(-2 * math.log(0.858), abs=2e-3)
    assert step_once(inputs, outputs, [1, 1], 0)[0] == pytest.approx(-2 * math.log(0.142), abs=3e-3)


def test_a_step_descends_the_gradient():
    tables, line = np.random.default_rng(0).normal(size=(2, 5, 3)), [0, 3, 3, 1, 4]

    def loss(tables):
        scores = tables[0] @ tables[1].T
        logs = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return -sum(logs[w, c] for i, w in enumerate(line) for j, c in enumerate(line) if 0 < abs(i - j) <= 2)

    total, *moved = step_once(*tables, line, lr=0.1)
    assert total == pytest.approx(loss(tables), rel=1e-5)
    shifts = 1e-6 * np.eye(tables.size).reshape(-1, *tables.shape)
    gradient = [(loss(tables + shift) - loss(tables - shift)) / 2e-6 for shift in shifts]
    np.testing.assert_allclose((tables - moved).ravel() / 0.1, gradient, atol=1e-4)


@pytest.mark.parametrize("model", [SkipGram, CBOW])
def test_learns_and_announces_its_cost_first(model):
    @dataclass
    class Events(wordlab.Monitor):
        def on_note(self, message):
            events.append(message)

        def on_epoch(self, progress, snapshot):
            events.append(progress.loss)

    events = []
    trained = wordlab.train(toy.sentences(), model(dim=12), "softmax", subsample=0, epochs=5, monitors=[Events()])
    assert "all 96 words" in events[0] and "h:mm:ss" in events[0]
    assert events[-1] < events[1] < math.log(96) and toy.purity(trained.words) > 0.95
