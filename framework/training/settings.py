"""The `train` options, which every model shares."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from wordlab.options import Options, option
from wordlab.parallel import MAX_THREADS, usable_cores

MAX_EPOCHS = 1_000_000


@dataclass
class Settings(Options):
    """How long, how fast and on how many threads to train. None means the model's own default."""

    group: ClassVar[str] = "train"

    epochs: int | None = option(None, "passes over the corpus", at_least=1, at_most=MAX_EPOCHS)
    lr: float | None = option(None, "learning rate at the start", at_least=0)
    min_lr: float = option(1e-4, "where the linear decay ends, if below lr", at_least=0)
    subsample: float | None = option(
        None,
        "frequency above which words are randomly dropped; 0 keeps all; default: by the text's size",
        at_least=0,
        at_most=1,
    )
    subsample_rule: str = option("gensim", "the formula for that chance", choices=("gensim", "paper"))
    threads: int | None = option(None, "default: every core that the process may use", at_least=1, at_most=MAX_THREADS)
    seed: int = option(1, "seed of every random choice", at_least=0, at_most=2**63 - 1)
    resume: bool = option(False, "go on from the checkpoint in the output folder")
    start: str | None = option(None, "a saved model to go on from, or a vector file to start from")
    freeze: bool | str = option(False, "words of `start` to keep as they are, separated by spaces; true is all")

    def with_defaults(self, defaults: dict[str, Any]) -> Self:
        """These settings with each unset option filled from a model's `train_defaults`."""
        filled = {"threads": usable_cores(), **defaults}
        return replace(self, **{name: value for name, value in filled.items() if getattr(self, name) is None})
