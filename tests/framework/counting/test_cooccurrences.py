import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from wordlab import Corpus, cache
from wordlab.counting import Cooccurrences, CountOptions, counter
from wordlab.errors import InputError, UnknownWordError
from wordlab.kernels.cooccurrence import Index

TEXTBOOK = [line.split() for line in ("I enjoy flying .", "I like NLP .", "I like deep learning .")]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "cache"))


def zipf_lines(seed, lines=150, words=400):
    rng = np.random.default_rng(seed)
    return [[f"w{n % words}" for n in rng.zipf(1.2, rng.integers(25))] for _ in range(lines)]


def brute_force(lines, words, window, side="both", distance_weights="flat", stopped=()):
    ids, counts = {word: n for n, word in enumerate(words) if word not in stopped}, {}
    for line in lines:
        kept = [ids[word] for word in line if word in ids]
        for at, word in enumerate(kept):
            for other, context in enumerate(kept):
                d = abs(other - at)
                if 0 < d <= window and side != ("left" if other > at else "right"):
                    weight = {"flat": 1, "ramp": window + 1 - d, "harmonic": 1 / d}[distance_weights]
                    counts[word, context] = counts.get((word, context), 0) + weight
    return counts


def assert_same(counts, expected):
    found = counts.matrix.tocoo()
    assert list(zip(found.row, found.col, strict=True)) == sorted(expected)
    np.testing.assert_allclose(found.data, [expected[cell] for cell in sorted(expected)], rtol=1e-7)


def test_textbook():
    counts = Cooccurrences.count(Corpus.build(TEXTBOOK, min_count=1), window=1)
    assert (counts["I", "like"], counts["I", "enjoy"], counts[".", "I"]) == (2, 1, 0)
    assert (counts.matrix != counts.matrix.T).nnz == 0
    with pytest.raises(UnknownWordError, match="'like'"):
        counts["I", "likes"]


@pytest.mark.parametrize("side", ["both", "left", "right"])
@pytest.mark.parametrize("weights", ["flat", "ramp", "harmonic"])
@pytest.mark.parametrize("window, memory_mb", [(1, 400), (4, 0.001), (40, 400)])
def test_equals_brute_force(side, weights, window, memory_mb):
    lines = zipf_lines(window)
    corpus = Corpus.build(lines, min_count=2, threads=1)
    counts = Cooccurrences.count(corpus, window=window, side=side, distance_weights=weights, memory_mb=memory_mb)
    assert_same(counts, brute_force(lines, corpus.words, window, side, weights))


def test_columns_stay_in_order_in_a_large_vocabulary():
    lines = np.random.default_rng(0).integers(12_000, size=(2_500, 8)).astype(str).tolist()
    corpus = Corpus.build(lines, min_count=1)
    assert_same(Cooccurrences.count(corpus, window=2), brute_force(lines, corpus.words, 2))


def test_spilling_and_threads_change_no_byte(tmp_path, monkeypatch):
    corpus, results = Corpus.build(zipf_lines(0, 3_000), min_count=1), []
    for threads, memory_mb in (1, 400), (5, 2), (3, 0.01):
        monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / str(threads)))
        options, notes = CountOptions(window=15, distance_weights="harmonic", memory_mb=memory_mb), []
        counts = Cooccurrences.from_options(corpus, options, threads, notes.append)
        assert any("spills" in note for note in notes) == (memory_mb < 1)
        assert not list((cache.root() / "scratch").glob("tmp*"))
        results.append(counts.starts.tobytes() + counts.columns.tobytes() + counts.values.tobytes())
    assert len(set(results)) == 1


@contextmanager
def limited(what, value):
    earlier, handler = resource.getrlimit(what), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(what, (value, earlier[1]))
    try:
        yield
    finally:
        resource.setrlimit(what, earlier)
        signal.signal(signal.SIGXFSZ, handler)


def test_two_spilling_runs_share_a_cache_and_hold_few_files(monkeypatch):
    lines, files = zipf_lines(1, 1_500), []
    corpus, count = Corpus.build(lines, min_count=1), Index.count

    def watched(*arguments):
        with open(__file__) as file:  # the lowest free descriptor
            files.append(file.fileno())
        return count(*arguments)

    monkeypatch.setattr(Index, "count", watched)
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda window: Cooccurrences.count(corpus, window=window, memory_mb=0.001), (9, 10)))
    assert len(files) > 200 and max(files[100:]) <= max(files[:100]) + 64
    for window, counts in zip((9, 10), results, strict=True):
        assert_same(counts, brute_force(lines, corpus.words, window))


@pytest.mark.parametrize("memory_mb", [400, 0.001])
def test_a_full_disk_is_explained_and_leaves_nothing(memory_mb):
    lines = zipf_lines(2)
    corpus = Corpus.build(lines, min_count=1)
    with limited(resource.RLIMIT_FSIZE, 2_000), pytest.raises(cache.CacheError, match="Free some space"):
        Cooccurrences.count(corpus, memory_mb=memory_mb)
    assert not list(cache.root().rglob("columns"))
    assert_same(Cooccurrences.count(corpus), brute_force(lines, corpus.words, 5))


def test_counts_once_for_each_setting(monkeypatch):
    corpus, calls, write = Corpus.build(TEXTBOOK, min_count=1), [], counter.write_counts
    monkeypatch.setattr(counter, "write_counts", lambda *arguments: calls.append(write(*arguments)))
    for options in {}, {"memory_mb": 1, "threads": 3}, {"window": 2}, {"side": "left"}, {}:
        Cooccurrences.count(corpus, **options)
    assert len(calls) == 3


def test_sums_pass_two_to_the_32():
    index = Index(np.zeros(10_001, np.uint32), np.array([0, 10_001]), np.array([10_001]))
    assert index.count(0, 1, np.array([1e6 + 1]), True, True)[2] == np.float32(20_000 * (1e6 + 1))


def test_the_index_survives_wrong_counts():
    ids, offsets = np.array([0, 1, 0, 9, 0, 1], np.uint32), np.array([0, 6])
    assert Index(ids, offsets, np.array([1, 50])).count(0, 2, np.ones(1), True, True)[2].tolist() == [1, 1, 2]
    with pytest.raises(InputError, match="Offsets"):
        Index(ids, np.array([0, 7]), np.array([3, 2]))


@pytest.mark.parametrize("text", ["w1\nw2\n", "\ufeffw1 \r\n\r\nw2\r\nother", "# not w3\nw1, w2", '"w1";"w2"'])
def test_stop_words_are_taken_out_before_windows_are_laid(tmp_path, text):
    (tmp_path / "stop.txt").write_bytes(text.encode())
    corpus = Corpus.build(lines := zipf_lines(3), min_count=1)
    counts = Cooccurrences.count(corpus, window=2, stop_words=tmp_path / "stop.txt")
    assert_same(counts, brute_force(lines, corpus.words, 2, stopped={"w1", "w2"}))


def test_the_english_stop_list():
    counts = Cooccurrences.count([["cat", "and", "the", "dog"]] * 5, window=1, stop_words="english")
    assert (counts["cat", "dog"], counts.matrix.nnz) == (5, 2)


@pytest.mark.parametrize("content, message", [(None, "Cannot read"), (b"\xff\xfeI\0", "UTF-8"), (b"zebra", "None of")])
def test_a_bad_stop_list(tmp_path, content, message):
    if content:
        (tmp_path / "stop.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Cooccurrences.count(TEXTBOOK * 5, stop_words=tmp_path / "stop.txt")


def test_no_pairs():
    for _ in range(2):
        with pytest.raises(InputError, match="no pairs"):
            Cooccurrences.count([["a"], ["b"]] * 5)
