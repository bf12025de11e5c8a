"""Train and compare word and document embeddings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wordlab.contracts import Evaluation as Evaluation
    from wordlab.contracts import Evaluator as Evaluator
    from wordlab.contracts import Model as Model
    from wordlab.contracts import Objective as Objective
    from wordlab.corpus import Corpus as Corpus
    from wordlab.errors import WordlabError as WordlabError
    from wordlab.options import option as option
    from wordlab.storage import load as load
    from wordlab.trained import Trained as Trained
    from wordlab.training.api import train as train
    from wordlab.training.monitor import Monitor as Monitor
    from wordlab.vectors import Vectors as Vectors

# Names load on first use, so that a query from the shell does not wait for the trainer's imports.
_HOMES = {
    "Corpus": "corpus",
    "Evaluation": "contracts",
    "Evaluator": "contracts",
    "Model": "contracts",
    "Monitor": "training.monitor",
    "Objective": "contracts",
    "Trained": "trained",
    "Vectors": "vectors",
    "WordlabError": "errors",
    "load": "storage",
    "option": "options",
    "train": "training.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wordlab' has no attribute {name!r}")
    return getattr(import_module(f"wordlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
