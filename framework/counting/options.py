"""The options of counting. Models inherit them, and restate those that have another default."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from wordlab.kernels.plan import MAX_WINDOW
from wordlab.options import Options, option


@dataclass
class CountOptions(Options):
    """Which neighbours count, and how much."""

    group: ClassVar[str] = "model"

    window: int = option(5, "context words on each side", at_least=1, at_most=MAX_WINDOW)
    side: str = option("both", "where a word's contexts stand", choices=("both", "left", "right"))
    distance_weights: str = option(
        "flat",
        "what a context at distance d counts: 1, window + 1 - d, or 1 / d",
        choices=("flat", "ramp", "harmonic"),
    )
    stop_words: str | None = option(None, "words to leave out: a UTF-8 file of them, or english")
    memory_mb: float = option(400.0, "memory for counting; what does not fit goes to disk", above=0)

    def weights_by_distance(self) -> np.ndarray:
        distance = np.arange(1.0, self.window + 1)
        return {"flat": distance**0, "ramp": distance[::-1].copy(), "harmonic": 1 / distance}[self.distance_weights]


def with_default(owner: type[Options], name: str, default: Any) -> Any:
    """An inherited option with another default, and the same help and limits."""
    return option(default, **next(field for field in fields(owner) if field.name == name).metadata)
