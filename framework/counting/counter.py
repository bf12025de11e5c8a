"""Counts co-occurrences into files, within a memory budget.

starts   int64    where each word's row begins, and where the last one ends
columns  int32    the contexts of each row, rising
values   float32  their counts, summed in float64

Finished rows go straight to the files. The index of the text is the only large thing held, and it spills into
mapped files if the budget has no room for it. Neither the budget nor the threads change a byte of the result.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from wordlab import cache
from wordlab.corpus import Corpus
from wordlab.counting.options import CountOptions
from wordlab.errors import InputError
from wordlab.kernels.cooccurrence import Index
from wordlab.kernels.sparse import row_spans
from wordlab.parallel import threaded_map

FORMAT = 1  # raise it when the files change
_TASK_PAIRS = 1 << 19
_AHEAD = 3  # tasks for each thread that may be running or waiting to be written


def write_counts(
    folder: Path, corpus: Corpus, options: CountOptions, stopped: np.ndarray, threads: int, note: Callable[[str], None]
) -> None:
    occurrences = corpus.counts.copy()
    occurrences[stopped] = 0
    budget, words = int(options.memory_mb * 2**20), len(occurrences)
    task_pairs = int(np.clip(budget // 512, 1 << 10, _TASK_PAIRS))
    per_thread = 13 * words + (_AHEAD + 1) * 8 * (task_pairs + words)  # one dense row, and the results in flight
    threads = int(np.clip(budget // 2 // per_thread, 1, threads))
    spill = Index.size(occurrences, len(corpus.offsets) - 1) > budget - threads * per_thread - 48 * words
    if spill:
        note(f"counting needs more than model.memory_mb={options.memory_mb:g}, so it spills to disk")
    index = Index(corpus.ids, corpus.offsets, occurrences, partial(cache.on_disk, folder) if spill else np.empty)
    weights, left, right = options.weights_by_distance(), options.side != "right", options.side != "left"
    tasks = row_spans(index.starts * options.window * (left + right), task_pairs)
    starts = np.zeros(words + 1, np.int64)
    with (
        open(folder / "columns", "wb") as columns_file,
        open(folder / "values", "wb") as values_file,
        threaded_map(lambda span: index.count(*span, weights, left, right), tasks, threads, ahead=_AHEAD) as counted,
    ):
        for (first, stop), (sizes, columns, values) in zip(tasks, counted, strict=True):
            starts[first + 1 : stop + 1] = starts[first] + np.cumsum(sizes)
            columns_file.write(columns.data)
            values_file.write(values.data)
    if not starts[-1]:
        raise InputError(
            "The corpus has no pairs to count: no line holds two words that are kept. "
            "Put a sentence or a paragraph on each line, lower corpus.min_count, or shorten the stop list."
        )
    (folder / "starts").write_bytes(starts.data)
