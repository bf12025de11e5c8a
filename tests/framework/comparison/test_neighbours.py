import numpy as np
import pytest
from scipy.stats import ortho_group

from wordlab import Vectors
from wordlab.comparison import changed_neighbours
from wordlab.errors import InputError

WORDS = [f"w{number}" for number in range(300)]
MATRIX = np.random.default_rng(0).normal(size=(300, 12))


def test_a_rotation_a_wider_space_and_another_order_change_nothing():
    turned = np.pad(MATRIX, ((0, 0), (0, 4))) @ ortho_group.rvs(16, random_state=0)
    changes = changed_neighbours(Vectors(WORDS, MATRIX), Vectors(WORDS[::-1], 3 * turned[::-1]), 300)
    assert len(changes) == 300 and all(each.overlap == 1 and each.distance < 1e-6 for each in changes)


def test_a_word_that_moved_comes_first():
    moved = MATRIX.copy()
    moved[7], moved[9] = -MATRIX[7], 0
    before, after = Vectors(WORDS, MATRIX), Vectors(WORDS, moved @ ortho_group.rvs(12, random_state=0))
    first, second = changed_neighbours(before, after, 2)
    assert (first.word, first.overlap, round(first.distance, 2)) == ("w7", 0, 2) and second.overlap > 0.8
    assert (first.lost[0], first.gained[0]) == (before.most_similar("w7")[0][0], after.most_similar("w7")[0][0])


def test_bad_input_is_explained():
    with pytest.raises(InputError, match="share 0 words"):
        changed_neighbours(Vectors(WORDS, MATRIX), Vectors(map(str.upper, WORDS), MATRIX))
    with pytest.raises(InputError, match="topn=0"):
        changed_neighbours(Vectors(WORDS, MATRIX), Vectors(WORDS, MATRIX), 0)
