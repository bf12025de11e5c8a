"""Whatever is written comes back bit for bit, or is refused before a file exists."""

import numpy as np
import pytest

import wordlab
from wordlab import Trained, Vectors
from wordlab.errors import InputError

PIECES = [*"abZ019.-+e#\"'\\<>_é中😀\u3000\xa0\x85\u2028\ufeff\x00\x1c\x0b\x0c", "nan", "1.5", "\x80\x04", "PK", "BZh"]


def random_vectors(rng, pieces):
    """Awkward keys, and floats from the whole range whose lengths float32 can hold."""
    keys = dict.fromkeys("".join(pieces[i] for i in rng.integers(len(pieces), size=n)) for n in rng.integers(1, 5, 12))
    keys = list(keys)[: rng.integers(1, 12)]
    shape = len(keys), rng.choice([1, 2, 3, 17])
    matrix = rng.normal(size=shape) * 10.0 ** rng.integers(-46, 36, shape) * (rng.random(shape) > 0.1)
    return Vectors(keys, matrix)


def same(left, right):
    return left.index_to_key == right.index_to_key and left.vectors.tobytes() == right.vectors.tobytes()


@pytest.mark.parametrize(
    ("name", "format"), [("v.bin", None), ("v.txt", None), ("v.txt", "glove"), ("v.bin.gz", None), ("v.vec.gz", None)]
)
def test_vector_files(tmp_path, name, format):
    rng, refused = np.random.default_rng(0), 0
    for trial in range(150):
        vectors, path = random_vectors(rng, PIECES), tmp_path / f"{trial}{name}"
        try:
            vectors.write(path, format)
        except InputError:
            refused += 1
            assert not path.exists()
        else:
            assert same(Vectors.read(path), vectors), vectors.index_to_key
    assert refused < 20


def test_model_folders_keep_any_key(tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(15):
        words, documents = (random_vectors(rng, [*PIECES, *" \t\r\n\ud800", ""]) for _ in range(2))
        Trained(words, documents).save(tmp_path)
        loaded = wordlab.load(tmp_path)
        assert same(loaded.words, words) and same(loaded.documents, documents)
