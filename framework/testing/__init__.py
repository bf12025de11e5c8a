"""Checks for plugin authors. Each returns if all is well, and raises `CheckError` with the fault if not."""

from wordlab.testing.evaluators import check_evaluator
from wordlab.testing.failure import CheckError
from wordlab.testing.gradient import check_gradient
from wordlab.testing.learning import check_model, check_objective
from wordlab.testing.toy import toy_corpus

__all__ = ["CheckError", "check_evaluator", "check_gradient", "check_model", "check_objective", "toy_corpus"]
