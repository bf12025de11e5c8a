import errno

import numpy as np
import pytest
from gensim.models import KeyedVectors

from wordlab import Vectors
from wordlab.errors import InputError
from wordlab.vectors import writing


@pytest.fixture
def vectors(monkeypatch):
    monkeypatch.setattr(writing, "BLOCK", 10)
    keys = ["3", "the", "甲\u3000乙", "\xa0", "<b>", "0.5", "a\x00b"]
    padded = np.random.default_rng(0).normal(size=(7, 8)) * 10.0 ** np.arange(-6, 10, 2)
    return Vectors(keys, padded.astype(np.float32)[:, :5])


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("name", "format"),
    [("v.bin", None), ("v.txt", None), ("v.VEC", None), ("v.bin.gz", None), ("v.txt.bz2", None),
     ("new/v.txt", "glove"), ("v", "binary")],
)  # fmt: skip
def test_exports_come_back_exactly_in_wordlab_and_gensim(vectors, tmp_path, name, format):
    vectors.write(tmp_path / name, format)
    theirs = KeyedVectors.load_word2vec_format(
        tmp_path / name, binary="bin" in f"{name}{format}", no_header=format == "glove"
    )
    for back in (Vectors.read(tmp_path / name), theirs):
        assert back.index_to_key == vectors.index_to_key
        np.testing.assert_array_equal(back.vectors, vectors.vectors)


@pytest.mark.parametrize("binary", [False, True])
def test_gensims_files_are_read(vectors, tmp_path, binary):
    vectors.to_gensim().save_word2vec_format(str(tmp_path / "v"), binary=binary)
    back = Vectors.read(tmp_path / "v")
    np.testing.assert_array_equal(back[vectors.index_to_key], vectors.vectors)


@pytest.mark.parametrize("format", ["binary", "text", "glove"])
@pytest.mark.parametrize("dim", [1, 2, 70_000])
def test_any_width_comes_back(tmp_path, format, dim):
    Vectors(["1", "2"], np.full((2, dim), 2)).write(tmp_path / "v", format)
    assert Vectors.read(tmp_path / "v")["1"].tolist() == [2] * dim


def test_the_projector_gets_a_file_of_numbers_and_a_file_of_labels(tmp_path):
    Vectors(["new york", "b"], [[0.5, -1], [2, 1e-7]]).write(tmp_path / "map.tsv")
    assert (tmp_path / "map.tsv").read_text() == "0.5\t-1.0\n2.0\t1e-07\n"
    assert (tmp_path / "map.metadata.tsv").read_text() == "new york\nb\n"


@pytest.mark.parametrize(
    ("key", "format"),
    [("new york", "text"), ("new york", "binary"), ("a\tb", "glove"), ("\n", "binary"), ("a\r", "projector"),
     ("", "text"), (" ", "projector"), ("\ud800", "text"), ("\ufeffa", "glove"), ("BZh", "glove"),
     ("PK\x03\x04", "glove")],
)  # fmt: skip
def test_a_key_that_would_not_come_back_is_refused(tmp_path, key, format):
    with pytest.raises(InputError, match="key"):
        Vectors([key, "b"], np.ones((2, 2))).write(tmp_path / "v", format)
    assert not list(tmp_path.iterdir())


def test_spaces_are_replaced_on_request_unless_keys_then_clash(tmp_path):
    vectors = Vectors(["new york", "new_york"], np.ones((2, 2)))
    with pytest.raises(InputError, match="two keys become 'new_york'"):
        vectors.write(tmp_path / "v.txt", spaces="_")
    vectors.write(tmp_path / "v.txt", spaces="+")
    assert Vectors.read(tmp_path / "v.txt").index_to_key == ["new+york", "new_york"]


def test_a_failed_export_leaves_the_earlier_file(vectors, tmp_path, monkeypatch):
    def full_disk(*_):
        yield b"half a row"
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "v.bin").write_text("earlier")
    with pytest.raises(InputError, match="'a' holds NaN"):
        Vectors("a", [[np.nan]]).write(tmp_path / "v.bin")
    monkeypatch.setattr(writing, "_binary", full_disk)
    with pytest.raises(InputError, match="No space left"):
        vectors.write(tmp_path / "v.bin")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_replacing_keeps_links_and_permissions(vectors, tmp_path):
    (tmp_path / "private").touch(mode=0o600)
    (tmp_path / "v.txt").symlink_to("private")
    vectors.write(tmp_path / "v.txt")
    assert len(Vectors.read(tmp_path / "private")) == 7
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


def test_bad_targets(vectors, tmp_path):
    with pytest.raises(InputError, match="implies no format"):
        vectors.write(tmp_path / "v.npy")
    with pytest.raises(InputError, match="is a folder"):
        vectors.write(tmp_path, "text")


def test_the_projectors_numbers_are_not_read_back_as_keys(tmp_path):
    Vectors(["a", "b"], [[0.5, -1, 3], [1e-7, 2, 4]]).write(tmp_path / "map.tsv")
    with pytest.raises(InputError, match="numbers and no keys"):
        Vectors.read(tmp_path / "map.tsv")
    assert Vectors.read(tmp_path / "map.tsv", format="glove").index_to_key == ["0.5", "1e-07"]
