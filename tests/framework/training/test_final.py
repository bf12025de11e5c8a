"""Final vectors that are too large to hold beside the weights."""

import pytest
import toy

import wordlab
from wordlab import cache
from wordlab.training import final


def full_disk(*_):
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize("model", ["skipgram", "glove"])
def test_mapped_vectors_are_the_same_and_survive_a_full_disk(model, monkeypatch):
    def vectors():
        return wordlab.train(toy.sentences(), model, epochs=1, threads=1).words.vectors

    expected = vectors()
    monkeypatch.setattr(final, "_MOST_IN_MEMORY", 0)
    assert not final.new_matrix(2, 2).flags.owndata and (vectors() == expected).all()
    monkeypatch.setattr(cache, "on_disk", full_disk)
    assert (vectors() == expected).all()
