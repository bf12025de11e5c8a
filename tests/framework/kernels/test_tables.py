import heapq

import numpy as np
import pytest

from wordlab.errors import InputError
from wordlab.kernels.tables import Sampler, huffman_paths
from wordlab.plugins.objectives import HierarchicalSoftmax


def random_counts(seed):
    rng = np.random.default_rng(seed)
    return np.sort(rng.integers(1, 2 ** rng.integers(2, 45), size=rng.integers(2, 200)))[::-1]


@pytest.mark.parametrize("seed", range(20))
def test_huffman_code_is_optimal_and_its_probabilities_sum_to_one(seed):
    counts = random_counts(seed)
    heap, optimum = sorted(counts.tolist()), 0
    while len(heap) > 1:
        optimum += (merged := heapq.heappop(heap) + heapq.heappop(heap))
        heapq.heappush(heap, merged)
    starts, nodes, _ = huffman_paths(counts)
    assert np.diff(starts) @ counts == optimum
    assert not nodes[starts[:-1]].any()

    objective, scores = HierarchicalSoftmax(), np.random.default_rng(seed).normal(size=len(counts) - 1) * 3
    assert np.exp(objective.word_scores(scores, objective.targets(counts))).sum() == pytest.approx(1)


def test_huffman_paths_have_no_length_limit():
    starts, _, _ = huffman_paths(2 ** np.arange(61, -1, -1))
    assert np.diff(starts).max() == 61


@pytest.mark.parametrize("seed", range(5))
def test_draws_follow_their_weights(seed):
    weights = random_counts(seed) * (np.arange(len(random_counts(seed))) != 1)
    expected = 200_000 * weights / weights.sum()
    drawn = np.bincount(Sampler(weights).draw((200_000,), seed), minlength=len(weights))
    assert (abs(drawn - expected) <= 5 * np.sqrt(expected)).all()


@pytest.mark.parametrize("weights", [[], [0, 0], [1, -1], [1, np.nan], [[1, 2]]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="Sampling weights"):
        Sampler(np.array(weights))
