"""Chooses how much work the engine does at a time: as much as is faster without hurting the result."""

import numpy as np

from wordlab.kernels.plan import Layout, Pace, Targets, Weights

# A step scores all its examples before it updates any, so a row that several of them use gets stale gradients,
# which add up. Steps are kept so small that the most used row's share, times the rate, stays below this.
_STALE_LIMIT = 2.0
_ROWS_IN_C = 4  # enough independent work to fill the processor's pipelines
_ROWS_IN_NUMPY = 1024


def choose_pace(
    layout: Layout,
    weights: Weights,
    targets: Targets,
    shares: np.ndarray,
    *,
    lr: float,
    threads: int,
    longest_span: int,
    in_numpy: bool,
) -> Pace:
    """`shares` is each word's share of the tokens that survive subsampling."""
    window = layout.reach * (1 + layout.window) / (2 * layout.window) if layout.dynamic_window else layout.reach
    document_words = 6
    examples = max(window * layout.word_to_window, document_words * layout.document_to_words, 1)

    uses = _output_uses(targets, shares) * examples
    input_uses = examples * (1 if layout.documents else shares.max() * (window if layout.window_to_word else 1))
    safe_rows = _STALE_LIMIT / (max(lr, 1e-9) * max(uses.max(), input_uses))
    step_rows = int(np.clip(safe_rows, 1, _ROWS_IN_NUMPY if in_numpy else _ROWS_IN_C))

    shared = threads > 1 and not (in_numpy or weights.frozen_outputs or weights.outputs is weights.inputs)
    return Pace(
        longest_span=longest_span,
        step_rows=step_rows,
        noise_sharing=3,
        noise_lifetime=8,
        document_words=document_words,
        private_rows=min(255, targets.rows) if shared and targets.own else 0,
        merge_steps=8,
        # Threads that each correct the same error would overshoot if all their changes were added whole.
        merge_share=min(1.0, 2 / threads),
    )


def _output_uses(targets: Targets, shares: np.ndarray) -> np.ndarray:
    """How often an example uses each output row, on average."""
    if targets.own:
        uses = np.bincount(targets.own.rows, np.repeat(shares, np.diff(targets.own.starts)), targets.rows)
    else:
        uses = np.pad(shares, (0, targets.rows - len(shares)))
    return uses + targets.negatives * targets.sampler.probability if targets.negatives else uses
