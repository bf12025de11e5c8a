"""Chooses how much work the engine does at a time: as much as is faster without hurting the result.

A step scores all its examples before it updates any, so a row that several of them use gets stale gradients, which
add up. The limits here are on a row's uses times the rate.
"""

from dataclasses import dataclass

import numpy as np

from wordlab.kernels.plan import Layout, Pace, Targets, Weights

_ROW_LIMIT = 0.25  # with one hidden row, where stale gradients add up fully
_STEP_LIMIT = 1.5  # over the hidden rows of a step
_USUAL_LR = 0.025
_ROWS_IN_C = 4  # enough independent work to fill the processor's pipelines
_ROWS_IN_NUMPY = 1024
_DENSE_SCORES = 2**22  # in a step that scores every output row
_DOCUMENT_WORDS = 6  # that one document row predicts at a time

_TASK_COST = 2**30  # multiply-adds between two chances to stop
_USUAL_SPAN, _SHORTEST_SPAN, _LONGEST_SPAN = 1024, 32, 2**20
_MOST_SPANS = 2**17  # so that their list stays small, and a corpus beyond memory is read in long pieces
_MOST_MIXED_SPANS = 2**21


@dataclass(frozen=True)
class Workload:
    """What the pace depends on. In inference that is nothing about the texts, so a batch cannot change a result."""

    layout: Layout
    weights: Weights
    targets: Targets
    shares: np.ndarray  # each word's share of the tokens that survive subsampling
    lr: float
    threads: int
    in_numpy: bool
    logistic: bool  # the engine's own loss
    every_row: bool  # the objective scores the whole output table
    offsets: np.ndarray | None  # of the corpus's lines; None in inference

    def task_tokens(self) -> int:
        """The tokens of a task that hides Python's share of the time, yet ends soon."""
        layout, own = self.layout, self.targets.own
        examples = layout.reach * layout.word_to_window + layout.window_to_word + layout.document_to_words
        path = len(own.rows) / (len(own.starts) - 1) if own else 1
        cells = self.targets.rows if self.every_row else examples * (path + self.targets.negatives) / 4
        cost = (3 * cells * layout.slots + 2 * layout.reach) * self.weights.inputs.stride
        return int(np.clip(_TASK_COST / cost, 1, 2**14 if self.in_numpy else 2**17))

    def pace(self) -> Pace:
        layout, targets, weights = self.layout, self.targets, self.weights
        wanted = layout.reach if layout.word_to_window else _DOCUMENT_WORDS if layout.document_to_words else 1
        row_words = int(np.clip(self._uses_within(_ROW_LIMIT) / max(self._output_uses(), 1), 1, wanted))
        # The words of a window that predict its centre share its path or its noise words, which makes a dense tile.
        by_target = self.logistic and not weights.frozen_outputs and self._plain_skip_gram
        shared = self.threads > 1 and not (self.in_numpy or weights.frozen_outputs or weights.outputs is weights.inputs)
        return Pace(
            longest_span=self._span_length(),
            mix_spans=self._mixes_spans,
            by_target=by_target,
            step_rows=1 if by_target else self._step_rows(row_words),
            row_words=min(row_words, 16) if by_target else row_words,
            # A document's vector is the mean of few gradients, so it needs more distinct noise than a word's.
            noise_sharing=2 if layout.documents else 3,
            noise_lifetime=1 if layout.documents else 8,
            noise_pool=0 if layout.documents else 64,
            private_rows=min(1023, targets.rows) if shared and targets.own else 0,
            merge_steps=32,
            # Threads that each correct the same error would overshoot if all their changes were added whole.
            merge_share=min(1.0, 2 / self.threads),
        )

    @property
    def _plain_skip_gram(self) -> bool:
        layout = self.layout
        others = layout.window_to_word or layout.documents or layout.preceding_only or self.weights.subwords
        return layout.word_to_window and not others

    @property
    def _mixes_spans(self) -> bool:
        """NumPy needs large steps. They are made of many short spans, so that no topic or document fills one."""
        return self.in_numpy and self.offsets is not None

    def _uses_within(self, limit: float) -> float:
        # A plugin's loss may be steeper than the logistic one. Lowering the rate must then help, not enlarge the step.
        return limit / max(self.lr, 1e-9 if self.logistic else _USUAL_LR)

    def _span_length(self) -> int:
        tokens = 0 if self.offsets is None else int(self.offsets[-1])
        if self._mixes_spans:
            length = int(np.clip(self._uses_within(2 * _ROW_LIMIT), 2, _SHORTEST_SPAN))
            return min(max(length, tokens // _MOST_MIXED_SPANS), _LONGEST_SPAN)
        return min(max(_SHORTEST_SPAN, min(_USUAL_SPAN, self.task_tokens()), tokens // _MOST_SPANS), _LONGEST_SPAN)

    def _step_rows(self, row_words: int) -> int:
        layout = self.layout
        window = layout.reach * (1 + layout.window) / (2 * layout.window) if layout.dynamic_window else layout.reach
        examples = min(window, row_words) if layout.word_to_window else row_words
        input_uses = self.shares.max() * (window if layout.window_to_word else 1)
        if self._mixes_spans and layout.documents:
            assert self.offsets is not None
            input_uses = max(input_uses, 3 * np.diff(self.offsets).max() / self.offsets[-1])
        elif layout.documents or (layout.word_to_window and row_words < layout.reach and not self.in_numpy):
            input_uses = _STEP_LIMIT / _ROW_LIMIT / 2  # one hidden row after another is made from the same input row
        if self._mixes_spans:  # each thread holds a large step while it waits for Python, and all are as stale
            examples *= max(self.threads / 2, 1)
        most = _ROWS_IN_NUMPY if self.in_numpy else _ROWS_IN_C
        if self.every_row:
            most = min(most, max(_DENSE_SCORES // self.targets.rows, 16))
        return int(np.clip(self._uses_within(_STEP_LIMIT) / (examples * max(self._output_uses(), input_uses)), 1, most))

    def _output_uses(self) -> float:
        """How often an example uses the most used output row, on average."""
        targets, shares = self.targets, self.shares
        if targets.own:
            uses = np.bincount(targets.own.rows, np.repeat(shares, np.diff(targets.own.starts)), targets.rows)
        else:
            uses = np.pad(shares, (0, max(targets.rows - len(shares), 0)))
        if targets.negatives:
            uses = uses + targets.negatives * targets.sampler.probability
        # A NumPy objective may use other rows than it declares; assume that it leans on frequent words.
        return float(max(uses.max(), 6 * shares.max() * self.in_numpy))
