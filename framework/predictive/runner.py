"""Sets the engine up for a text, for training and inference alike."""

from contextlib import AbstractContextManager, nullcontext

import numpy as np

from wordlab.kernels.engine import Engine
from wordlab.kernels.plan import Layout, Targets, Text, Weights
from wordlab.predictive import spans
from wordlab.predictive.objective import PredictiveObjective
from wordlab.predictive.pace import Workload
from wordlab.predictive.subsampling import keep_probability
from wordlab.training.settings import Settings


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
        training: bool,
    ) -> None:
        assert settings.threads and settings.lr is not None
        keep = keep_probability(counts, settings.subsample or 0, settings.subsample_rule)
        loss = objective.engine_loss(targets)
        self._in_numpy = callable(loss)
        kept = counts * keep
        workload = Workload(
            layout, weights, targets, kept / kept.sum(), settings.lr, settings.threads,
            self._in_numpy, loss is None, objective.scores_every_row, offsets if training else None,
        )  # fmt: skip
        pace = workload.pace()
        self.spans = spans.cut(offsets, pace.longest_span, by_line=layout.documents)
        self.threads = min(settings.threads, len(self.spans))
        # Even a small text gives enough tasks to keep all threads busy to the end.
        share = max(len(ids) // 64, 1024 * pace.mix_spans)
        self.batch_tokens = max(pace.longest_span, min(share, workload.task_tokens()))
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
