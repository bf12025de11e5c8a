"""The checker passes right plugins, and names the fault in wrong ones."""

import importlib.util
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
from cffi import FFI

from wordlab import Evaluation, Evaluator, Model, train
from wordlab.counting import CountObjective
from wordlab.kit.package import HEADER
from wordlab.plugins.objectives import HierarchicalSoftmax
from wordlab.predictive import Cells, CLoss, PredictiveObjective, Targets
from wordlab.testing import CheckError, check_evaluator, check_gradient, check_model, check_objective, toy_corpus
from wordlab.training.job import Learned

SQUARES = """
#include "wordlab_objective.h"
/* state: the factor of the gradient, and how much of a noise cell's earlier gradient is kept */
static inline float squares(wl_example e, const float *state) {
    float loss = 0;
    for (int n = 0; n < e.own.count; n++) {
        float miss = e.own.scores[n] - e.own.labels[n];
        loss += miss * miss;
        e.own.gradient[n] += state[0] * miss;
    }
    for (int n = 0; n < e.noise.count; n++) {
        loss += e.noise.scores[n] * e.noise.scores[n];
        e.noise.gradient[n] = state[1] * e.noise.gradient[n] + state[0] * e.noise.scores[n];
    }
    return loss;
}
WL_LOSS(loss, squares)
"""


@dataclass
class Sampled(PredictiveObjective):
    def targets(self, counts):
        return Targets(rows=len(counts), noise=counts, negatives=3)


@dataclass
class Altered(Sampled):
    """The logistic loss, with a change to what it returns."""

    change: Any = None

    def loss(self, scores, cells):
        return self.change(*super().loss(scores, cells), cells)


@dataclass
class InC(Sampled):
    compiled: Any = None

    def c_loss(self, targets):
        return self.compiled


@pytest.fixture(scope="module")
def squares(tmp_path_factory):
    ffi = FFI()
    ffi.cdef("#define WL_ABI_VERSION ...\nfloat loss(void *, const float *);")
    ffi.set_source("_squares", SQUARES, include_dirs=[str(HEADER.parent)], extra_compile_args=["-O1"])
    spec = importlib.util.spec_from_file_location("_squares", ffi.compile(str(tmp_path_factory.mktemp("c"))))
    module = importlib.util.module_from_spec(spec)
    function = module.ffi.addressof(module.lib, "loss")
    return lambda *state: CLoss(function, module.lib.WL_ABI_VERSION, np.float32(state))


@pytest.mark.parametrize("name", ["negative_sampling", "hierarchical_softmax", "least_squares"])
def test_built_in_objectives_pass(name):
    check_objective(name)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda loss, gradient, cells: (loss, -gradient), "sign is reversed"),
        (lambda loss, gradient, cells: (loss, 2 * gradient), "2 times the true one"),
        (lambda loss, gradient, cells: (loss, 0.95 * gradient), "0.95 times the true one"),
        (lambda loss, gradient, cells: (loss.mean(), gradient), "a mean for a sum"),
        (lambda loss, gradient, cells: (loss, gradient * cells.labels), "each term"),
        (lambda loss, gradient, cells: (loss, 0 * gradient), "zero everywhere"),
        (lambda loss, gradient, cells: (0 * loss, gradient), "loss does not change"),
        (lambda loss, gradient, cells: (loss * np.nan, gradient), "not finite"),
        (lambda loss, gradient, cells: (loss + np.random.default_rng().random(), gradient), "step.rng"),
    ],
)
def test_a_wrong_numpy_gradient_is_explained(change, message):
    with pytest.raises(CheckError, match=f"Altered: .*{message}"):
        check_gradient(Altered(change))


def test_a_right_c_gradient_passes(squares, instruction_set):
    check_gradient(InC(squares(2, 1)))


@pytest.mark.parametrize(("state", "message"), [((1, 1), "0.5 times"), ((-2, 1), "reversed"), ((2, 0), r"with \+=")])
def test_a_wrong_c_gradient_is_explained(squares, state, message):
    with pytest.raises(CheckError, match=f"C loss is wrong.*{message}"):
        check_gradient(InC(squares(*state)))


def test_a_c_loss_sees_the_rows_and_labels_that_its_objective_chose(squares):
    class Tree(HierarchicalSoftmax):
        def c_loss(self, targets):
            return squares(2, 1)

    class Twin(HierarchicalSoftmax):
        def loss(self, scores, cells):
            errors = (scores - cells.labels) * (True if cells.used is None else cells.used)
            return (errors**2).sum(axis=1), 2 * errors

    check_objective(Tree(), ["cbow"])
    runs = [train(toy_corpus(), "cbow", each, lr=0.005, subsample=0, threads=1) for each in (Tree(), Twin())]
    assert runs[0].history[-1]["loss"] == pytest.approx(runs[1].history[-1]["loss"], rel=0.02)


def test_a_wrong_gradient_for_glove_is_explained():
    class Doubled(CountObjective):
        def loss(self, scores, pairs):
            return (scores - pairs.targets) ** 2, scores - pairs.targets

    with pytest.raises(CheckError, match=r"a pair with count.*0\.5 times"):
        check_objective(Doubled())


def test_many_tiny_derivatives_raise_no_false_alarm():
    class Softmax(PredictiveObjective):
        def targets(self, counts):
            return Targets(rows=len(counts), noise=counts, negatives=200)

        def loss(self, scores, cells):
            totals = np.exp(scores).sum(axis=1)
            return np.log(totals) - scores[:, 0], np.exp(scores) / totals[:, None] - cells.labels

    check_gradient(Softmax())


def test_the_numpy_twin_of_a_c_loss_is_checked_too(squares):
    class Both(InC):
        def loss(self, scores, cells):
            return (scores**2).sum(axis=1), scores

    with pytest.raises(CheckError, match="NumPy loss is wrong"):
        check_gradient(Both(squares(2, 1)))


def test_rows_that_depend_on_the_batch_pass():
    class Neighbours(PredictiveObjective):
        def choose(self, step):
            ids = np.stack([step.words, step.rng.integers(step.targets.rows, size=len(step.words))], axis=1)
            return Cells(ids, np.tile(np.float32([1, 0]), (len(ids), 1)), step.targets)

    check_objective(Neighbours(), ["skipgram"])


def test_a_step_that_forgets_the_hidden_rows_is_caught():
    class Lopsided(Sampled):
        def learn(self, step):
            loss = super().learn(step)
            step.move_hidden(0)
            return loss

    with pytest.raises(CheckError, match=r"input weight .* under skip-gram"):
        check_gradient(Lopsided())


def test_a_right_gradient_that_cannot_leave_the_start_is_caught():
    class Stuck(Sampled):
        def loss(self, scores, cells):
            return 1 + (scores**2).sum(axis=1), 2 * scores

    with pytest.raises(CheckError, match=r"with SkipGram the loss .* should fall"):
        check_objective(Stuck())


def test_a_loss_without_a_floor_is_caught():
    class Bottomless(Sampled):
        def loss(self, scores, cells):
            return -10 * scores.sum(axis=1), np.full_like(scores, -10)

    with pytest.raises(CheckError, match="diverges"):
        check_objective(Bottomless())


@dataclass
class Lines(Model):
    """A word's vector counts it in each line."""

    fault: str = ""

    def fit(self, job):
        offsets = job.corpus.offsets
        counts = np.zeros((len(job.corpus.words), len(offsets) - 1), np.float32)
        np.add.at(counts, (job.corpus.ids, np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))), 1)
        if self.fault == "unseeded":
            counts += np.random.default_rng().random(counts.shape, np.float32) / 100
        return Learned(np.random.default_rng(0).permutation(counts) if self.fault == "shuffled" else counts)


@pytest.mark.parametrize("model", ["skipgram", "cbow", "pv_dm", "pv_dbow", Lines()], ids=str)
def test_working_models_pass(model):
    check_model(model)


@pytest.mark.parametrize(("fault", "message"), [("unseeded", "job.settings.seed"), ("shuffled", "share a topic")])
def test_faulty_models_are_caught(fault, message):
    with pytest.raises(CheckError, match=message):
        check_model(Lines(fault))


@dataclass
class Scripted(Evaluator):
    script: Any = None

    def evaluate(self, trained):
        return self.script(trained)


def scored(score, headline="score", **fields):
    return [Evaluation("toy/toy", {"score": score}, headline, **fields)]


def normalising(trained):
    trained.words.vectors = trained.words.get_normed_vectors()
    return scored(1.0)


@pytest.mark.parametrize("evaluator", ["analogy", "similarity", Scripted(lambda _: scored(None))])
def test_working_evaluators_pass(evaluator):
    assert check_evaluator(evaluator)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (lambda _: {"score": 1.0}, "must return a list"),
        (lambda _: scored(1.0) * 2, "a name of its own"),
        (lambda _: scored(1.0, "other"), "headline 'other'"),
        (lambda _: scored(np.nan), "or None"),
        (lambda _: scored(1.0, protocol={"words": {"a"}}), "Python values"),
        (lambda _: scored(1.0, items=np.array([1, np.nan, 0])), "rescore gives 0.5"),
        (lambda _: scored(np.random.default_rng().random()), "Seed"),
        (normalising, "changes the model"),
    ],
)
def test_faulty_evaluators_are_caught(script, message):
    with pytest.raises(CheckError, match=message):
        check_evaluator(Scripted(script))
