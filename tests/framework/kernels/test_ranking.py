import numpy as np
import pytest

from wordlab.errors import InputError
from wordlab.kernels.ranking import best_answers, best_candidates


def blocks(cosines, width):
    return (cosines[:, start : start + width].copy() for start in range(0, cosines.shape[1], width))


@pytest.mark.parametrize("width", [1, 7, 97, 300])
@pytest.mark.parametrize("k", [1, 10, 500])
def test_best_candidates_equal_a_stable_sort(instruction_set, width, k):
    cosines = np.random.default_rng(0).uniform(-1, 1, (9, 500)).round(2).astype(np.float32)  # with ties
    ids, scores = best_candidates(blocks(cosines, width), 9, k)
    np.testing.assert_array_equal(ids, np.argsort(-cosines, kind="stable")[:, :k])
    np.testing.assert_array_equal(scores, np.take_along_axis(cosines, ids, 1))


@pytest.mark.parametrize("width", [1, 7, 97, 300])
def test_best_answers_equal_the_float64_twin(instruction_set, width):
    random = np.random.default_rng(0)
    cosines = random.uniform(-1, 1, (12, 500)).astype(np.float32)
    questions, row_of = random.integers(0, 12, (200, 3), np.int32), random.integers(-1, 12, 500, np.int32)
    a, b, c = cosines.astype(np.float64)[questions.T]
    scores = np.stack([b + c - a, (1 + b) / 2 * (1 + c) / 2 / ((1 + a) / 2 + 1e-3)])
    scores[:, (row_of == questions[:, :, None]).any(axis=1)] = -np.inf
    answers = best_answers(blocks(cosines, width), 12, row_of, questions, 1e-3)
    np.testing.assert_array_equal(answers, scores.argmax(axis=2).T)


def test_bad_arguments_never_reach_memory():
    block, row_of, questions = np.zeros((3, 4), np.float32), np.zeros(4, np.int32), np.int32([[0, 1, 2]])
    assert best_answers([block], 3, row_of, questions, 1e-3).tolist() == [[-1, -1]]
    for call in (
        lambda: best_answers([block], 3, row_of, questions + 1, 1e-3),
        lambda: best_answers([block], 4, row_of, questions, 1e-3),
        lambda: best_answers([block, block], 3, row_of, questions, 1e-3),
        lambda: best_candidates([block], 3, 0),
        lambda: best_candidates([block], 4, 1),
        lambda: best_candidates([block.astype(float)], 3, 1),
    ):
        with pytest.raises(InputError):
            call()
