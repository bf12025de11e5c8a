"""Picks the best candidates from cosines that arrive in blocks of columns, so no large matrix is held."""

from collections.abc import Iterable

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.native import check_ids, pointer, simd


def best_candidates(blocks: Iterable[np.ndarray], rows: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `k` best columns and their cosines, best first: two arrays (rows, k)."""
    if k < 1:
        raise InputError(f"k={k} is too small. Give 1 or more.")
    scores, ids = np.full((rows, k), -np.inf, np.float32), np.full((rows, k), -1, np.int64)
    kernel, first = simd().lib.wl_keep_best, 0
    for block in blocks:
        kernel(pointer(block, np.float32, (rows, None)), *block.shape, first, k, *_results(scores, ids))
        first += block.shape[1]
    order = np.lexsort((ids, -scores))
    return np.take_along_axis(ids, order, 1), np.take_along_axis(scores, order, 1)


def best_answers(
    blocks: Iterable[np.ndarray], rows: int, row_of: np.ndarray, questions: np.ndarray, epsilon: float
) -> np.ndarray:
    """(questions, 2): the best column by 3CosAdd and by 3CosMul, or -1 if every column is passed over.

    `questions` (n, 3) holds the rows of a, b and c. `row_of` gives for each column the row of the word that
    it spells, or -1; a column that spells a, b or c is no answer.
    """
    questions = np.array(questions, order="C")  # a copy, since `blocks` runs the caller's code after the check
    asked = pointer(questions, np.int32, (None, 3))
    check_ids(questions, rows, "The questions' rows")
    scores, ids = (
        np.full((len(questions), 2), -np.inf, np.float32),
        np.full((len(questions), 2), -1, np.int64),
    )
    kernel, first = simd().lib.wl_best_answers, 0
    for block in blocks:
        cosines, width = pointer(block, np.float32, (rows, None)), block.shape[1]
        spelled = pointer(row_of[first : first + width], np.int32, (width,))
        kernel(cosines, width, first, spelled, asked, len(ids), epsilon, *_results(scores, ids))
        first += width
    return ids


def _results(scores: np.ndarray, ids: np.ndarray) -> tuple[object, object]:
    return pointer(scores, np.float32, ids.shape, writable=True), pointer(ids, np.int64, ids.shape, writable=True)
