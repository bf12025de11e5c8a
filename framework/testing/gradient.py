"""Checks an objective's gradient against finite differences of its loss."""

import math

import numpy as np

from wordlab import registry
from wordlab.contracts import Objective
from wordlab.counting import CountObjective, Pairs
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

    The derivative by each score comes first. For a predictive objective, that by each weight follows, under
    skip-gram, CBOW, PV-DM and PV-DBOW. At a kink, any value between the slopes on its two sides passes.
    """
    objective = registry.create("objective", objective)
    if isinstance(objective, CountObjective):
        return _check_pairs(objective)
    if not isinstance(objective, PredictiveObjective):
        raise InputError(f"{type(objective).__name__} has no known gradient. Check it with its model, by check_model.")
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
    _require_finite(objective, form, loss, *gradients.values())
    require(
        probe.loss() == loss,
        objective,
        f"the {form} differs between two runs of the same step. Draw random numbers from step.rng, and keep no state.",
    )
    for name in probe.tables if model else ["output"]:
        weights = probe.tables[name].values
        if fault := _mismatch(form, gradients[name], probe.slopes(name, loss), _ROUNDING * abs(loss) + 1e-3):
            place, message = fault
            where = f"the {name} weight {list(place)} under {model}"
            score = f"the score {weights[place]:.3f}, of output row {place[0]}"
            raise CheckError(
                objective, f"the gradient of the {form} is wrong by {where if model else score}: {message}"
            )


def _check_pairs(objective: CountObjective) -> None:
    """A pair's loss depends on its own score alone, so all can be nudged at once."""
    rng, counts = np.random.default_rng(0), np.geomspace(0.1, 1000, 64)
    words, contexts = rng.integers(len(COUNTS), size=(2, len(counts)), dtype=np.uint32)
    pairs = Pairs(words, contexts, counts, objective.target(counts), objective.weighting(counts))
    scores = pairs.targets + rng.normal(size=len(counts))
    losses, given = objective.loss(scores.copy(), pairs)
    _require_finite(objective, "NumPy loss", losses, given)
    slopes = np.array([(objective.loss(scores + nudge, pairs)[0] - losses) / nudge for nudge in (-1e-3, 1e-3)])
    if fault := _mismatch("NumPy loss", given, slopes, 1e-3):
        place, message = fault
        where = f"the score {scores[place]:.3f}, of a pair with count {counts[place]:.3g}"
        raise CheckError(objective, f"the gradient of the NumPy loss is wrong by {where}: {message}")


def _require_finite(objective: Objective, form: str, *values: float | np.ndarray) -> None:
    require(
        all(np.isfinite(each).all() for each in values),
        objective,
        f"the {form} or its gradient is not finite at ordinary scores. Look for a log or a root of 0 or less.",
    )


def _mismatch(form: str, given: np.ndarray, slopes: np.ndarray, noise: float) -> tuple[tuple[int, ...], str] | None:
    """Where `given` lies furthest outside the left and right `slopes`, and what to say of it. None if it is within."""
    measured = slopes.mean(axis=0)
    slack = _TOLERANCE * np.abs(measured).max() + noise
    excess = np.maximum(slopes.min(axis=0) - given, given - slopes.max(axis=0))
    if excess.max() <= slack:
        return None
    place = tuple(map(int, np.unravel_index(excess.argmax(), excess.shape)))
    advice = _advice(given, measured, slack, form)
    return place, f"it gives {given[place]:.4g}, but finite differences give {measured[place]:.4g}. {advice}"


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
    return "Check the derivative of each term of the loss."
