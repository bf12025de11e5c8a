"""A predictive model's tables: how they start, and how they are stored with the model and read back."""

import numpy as np

from wordlab import memory
from wordlab.errors import InputError
from wordlab.kernels.plan import Layout, RowLists, Table, Targets, Weights
from wordlab.predictive.objective import PredictiveObjective
from wordlab.trained import Trained


def initial_weights(
    layout: Layout,
    targets: Targets,
    *,
    words: int,
    lines: int,
    dim: int,
    seed: int,
    tied: bool,
    subwords: RowLists | None,
) -> Weights:
    """Random input and document rows, and output rows at zero."""
    input_rows = int(subwords.rows.max()) + 1 if subwords else words + (layout.slots > 1)
    rows = input_rows + (0 if tied else targets.rows * layout.slots) + lines * layout.documents + words
    memory.require_rows(rows, dim)
    rng = np.random.default_rng([seed, 0])
    inputs = _random_table(input_rows, dim, rng)
    return Weights(
        inputs,
        inputs if tied else Table(targets.rows, dim, layout.slots),
        _random_table(lines, dim, rng) if layout.documents else None,
        subwords,
    )


def _random_table(rows: int, dim: int, rng: np.random.Generator) -> Table:
    """Uniform in [-1/dim, 1/dim), as gensim starts its input vectors."""
    table = Table(rows, dim)
    for start in range(0, rows, 4096):  # in blocks, so that no second table is needed
        block = table.values[start : start + 4096]
        block[:] = (rng.random(block.shape, np.float32) - 0.5) * np.float32(2 / dim)
    return table


def named_arrays(weights: Weights) -> dict[str, np.ndarray]:
    """Views of everything that training changes. A tied model has no "outputs"."""
    tables = {"inputs": weights.inputs, "documents": weights.documents}
    tables["outputs"] = None if weights.outputs is weights.inputs else weights.outputs
    return {name: table.values for name, table in tables.items() if table is not None}


def stored_parts(trained: Trained, layout: Layout) -> tuple[PredictiveObjective, Targets, np.ndarray, np.ndarray]:
    """A trained model's objective, targets, input rows and output rows, once they are known to fit together."""
    objective, inputs = trained.objective, trained.weights.get("inputs", np.empty(0))
    outputs, dim = trained.weights.get("outputs", inputs), trained.words.vector_size
    if isinstance(objective, PredictiveObjective) and trained.counts is not None and (trained.counts > 0).all():
        targets = objective.targets(trained.counts)
        shapes = (len(trained.words) + (layout.slots > 1), dim), Table.shape_of(targets.rows, dim, layout.slots)
        if (inputs.shape, outputs.shape) == shapes and inputs.dtype == outputs.dtype == np.float32:
            return objective, targets, inputs, outputs
    raise InputError("This model's weights do not match its settings. Use a whole folder that wordlab saved.")
