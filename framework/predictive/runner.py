"""Sets the engine up for a text, for training and inference alike."""

from contextlib import AbstractContextManager, nullcontext

import numpy as np

from wordlab.kernels.engine import Engine
from wordlab.kernels.plan import Layout, Targets, Text, Weights
from wordlab.predictive import spans
from wordlab.predictive.objective import PredictiveObjective
from wordlab.predictive.pace import choose_pace, token_cost
from wordlab.predictive.subsampling import keep_probability
from wordlab.training.settings import Settings

_TASK_COST = 2**30  # multiply-adds between two chances to stop


class Runner:
    """The engine, the spans that cover the text, and how many tokens make one task."""

    def __init__(
        self,
        ids: np.ndarray,
        offsets: np.ndarray,
        counts: np.ndarray,
        layout: Layout,
        weights: Weights,
        objective: PredictiveObjective,
        targets: Targets,
        settings: Settings,
        *,
        shuffled: bool,
    ) -> None:
        """The spans of a text that is not `shuffled` do not depend on its length."""
        assert settings.threads and settings.lr is not None
        keep = keep_probability(counts, settings.subsample or 0, settings.subsample_rule)
        loss = objective.engine_loss(targets)
        self._in_numpy = callable(loss)
        affordable = max(int(_TASK_COST / token_cost(layout, weights, targets, objective.scores_every_row)), 1)
        length = spans.span_length(len(ids) if shuffled else 0, affordable)
        self.spans = spans.cut(offsets, length, by_line=layout.documents)
        self.threads = min(settings.threads, len(self.spans))
        # A task is long enough to hide Python's share, and short enough to keep all threads busy to the end.
        self.batch_tokens = max(length, min(len(ids) // 64, affordable, 2**13 if self._in_numpy else 2**17))
        kept = counts * keep
        pace = choose_pace(
            layout, weights, targets, kept / kept.sum(),
            lr=settings.lr, threads=self.threads, longest_span=length, in_numpy=self._in_numpy,
            every_row=objective.scores_every_row,
        )  # fmt: skip
        self._engine = Engine(Text(ids, offsets, keep), layout, weights, targets, loss, pace)
        self.stop = self._engine.stop

    def run(self, batch: np.ndarray) -> tuple[float, int]:
        """Trains on some spans; returns their summed loss and number of examples."""
        with np.errstate(all="ignore"):  # a diverging NumPy loss is reported once, as an error
            return self._engine.run(batch)

    def limits(self) -> AbstractContextManager[object]:
        """Keeps BLAS to one thread for each of ours."""
        if not self._in_numpy:
            return nullcontext()
        from threadpoolctl import threadpool_limits

        return threadpool_limits(1, "blas")
