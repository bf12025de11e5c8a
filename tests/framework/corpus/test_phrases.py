import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from wordlab.corpus import Corpus, collocations
from wordlab.errors import InputError
from wordlab.kernels import pairs

CITY = [["in", "new", "york", "times", f"w{i}"][i % 2 :] for i in range(40)] + [[f"x{i}" for i in range(200)]]
LOOSE = {"min_count": 1, "phrase_threshold": 1}


def random_lines(seed):
    """Text with collocations, repeats, and tokens that are spelled like phrases."""
    rng = random.Random(seed)
    units = [*"abcdefghijkl", "a b", "b c", "a b c", "c c c", "d e f g", "a_b", "b_c", "_", "_ _", "q_", "k_l k l"]
    units += [f"w{i}" for i in range(30)]
    return [" ".join(rng.choices(units, k=rng.choice([0, 1, 2, 30, 90]))).split() for _ in range(60)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("score", "threshold", "least"), [("mikolov", 1.5, 2), ("mikolov", 0.3, 5), ("npmi", 0.2, 3)])
def test_three_passes_agree_with_gensim(seed, score, threshold, least, tiny_blocks, monkeypatch, lines_of):
    phrases = pytest.importorskip("gensim.models.phrases")
    monkeypatch.setattr(collocations, "_SHARD_PAIRS", 500)
    lines = expected = random_lines(seed)
    for _ in range(3):
        learned = phrases.Phrases(expected, least, threshold, scoring=score.replace("mikolov", "default"))
        expected = [learned[line] for line in expected]
    options = {"phrase_score": score, "phrase_threshold": threshold, "phrase_min_count": least}
    corpus = Corpus.build(lines, min_count=1, phrases=3, threads=seed + 1, **options)
    assert lines_of(corpus) == expected != lines
    assert corpus.preprocessing.number(lines).token_lists() == expected
    assert corpus.fingerprint == Corpus.build(expected, min_count=1).fingerprint


def test_true_is_one_pass_and_two_passes_make_longer_phrases():
    assert Corpus.build(CITY, phrases=True, **LOOSE).options.phrases == 1
    assert {"new_york", "york_times"} <= set(Corpus.build(CITY, phrases=True, **LOOSE).words)
    assert "new_york_times" in Corpus.build(CITY, phrases=2, **LOOSE).words
    assert "new" in Corpus.build(CITY, phrases=False, **LOOSE).words


def test_no_phrase_spans_a_line_end_or_a_dropped_word():
    lines = [["a"], ["b"]] * 50 + [["c", f"rare{i}", "d"] for i in range(50)]
    assert Corpus.build(lines, phrases=1, phrase_threshold=0.01).words == ["a", "b", "c", "d"]


def test_passes_are_cached_for_each_setting_and_follow_edits(saved, monkeypatch):
    calls, find = [], collocations.find
    monkeypatch.setattr(collocations, "find", lambda *arguments: calls.append(1) or find(*arguments))
    text = "\n".join(map(" ".join, CITY))
    path = saved(text)
    first = Corpus.build(path, phrases=1, **LOOSE)
    again = Corpus.build(path, phrases=2, phrase_threshold=1, min_count=3)
    assert (len(calls), again.preprocessing.phrases[0]) == (2, first.preprocessing.phrases[0])
    assert "new_york" not in Corpus.build(path, phrases=1, phrase_threshold=1e6).words
    assert "old_york" in Corpus.build(saved(text.replace("new", "old")), phrases=1, **LOOSE).words


def test_new_text_gets_a_models_tokenizer_and_phrases(saved, lines_of):
    kept = Corpus.from_texts(map(" ".join, CITY), tokenizer="words", phrases=1, **LOOSE).preprocessing
    for source in saved("New York, again"), [["new", "york", "again"]]:
        corpus = Corpus.build(source, preprocessing=kept, min_count=1)
        assert (lines_of(corpus), corpus.preprocessing) == ([["new_york", "again"]], kept)
        assert (corpus.options.tokenizer, corpus.options.phrases) == ("words", 1)
    for option in {"tokenizer": "characters"}, {"phrases": 2}:
        with pytest.raises(InputError, match="differs from the model's"):
            Corpus.from_texts(["a b"], preprocessing=kept, **option)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"phrases": -1}, "too small"),
        ({"phrase_threshold": 0}, "above 0"),
        ({"phrase_score": "npmi", "phrase_threshold": 10}, "from -1 to 1"),
    ],
)
def test_bad_settings_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        Corpus.build(CITY, **options)


def test_collecting_agrees_with_a_counter():
    rng = np.random.default_rng(0)
    ids, ends = rng.integers(9, size=900, dtype=np.uint32), np.sort(rng.integers(900, size=99))
    keys = pairs.collect(ids, ends, np.arange(9, dtype=np.uint8) % 2, 1, ids.size)
    expected = Counter(pair for line in np.split(ids, ends) for pair in pairwise(line) if pair[0] % 2)
    assert Counter(zip(*pairs.halves(keys), strict=True)) == expected


def test_the_kernels_refuse_what_does_not_fit():
    ids, shards, join = np.arange(4, dtype=np.uint32), np.zeros(4, np.uint8), pairs.Joiner(np.zeros((1, 3), np.uint32))
    for call in (
        lambda: pairs.collect(ids, np.array([5]), shards, 0, 9),
        lambda: pairs.collect(ids, np.array([4]), shards[:2], 0, 9),
        lambda: pairs.collect(ids, np.array([4]), shards, 0, 1),
        lambda: pairs.tally(ids, 0, np.zeros(3, np.int64), np.zeros(3, np.int64)),
        lambda: join(ids, np.array([3, 2])),
        lambda: join(ids, np.array([-1])),
    ):
        with pytest.raises(InputError, match="do not fit"):
            call()
