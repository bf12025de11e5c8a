import random
from collections import Counter

import numpy as np
import pytest

from wordlab.corpus import tokenizers
from wordlab.errors import InputError
from wordlab.kernels.text import Lexicon, last_cut, renumber, split, stream_of, tokens_of


def test_the_lexicon_agrees_with_a_dict_at_every_token_length():
    rng = random.Random(1)
    tokens = ["".join(rng.choices("a\0", k=rng.randint(1, 30))) for _ in range(40_000)]
    lexicon, expected = Lexicon(), Counter(tokens)
    ids = np.concatenate([lexicon.add(stream_of(half))[0] for half in (tokens[:9], tokens[9:])])
    stream, counts = lexicon.drain()
    words = tokens_of(stream)
    assert list(zip(words, counts, strict=True)) == list(expected.items())
    assert [words[i] for i in ids] == tokens
    assert lexicon.drain()[0] == b""


def test_a_stream_may_end_anywhere():
    for size in [*range(140), *range(1020, 1030), 2048]:
        ids, line_ends = Lexicon().add((b"a\xfe" * size)[:size])
        assert (ids.tolist(), line_ends.tolist()) == ([0] * ((size + 1) // 2), list(range(1, size // 2 + 1)))


def test_counts_pass_32_bits():
    lexicon = Lexicon()
    lexicon.add(stream_of("aba"), np.array([2**32 - 2, 2**40, 1]))
    lexicon.add(stream_of("aa"))
    assert lexicon.drain()[1].tolist() == [2**32 + 1, 2**40]


@pytest.mark.parametrize("name", ["whitespace", "words", "characters"])
def test_bytes_that_are_not_utf8_stay_in_bounds(name):
    rng, roles = random.Random(2), tokenizers.get(name).roles
    for size in range(200):
        noise = rng.randbytes(size)
        assert -1 <= last_cut(noise, roles) < size
        assert Lexicon().add(split(noise, roles))[0].size <= size


def test_wrong_arrays_are_refused():
    with pytest.raises(InputError, match=r"0\.\.1, found 2"):
        renumber(np.array([2], np.uint32), np.zeros(2, np.uint32))
    with pytest.raises(InputError, match="shape"):
        split(b"a", np.zeros(128, np.uint8))
    with pytest.raises(InputError, match="each of 3 tokens, found 1"):
        Lexicon().add(stream_of("abc"), np.ones(1, np.int64))
