import gzip
import json
import struct

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import FastTextKeyedVectors, ft_ngram_hashes, load_facebook_vectors, save_facebook_model
from numpy.testing import assert_allclose, assert_array_equal
from toy import sentences

import wordlab
from wordlab import Trained, Vectors
from wordlab.errors import InputError, UnknownWordError
from wordlab.kernels.ngrams import ngram_buckets
from wordlab.vectors.subwords import Ngrams, SubwordVectors

UNSEEN = ["t1w99", "中国人民", "naïveté"]


@pytest.fixture
def words():
    """Vectors whose direction comes from their n-grams alone."""
    keys, ngrams = ["walking", "talking", "walked", "北京大学"], Ngrams()
    starts, buckets = ngrams.buckets_of(keys)
    ids, rows = np.unique(buckets, return_inverse=True)
    table = np.random.default_rng(0).normal(size=(len(ids), 64)).astype(np.float32)
    return SubwordVectors(keys, np.add.reduceat(table[rows], starts[:-1]), ngrams, ids, table)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    path = tmp_path_factory.mktemp("fasttext") / "model.bin"
    text = [*sentences(40), ["中国", "naïve"]]
    save_facebook_model(FastText(text, vector_size=6, min_count=1, bucket=500, epochs=1, workers=1), str(path))
    return path


@pytest.mark.parametrize("ngrams", [Ngrams(), Ngrams(1, 1, 7), Ngrams(1, 3, 2**31 - 1), Ngrams(5, 5, 1)])
def test_buckets_are_fasttexts(ngrams):
    rng = np.random.default_rng(0)
    keys = ["".join(rng.choice(list("ab<> éя中😀"), size)) for size in rng.integers(0, 12, 200)]
    starts, buckets = ngrams.buckets_of(keys)
    assert (starts.dtype, buckets.dtype) == (np.int64, np.uint32)
    expected = [ft_ngram_hashes(key, ngrams.shortest, ngrams.longest, ngrams.buckets) for key in keys]
    assert [part.tolist() for part in np.split(buckets, starts[1:-1])] == expected


def test_ngrams_count_characters():
    assert Ngrams(3, 3).buckets_of(["中国", "", "ab"])[0].tolist() == [0, 2, 2, 4]
    assert Ngrams().buckets_of([])[0].tolist() == [0]


@pytest.mark.parametrize("sizes", [(0, 3, 5), (4, 3, 5), (3, 6, 0), (3, 6, 2**31), (3, 101, 5), (3.0, 6, 5)])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(InputError, match="not valid"):
        Ngrams(*sizes)


def test_the_kernel_never_divides_by_zero():
    with pytest.raises(InputError, match="0 buckets"):
        ngram_buckets([b"word"], 3, 6, 0)


def test_an_unseen_word_is_the_mean_of_its_stored_ngrams(words):
    stored = dict(zip(words.bucket_ids.tolist(), words.bucket_vectors, strict=True))
    rows = [stored[bucket] for bucket in ft_ngram_hashes("talked", 3, 6, 2_000_000) if bucket in stored]
    assert_allclose(words["talked"], np.mean(rows, axis=0), rtol=1e-5)
    assert "talked" in words and "talked" not in words.key_to_index
    assert "xyz" not in words and 3 not in words
    with pytest.raises(UnknownWordError, match="'xyz'"):
        words["xyz"]


def test_every_query_takes_unseen_words(words):
    assert words.most_similar("北京大")[0][0] == words.most_similar_cosmul("北京大")[0][0] == "北京大学"
    assert words.most_similar_batch(["北京大"], 1)[0][0][0] == "北京大学"
    assert words.similarity("walks", "walked") > words.similarity("walks", "北京大")
    assert words.n_similarity(["walks"], ["walked"]) == pytest.approx(words.similarity("walks", "walked"))
    assert words.doesnt_match(["walks", "walker", "北京大"]) == "北京大"


@pytest.mark.parametrize("ids", [[2, 1], [1, 1], [-1, 1], [1, 9], [0.5, 1], [1]])
def test_bad_bucket_ids_are_refused(ids):
    with pytest.raises(InputError, match="bucket ids"):
        SubwordVectors(["a"], [[1.0]], Ngrams(buckets=9), ids, [[1.0], [2.0]])


def test_saved_ngrams_are_mapped_and_go_with_their_model(words, tmp_path):
    Trained(words).save(tmp_path)
    loaded = wordlab.load(tmp_path).words
    assert loaded.ngrams == words.ngrams and not loaded.bucket_vectors.flags.writeable
    assert_array_equal(loaded["talked"], words["talked"])
    Trained(words).save(tmp_path)
    assert len(list(tmp_path.glob("*/bucket-*"))) == 2
    manifest = tmp_path / "wordlab.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"ngrams": {"buckets": 0}}))
    with pytest.raises(InputError, match="0 buckets"):
        wordlab.load(tmp_path)


@pytest.mark.parametrize("form", ["plain", "gzip", "unsigned"])
def test_a_fasttext_model_reads_as_in_gensim(published, tmp_path, form):
    content, keyed = published.read_bytes(), load_facebook_vectors(str(published))
    if form == "unsigned":
        matrix = content.index(struct.pack("<2q", len(keyed) + 500, 6))
        content = content[8:84] + content[92 : matrix - 1] + content[matrix:]
    (tmp_path / "model").write_bytes(gzip.compress(content) if form == "gzip" else content)
    ours = wordlab.load(tmp_path / "model").words
    assert ours.index_to_key == keyed.index_to_key
    assert_allclose(ours[[*ours, *UNSEEN]], keyed[[*ours, *UNSEEN]], atol=1e-6)


def test_limit_keeps_every_ngram(published):
    whole, some = Vectors.read(published), Vectors.read(published, limit=3)
    assert_array_equal(some.vectors, whole.vectors[:3])
    assert_array_equal(some[UNSEEN], whole[UNSEEN])


@pytest.mark.parametrize(("size", "part"), [(30, "header"), (200, "dictionary"), (9000, "matrix")])
def test_a_fasttext_model_cut_short(published, tmp_path, size, part):
    (tmp_path / "cut.bin").write_bytes(published.read_bytes()[:size])
    with pytest.raises(InputError, match=f"ends within its {part}"):
        Vectors.read(tmp_path / "cut.bin")


@pytest.mark.parametrize("value", [-1, 2**31 - 1])
@pytest.mark.parametrize("offset", [8, 40, 64, 68], ids=["dim", "buckets", "entries", "words"])
def test_a_fasttext_header_with_a_wild_size(published, tmp_path, offset, value):
    content = bytearray(published.read_bytes())
    struct.pack_into("<i", content, offset, value)
    (tmp_path / "wild.bin").write_bytes(content)
    with pytest.raises(InputError, match=r"wild\.bin"):
        Vectors.read(tmp_path / "wild.bin")


def test_ngrams_go_to_gensim_and_back(published, tmp_path):
    ours = Vectors.read(published)
    ours.to_gensim().save(str(tmp_path / "keyed"))
    keyed, asked = FastTextKeyedVectors.load(str(tmp_path / "keyed")), [*ours, *UNSEEN]
    assert_allclose(keyed[asked], ours[asked], atol=1e-6)
    assert_allclose(Vectors.from_gensim(keyed)[asked], ours[asked], atol=1e-6)
