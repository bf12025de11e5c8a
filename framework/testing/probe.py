"""One step of the real engine on tiny tables, as a function of the weights.

Going through the engine checks a loss as it is trained, whether it is NumPy or C and whoever chooses its rows.
"""

from collections.abc import Callable

import numpy as np

from wordlab.kernels.engine import Engine
from wordlab.kernels.plan import SPAN, CLoss, Layout, Pace, Table, Targets, Text, Weights
from wordlab.kernels.step import Step

COUNTS = np.array([400, 300, 200, 150, 100, 80, 60, 50, 40, 30, 20, 15, 10, 8, 6, 5])
_LINE = 8  # tokens; the step is that of the one in the middle
_FIRST_RATE = 2.0**-12
_MOVE = 2.0**-5  # the largest update: small enough to be linear, and large enough for small ones to survive float32
_NUDGE = 2.0**-7

Loss = CLoss | Callable[[Step], float] | None


class Probe:
    """Random weights and a random line of text. With dim=1 every hidden row is 1, so the outputs are the scores."""

    def __init__(self, layout: Layout, targets: Targets, loss: Loss, dim: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.tables = {"output": Table(targets.rows, dim), "input": Table(len(COUNTS), dim)}
        if layout.documents:
            self.tables["document"] = Table(1, dim)
        for name, table in self.tables.items():
            table.values[:] = 1 if dim == 1 and name != "output" else rng.normal(size=table.values.shape)
        weights = Weights(self.tables["input"], self.tables["output"], self.tables.get("document"))
        ids = rng.permutation(len(COUNTS))[:_LINE].astype(np.uint32)
        text = Text(ids, np.array([0, _LINE], np.int64), np.ones(len(COUNTS)))
        # Examples share noise words, as in training, which shows a C loss that assigns where it should add.
        pace = Pace(longest_span=_LINE, step_rows=_LINE, noise_sharing=3, row_words=_LINE)
        self._engine, self._seed = Engine(text, layout, weights, targets, loss, pace), seed
        self._tokens = (0, _LINE) if layout.document_to_words else (_LINE // 2, _LINE // 2 + 1)

    def loss(self, lr: float = 0.0) -> float:
        """The step's summed loss, before its update."""
        return self._engine.run(np.array([(*self._tokens, 0, self._seed, lr, lr)], SPAN))[0]

    def gradient(self) -> dict[str, np.ndarray]:
        """The gradient that training follows, read from its update of each table."""
        largest = max(np.abs(rough).max() for rough in self._gradient_at(_FIRST_RATE).values())
        return self._gradient_at(_MOVE / max(1.0, float(largest)))

    def slopes(self, name: str, loss: float) -> np.ndarray:
        """The finite differences to the left and to the right of each weight of a table: (2, rows, dim)."""
        values = self.tables[name].values
        slopes = np.zeros((2, *values.shape))
        for place in np.ndindex(values.shape):
            weight = values[place]
            for side, nudge in enumerate((-_NUDGE, _NUDGE)):
                values[place] = weight + nudge
                slopes[side, *place] = (self.loss() - loss) / nudge
            values[place] = weight
        return slopes

    def _gradient_at(self, lr: float) -> dict[str, np.ndarray]:
        # Within a step a row may be read after its update. Stepping both ways cancels that second-order effect.
        up, down = self._updated(-lr), self._updated(lr)
        return {name: (up[name] - down[name]) / (2 * lr) for name in self.tables}

    def _updated(self, lr: float) -> dict[str, np.ndarray]:
        """The tables after the step, which is then undone."""
        before = {name: table.values.copy() for name, table in self.tables.items()}
        self.loss(lr)
        after = {name: table.values.copy() for name, table in self.tables.items()}
        for name, table in self.tables.items():
            table.values[:] = before[name]
        return after
