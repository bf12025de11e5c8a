import gzip
import io
import lzma
import pickle

import numpy as np
import pytest

from wordlab import Vectors, load, streams
from wordlab.errors import InputError

KEYS = ["the", "甲\u3000乙", ".\xa0.", "\x85", "1", "#"]
MATRIX = np.array([[0.5, -1.25, 3e-7], [1, 2, 3], [-4, 5.5, 6], [0, 0, 0], [7, 8, 9], [1e10, 0.1, -0.2]], "<f4")
GLOVE = "".join(f"{key} {' '.join(map(str, row))}\n" for key, row in zip(KEYS, MATRIX, strict=True))
TEXT = "6 3\n" + GLOVE


def binary(row_end=b"\n", matrix=MATRIX):
    return b"6 3\n" + b"".join(k.encode() + b" " + r.tobytes() + row_end for k, r in zip(KEYS, matrix, strict=True))


@pytest.fixture
def read(tmp_path):
    def read(content, name="v.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / name, **options).words

    return read


FILES = {
    "text.txt": TEXT,
    "glove.txt": GLOVE,
    "fasttext.vec": TEXT.replace("\n", " \n"),
    "windows.txt": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "windows-glove.txt": "\ufeff" + GLOVE.replace("\n", "\r\n"),
    "mac.txt": TEXT.replace("\n", "\r"),
    "tabs.tsv": GLOVE.replace(" ", "\t"),
    "padded.txt": "\n" + TEXT.replace(" ", "  ").replace("\n", "\n\n  "),
    "unended.txt": TEXT.rstrip(),
    "text-misnamed.bin": TEXT,
    "word2vec.bin": binary(),
    "gensim.bin": binary(b""),
    "binary-misnamed.vec": binary(),
    "packed.bin.gz": gzip.compress(binary()),
    "packed.txt.xz": lzma.compress(TEXT.encode()),
    "packed-no-suffix": gzip.compress(GLOVE.encode()),
}


@pytest.mark.parametrize("piece", [1, 7, 1 << 19])
@pytest.mark.parametrize("name", FILES)
def test_files_read_as_they_come(read, monkeypatch, name, piece):
    monkeypatch.setattr(streams, "PIECE", piece)
    for limit in (None, 0, 2, 6, 7):
        vectors = read(FILES[name], name, limit=limit)
        assert vectors.index_to_key == KEYS[:limit]
        np.testing.assert_array_equal(vectors.vectors, MATRIX[:limit])


@pytest.mark.parametrize("header", ["", "5 2\n"])
@pytest.mark.parametrize("key", [". . .", "at name@domain.com", "apollo 11", "", "<html>", "nan"])
def test_the_last_fields_are_the_vector_and_the_rest_is_the_key(read, header, key):
    for place in (0, 4):
        keys = ["a", "b", "c", "d"]
        keys.insert(place, key)
        vectors = read(header + "".join(f"{key} {i}.5 -{i}\n" for i, key in enumerate(keys)))
        assert vectors.index_to_key == keys
        assert vectors[key].tolist() == [place + 0.5, -place]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-8-sig"])
def test_encodings(read, encoding):
    assert read(TEXT.encode(encoding), encoding=encoding).index_to_key == KEYS


def test_a_key_cut_inside_a_character_is_replaced_only_on_request(read):
    content = binary().replace("乙".encode(), "乙".encode()[:2])
    with pytest.raises(InputError, match=r"row 2: the key .* is not utf-8.*unicode_errors"):
        read(content, "v.bin")
    assert read(content, "v.bin", unicode_errors="replace").index_to_key[1] == "甲\u3000\ufffd"


def test_a_repeated_key_keeps_its_first_row_and_says_so(read):
    with pytest.warns(UserWarning, match="left out 1 of 3 rows.*'a'"):
        vectors = read("3 2\na 1 2\na 3 4\nb 5 6\n")
    assert (vectors["a"].tolist(), vectors["b"].tolist(), len(vectors)) == ([1, 2], [5, 6], 2)


def test_a_format_settles_what_the_content_cannot(read):
    assert read("7 1\n8 2\n", format="glove").index_to_key == ["7", "8"]
    assert read(b"1 1\na 1234", format="binary")["a"].tobytes() == b"1234"


class Trap:
    def __reduce__(self):
        return pytest.fail, ("the pickle was opened",)


def object_array():
    np.save(file := io.BytesIO(), np.array([Trap()]))
    return file.getvalue()


BAD = [
    ("2 3\na 1 2 3\nb 1 2", r"line 3: expected a key and 3 numbers.*found 2 in 'b 1 2'"),
    ("a 1 2 3\r\n\r\nb 1 2 3\r\nc 1 2 -", r"line 4: expected a key and 3 numbers.*found '-'"),
    ("a 1 2 3\nb 1 2 3\n4 5 6\n", r"line 3: expected a key and 3 numbers.*found 2"),
    ("a 1 2\nb 1 2\nc 0.5 1 2\n", r"line 3: expected a key and 2 numbers.*found 3"),
    ("2 2\na 1 2 3\nb 1 2 3\n", "header gives 2 dimensions, but the rows have 3"),
    ("2 4\na 1 2 3\nb 1 2 3\n", "line 2: expected a key and 4 numbers.*found 3"),
    ("3 2\na 1 2\nb 1 2\n", "promises 3 rows, but it ends after row 2"),
    ("1 2\na 1 2\nb 1 2\n", "promises 1 rows, but there are more"),
    ("2000000000 1000000\n", "would need 8,000,300.0 GB.*limit="),
    ("1000 300\n", "ends after row 0"),
    ("999999999999999 300\n", "rows, not 0 to 2,147,483,647"),
    ("1 999999999999\n", "999,999,999,999 dimensions, not 1 to 1,000,000"),
    ("2 2\na 1 2\nb nan 2\n", "line 3: .*found 'nan'"),
    ("2 2\na 1 2\nb 1e39 2\n", "line 3: .*found inf in the vector of 'b'"),
    ("a 0,5 1,5\n", "line 1: .*found '1,5'"),
    ("just some text\n", "line 1: expected a key and numbers"),
    ("\n", "is empty"),
    ("\n<!DOCTYPE html>\n<html><body>404", "a web page"),
    ("<html>\r\n<head><title>404", "a web page"),
    (TEXT.encode("gb18030"), "line 3: the key .* is not utf-8 text"),
    (TEXT.encode("utf-16"), "UTF-16"),
    (binary()[:-5], "row 6: expected a key, a space and 12 bytes; found 1[01] bytes"),
    (binary().replace(b"6 3", b"7 3", 1), "promises 7 rows"),
    (binary().replace(b"6 3", b"5 3", 1), "there are more"),
    (binary(matrix=MATRIX + np.float32([[0]] * 4 + [[np.nan]] * 2)), "row 5: .*found nan"),
    (gzip.compress(TEXT.encode())[:-20], "Cannot unpack"),
    (pickle.dumps(Trap()), "pickle"),
    (pickle.dumps(Trap(), 2), "pickle"),
    (object_array(), "NumPy array"),
]


@pytest.mark.parametrize(("content", "message"), BAD, ids=range(len(BAD)))
def test_a_bad_file_names_the_place_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"v.txt.*{message}|{message}.*v.txt"):
        read(content)


def test_bad_options_and_paths(read, tmp_path):
    for options in ({"encoding": "nope"}, {"format": "nope"}, {"limit": "nope"}, {"unicode_errors": "nope"}):
        with pytest.raises(InputError, match="nope"):
            read(TEXT, **options)
    with pytest.raises(InputError, match="No such file"):
        Vectors.read(tmp_path / "missing.bin")


@pytest.mark.filterwarnings("ignore:.*repeat an earlier key")
def test_damage_anywhere_gives_vectors_or_an_input_error(read):
    random, refused = np.random.default_rng(0), 0
    for clean in [TEXT.encode(), GLOVE.encode(), binary()] * 100:
        content = bytearray(clean)
        content[random.integers(len(content))] = random.choice(list(b" \n\r\t.e-9\x00\xff"))
        try:
            vectors = read(bytes(content[: random.choice([len(content), random.integers(len(content))])]))
            assert np.isfinite(vectors.vectors).all()
        except InputError:
            refused += 1
    assert 100 < refused < 300
