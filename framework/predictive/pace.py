"""Chooses how much work the engine does at a time: as much as is faster without hurting the result."""

import numpy as np

from wordlab.kernels.plan import Layout, Pace, Targets, Weights

# A step scores all its examples before it updates any, so a row that several of them use gets stale gradients,
# which add up. These limit a row's uses times the rate: with one hidden row, where they add up fully, and in a step.
_ROW_LIMIT, _STEP_LIMIT = 0.25, 1.0
_ROWS_IN_C = 4  # enough independent work to fill the processor's pipelines
_ROWS_IN_NUMPY = 1024
_DENSE_SCORES = 2**22  # in a step that scores every output row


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
    every_row: bool,
) -> Pace:
    """`shares` is each word's share of the tokens that survive subsampling."""
    window = layout.reach * (1 + layout.window) / (2 * layout.window) if layout.dynamic_window else layout.reach
    output_uses, lr = _output_uses(targets, shares).max(), max(lr, 1e-9)
    if in_numpy:  # the objective may use other rows than it declares; assume that it leans on frequent words
        output_uses = max(output_uses, 6 * shares.max())
    wanted = layout.reach if layout.word_to_window else 6 if layout.document_to_words else 1
    row_words = int(np.clip(_ROW_LIMIT / (lr * max(output_uses, 1)), 1, wanted))

    examples = min(window, row_words) if layout.word_to_window else row_words
    whole_windows = row_words == layout.reach or not layout.word_to_window
    input_uses = shares.max() * (window if layout.window_to_word else 1)
    if layout.documents or not (whole_windows or in_numpy):  # the next hidden row is made from the same input row
        input_uses = _STEP_LIMIT / _ROW_LIMIT
    most_rows = min(_ROWS_IN_NUMPY, max(_DENSE_SCORES // targets.rows, 16)) if every_row else _ROWS_IN_NUMPY
    safe_rows = _STEP_LIMIT / (lr * examples * max(output_uses, input_uses))

    shared = threads > 1 and not (in_numpy or weights.frozen_outputs or weights.outputs is weights.inputs)
    return Pace(
        longest_span=longest_span,
        step_rows=int(np.clip(safe_rows, 1, most_rows if in_numpy else _ROWS_IN_C)),
        row_words=row_words,
        noise_sharing=3,
        noise_lifetime=8,
        noise_pool=64,
        position_rate=0.1,
        private_rows=min(255, targets.rows) if shared and targets.own else 0,
        merge_steps=8,
        # Threads that each correct the same error would overshoot if all their changes were added whole.
        merge_share=min(1.0, 2 / threads),
    )


def token_cost(layout: Layout, weights: Weights, targets: Targets, every_row: bool) -> float:
    """Roughly, the multiply-adds that a token takes."""
    examples = layout.reach * layout.word_to_window + layout.window_to_word + layout.document_to_words
    own = len(targets.own.rows) / (len(targets.own.starts) - 1) if targets.own else 1
    cells = targets.rows if every_row else examples * (own + targets.negatives) / 4
    return (3 * cells * layout.slots + 2 * layout.reach) * weights.inputs.stride


def _output_uses(targets: Targets, shares: np.ndarray) -> np.ndarray:
    """How often an example uses each output row, on average."""
    if targets.own:
        uses = np.bincount(targets.own.rows, np.repeat(shares, np.diff(targets.own.starts)), targets.rows)
    else:
        uses = np.pad(shares, (0, targets.rows - len(shares)))
    return uses + targets.negatives * targets.sampler.probability if targets.negatives else uses
