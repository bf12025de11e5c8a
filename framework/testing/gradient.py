"""Checks an objective's gradient against finite differences of its loss."""

import math

import numpy as np

from wordlab import registry
from wordlab.contracts import Objective
from wordlab.errors import InputError
from wordlab.kernels.plan import CLoss, Layout, Targets
from wordlab.predictive import PredictiveObjective
from wordlab.testing.failure import CheckError, require
from wordlab.testing.probe import COUNTS, Loss, Probe

_SKIP_GRAM = Layout(word_to_window=True, window=3, dynamic_window=False)
_LAYOUTS = {
    "skip-gram": _SKIP_GRAM,
    "CBOW": Layout(window_to_word=True, window=2, exact_gradient=True),
    "PV-DM": Layout(window_to_word=True, document_in_window=True, window=2, exact_gradient=True),
    "PV-DBOW": Layout(document_to_words=True),
}
_SCORE_TRIALS = 6
_TOLERANCE = 0.01  # as a share of the largest derivative
_ROUNDING = 1e-4  # what float32 leaves uncertain in a finite difference, for each unit of loss


def check_gradient(objective: Objective | str) -> None:
    """Compares the gradient that training follows with finite differences of the loss that it reports.

    The derivative by each score comes first, then that by each weight under skip-gram, CBOW, PV-DM and PV-DBOW.
    At a kink, such as a hinge's, any value between the slopes on its two sides passes.
    """
    objective = registry.create("objective", objective)
    if not isinstance(objective, PredictiveObjective):
        raise InputError(f"{type(objective).__name__} is no PredictiveObjective. Check it with check_objective.")
    targets = objective.targets(COUNTS)
    for form, loss in _forms(objective, targets).items():
        for seed in range(_SCORE_TRIALS):
            _compare(objective, form, Probe(_SKIP_GRAM, targets, loss, 1, seed), None)
        for seed, (model, layout) in enumerate(_LAYOUTS.items()):
            _compare(objective, form, Probe(layout, targets, loss, 3, seed), model)


def _forms(objective: PredictiveObjective, targets: Targets) -> dict[str, Loss]:
    """The loss that training uses, and a C loss's NumPy twin if it has one."""
    loss = objective.engine_loss(targets)
    has_twin = type(objective).loss is not PredictiveObjective.loss
    if isinstance(loss, CLoss):
        return {"C loss": loss} | ({"NumPy loss": objective.learn} if has_twin else {})
    require(
        has_twin or objective.c_loss(targets) is None,
        objective,
        "c_loss is never used, as `choose` or `learn` is overridden. Choose the rows in `targets`, or write `loss`.",
    )
    return {"NumPy loss" if loss else "logistic loss": loss}


def _compare(objective: Objective, form: str, probe: Probe, model: str | None) -> None:
    """Checks every weight under `model`. With none, checks the outputs of a probe in which they are the scores."""
    loss, gradients = probe.loss(), probe.gradient()
    require(
        math.isfinite(loss) and all(np.isfinite(gradient).all() for gradient in gradients.values()),
        objective,
        f"the {form} or its gradient is not finite at ordinary scores. Look for a log or a root of 0 or less.",
    )
    require(
        probe.loss() == loss,
        objective,
        f"the {form} differs between two runs of the same step. Draw random numbers from step.rng, and keep no state.",
    )
    for name in probe.tables if model else ["output"]:
        given, slopes = gradients[name], probe.slopes(name, loss)
        measured = slopes.mean(axis=0)
        slack = _TOLERANCE * np.abs(measured).max() + _ROUNDING * abs(loss) + 1e-3
        excess = np.maximum(slopes.min(axis=0) - given, given - slopes.max(axis=0)) - slack
        if (excess > 0).any():
            row, column = np.unravel_index(excess.argmax(), excess.shape)
            where = f"{name} weight [{row}, {column}] under {model}"
            if not model:
                where = f"the score of output row {row}, at {probe.tables[name].values[row, column]:.3f},"
            raise CheckError(
                f"{type(objective).__name__}: the gradient of the {form} is wrong. By {where} it gives "
                f"{given[row, column]:.4g}, but finite differences give {measured[row, column]:.4g}. "
                + _advice(given, measured, slack, form)
            )


def _advice(given: np.ndarray, measured: np.ndarray, slack: float, form: str) -> str:
    """The likely mistake, from how the two gradients relate."""
    if not measured.any():
        return "The loss does not change with it: return the loss whose gradient this is."
    if not given.any():
        return "The gradient is zero everywhere: it is never filled in, or never applied."
    factor = float((given * measured).sum() / (measured * measured).sum())
    if abs(factor - 1) > _TOLERANCE and np.abs(given - factor * measured).max() < 3 * slack * abs(factor):
        if math.isclose(factor, -1, rel_tol=0.05):
            return "Its sign is reversed: give d loss / d score, and the engine descends."
        return f"Throughout, it is {factor:.3g} times the true one: look for a lost factor, or a mean for a sum."
    if form == "C loss":
        return "Check each term's derivative, and add to a cell's gradient with +=, as examples share noise cells."
    return "Check each term's derivative, for the word's own columns and for the noise columns."
