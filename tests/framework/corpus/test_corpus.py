import json
import pickle
import random
import re
import threading
import tracemalloc
from collections import Counter

import numpy as np
import pytest

from wordlab.corpus import Corpus, CorpusOptions, blocks, files
from wordlab.corpus.tokenizers import tokenize
from wordlab.errors import InputError

LINES = [["c", "b", "a"], [], ["a", "b", "d", "a"], []]


def test_ids_are_ranks_and_cover_dropped_words():
    corpus = Corpus.build(LINES, min_count=2)
    assert (corpus.words, corpus.counts.tolist()) == (["a", "b"], [3, 2])
    assert (corpus.all_words, corpus.all_counts.tolist()) == (["a", "b", "c", "d"], [3, 2, 1, 1])
    assert (corpus.ids.tolist(), corpus.offsets.tolist()) == ([2, 1, 0, 0, 1, 3, 0], [0, 3, 3, 7, 7])
    assert (corpus.ids.dtype, corpus.offsets.dtype, corpus.counts.dtype) == (np.uint32, np.int64, np.int64)
    assert not corpus.ids.flags.writeable
    assert pickle.loads(pickle.dumps(corpus)).all_words == corpus.all_words
    described = json.loads(json.dumps(corpus.describe()))
    assert [described[key] for key in ("tokens", "lines", "vocabulary", "min_count")] == [7, 4, 2, 2]


def test_the_vocabulary_changes_the_cache_key_but_not_the_fingerprint():
    whole, cut = Corpus.build(LINES, min_count=1), Corpus.build(LINES, min_count=1, max_vocab=3)
    assert cut.words == ["a", "b", "c"]
    assert whole.fingerprint == cut.fingerprint and whole.cache_key != cut.cache_key


def test_the_fingerprint_tells_words_order_and_lines_apart():
    texts = [["a b a"], ["a c a"], ["a a b"], ["a b", "a"], ["a b a", ""]]
    assert len({Corpus.build(map(str.split, text), min_count=1).fingerprint for text in texts}) == len(texts)


@pytest.mark.parametrize("tokenizer", ["whitespace", "words", "characters"])
@pytest.mark.parametrize("threads", [1, 3])
def test_random_text_is_read_as_each_line_tokenizes(tokenizer, threads, tiny_blocks, saved, lines_of):
    parts = [*"abAé'_.\u0301\xad中😀 \t\x1c\x85\u3000\u2028\n\r", "\r\n", "longer_than_inline", " x "]
    text = "".join(random.Random(threads).choices(parts, k=6000)) + "."
    expected = [tokenize(line, tokenizer) for line in re.split("\r\n|\r|\n", text)]
    corpus = Corpus.build(saved(text), min_count=1, tokenizer=tokenizer, threads=threads)
    assert lines_of(corpus) == expected
    counted = Counter(token for line in expected for token in line).most_common()
    assert list(zip(corpus.words, corpus.counts, strict=True)) == counted
    assert Corpus.build(expected, min_count=1, threads=2).fingerprint == corpus.fingerprint


def test_generators_maps_tuples_and_arrays_equal_the_list():
    def one_list_reused():
        line = []
        for line[:] in LINES:
            yield line

    forms = [iter(LINES), map(tuple, LINES), map(iter, LINES), map(np.array, LINES), one_list_reused()]
    expected = Corpus.build(LINES, min_count=1).fingerprint
    assert [Corpus.build(form, min_count=1).fingerprint for form in forms] == [expected] * len(forms)


def test_given_tokens_may_hold_anything_and_empty_ones_are_none(lines_of):
    line = ["new york", "a\nb", "\r", " ", "\ufeff", "ÿþ", "我们今天一起去北京天安门", "x" * 5000]
    lines = [line, ["\0", "a\0b", "a", "a\0"], line]
    assert lines_of(Corpus.build([*lines, ["", "a", ""]], min_count=1)) == [*lines, ["a"]]


def test_memory_does_not_grow_with_one_endless_line(saved, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 1 << 15)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1 << 15)
    Corpus.build(saved("a b", "imports.txt"), min_count=1)
    path = saved("one two three " * 1_000_000)
    tracemalloc.start()
    corpus = Corpus.build(path, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corpus.offsets.tolist() == [0, 3_000_000]
    assert (corpus.ids.reshape(-1, 3) == [0, 1, 2]).all()
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize("error", [RuntimeError("mine"), FileNotFoundError(2, "mine"), KeyboardInterrupt()])
def test_an_iterators_error_reaches_the_caller_and_leaves_nothing(error, tiny_blocks, cache_folder):
    def lines():
        yield from LINES * 100
        raise error

    with pytest.raises(type(error)) as caught:
        Corpus.build(lines(), threads=2)
    assert caught.value is error
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("wordlab")]
    assert not list(cache_folder.rglob("ids"))


def test_token_lists_leave_nothing_in_the_cache(cache_folder, lines_of):
    corpora = [Corpus.build([["a", str(i)]], min_count=1) for i in range(3)]
    assert not any(path.stat().st_size for path in cache_folder.rglob("*") if path.is_file())
    assert len(list(cache_folder.rglob("*"))) <= 2
    assert lines_of(corpora[1]) == [["a", "1"]]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (["hello world", "old world"], {}, r"Item 1 .*'hello world'.*\[text.split\(\) for text in texts\]"),
        ([["a"], None], {}, "Item 2 .*None, where a text is due"),
        ([["a"], ["b", 7]], {}, r"Item 2 .*7, where a string.*str\(token\)"),
        ([["caf\udce9"]], {}, "Item 1 .*not a character"),
        (7, {}, "7 is not a corpus"),
        (None, {}, "No corpus is given"),
        ([], {}, "is empty"),
        ([[], []], {}, "is empty"),
        ([["a"] * 9], {}, "one distinct word, 'a'"),
        (LINES, {}, "No word reaches min_count=5; the most frequent occurs 3 times. Lower corpus.min_count"),
        (LINES, {"min_count": 3}, "Only one word reaches min_count=3; the next occurs 2 times"),
        (LINES, {"max_vocab": 1}, "corpus.max_vocab=1 is too small"),
        (LINES, {"mincount": 1}, "Did you mean 'min_count'"),
        (LINES, {"tokenizer": "word"}, "Did you mean 'words'"),
        (LINES, {"tokenizer": "words"}, "does not apply to token lists"),
        (LINES, {"encoding": "hex"}, "not a text encoding"),
        (LINES, {"path": "x"}, "Both a source and corpus.path"),
        (LINES, {"threads": 0}, "threads=0"),
    ],
)
def test_bad_input_is_explained(source, options, message):
    with pytest.raises(InputError, match=message):
        Corpus.build(source, **options)


def test_a_path_wins_over_the_dataset_and_its_tokenizer(saved):
    corpus = Corpus.from_options(CorpusOptions(path=saved("Hello, World"), dataset="demo", min_count=1))
    assert corpus.words == ["Hello,", "World"]
    assert (corpus.options.dataset, corpus.options.tokenizer) == (None, "whitespace")


def test_a_given_vocabulary_renumbers_the_same_text(lines_of):
    corpus = Corpus.build(LINES, min_count=2)
    other = corpus.with_vocabulary(["old", "d", "a"], [9, 8, 7])
    assert lines_of(other) == lines_of(corpus) == LINES
    assert (other.words, other.counts.tolist()) == (["old", "d", "a"], [9, 8, 7])
    assert (other.all_words[3:], other.all_counts.tolist()) == (["b", "c"], [0, 1, 3, 2, 1])
    assert other.fingerprint not in (corpus.fingerprint, corpus.with_vocabulary(other.words, [9, 8, 6]).fingerprint)
    with pytest.raises(InputError, match="2 words, 1 of them distinct"):
        corpus.with_vocabulary(["a", "a"], [1, 1])


def test_the_limits_are_exact(monkeypatch):
    assert Corpus.build([["a", "x" * blocks.LONGEST_TOKEN]], min_count=1).ids.size == 2
    with pytest.raises(InputError, match="token of more than 1,048,576 bytes"):
        Corpus.build([["a", "x" * (blocks.LONGEST_TOKEN + 1)]], min_count=1)
    monkeypatch.setattr("wordlab.corpus.encoded.MOST_WORDS", 4)
    assert len(Corpus.build(LINES, min_count=1).words) == 4
    with pytest.raises(InputError, match="more than 4 distinct tokens"):
        Corpus.build([*LINES, ["e"]])
