import bz2
import gzip
import lzma
import os
import subprocess
import sys
import zipfile

import pytest

from wordlab.corpus import Corpus, blocks, files
from wordlab.errors import InputError

TEXT = "中国\u3000北京 上海\n"
WORDS = ["中国", "北京", "上海"]
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "gb18030"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_every_way_of_saving_gives_the_same_words(encoding, mark, saved, lines_of, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 5)
    texts = [TEXT, TEXT[:-1], *(TEXT.replace("\n", end) for end in ("\r\n", "\r", "  \t\n"))]
    paths = [saved((mark + text).encode(encoding), f"{i}.txt") for i, text in enumerate(texts)]
    assert lines_of(Corpus.build(paths, encoding=encoding)) == [WORDS] * 5


@pytest.mark.parametrize(
    ("content", "encoding", "line"),
    [
        (("ok\r\n" * 30 + TEXT).encode("gb18030"), "utf-8", 31),
        (b"one\rtwo\r\xe9 ", "utf-8", 3),
        (TEXT.encode() + TEXT.encode()[:2], "utf-8", 2),
        (TEXT.encode("utf-16"), "utf-8", 1),
        ("a b\n".encode("utf-16-le"), "utf-8", 1),
        (TEXT.encode("utf-16-le"), "utf-16", 1),
        (("\ufeff" + TEXT * 9).encode("utf-16-be") + b"\xdc\x00\x00a", "utf-16", 10),
        ((TEXT * 9).encode("gb18030") + b"\xff\xff", "gb18030", 10),
    ],
)
def test_undecodable_text_names_file_line_and_option(content, encoding, line, saved, tiny_blocks):
    with pytest.raises(InputError, match=rf"text\.txt, line {line}, is not {encoding} .*corpus\.encoding"):
        Corpus.build(saved(content), encoding=encoding)


@pytest.mark.parametrize("kind", PACKERS)
def test_archives_are_read_whole_or_refused(kind, saved, lines_of):
    packed = PACKERS[kind](TEXT.encode() * 5)
    assert lines_of(Corpus.build(saved(packed * 2, f"two.txt.{kind}"))) == [WORDS] * 10
    for broken in packed[:-9], packed[:20] + bytes(9) + packed[29:]:
        with pytest.raises(InputError, match=rf"bad\.{kind}: .*cut short or damaged"):
            Corpus.build(saved(broken, f"bad.{kind}"))


def test_a_zip_is_not_taken_for_text(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", TEXT)
    with pytest.raises(InputError, match=r"Extract the text from the \.zip"):
        Corpus.build(tmp_path / "a.zip")


def test_folders_and_globs_are_read_in_order_without_clutter(tmp_path, saved, lines_of):
    for name in ".DS_Store", ".git/config", "sub/._c.txt", "Thumbs.db", "a.txt~":
        saved(b"\0\xff", name)
    paths = [saved(name, name) for name in ("b [1].txt", "sub/c.txt", "a.txt")]
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    a, b, c = ["a.txt"], ["b", "[1].txt"], ["sub/c.txt"]
    for source, expected in [
        (tmp_path, [a, b, c]),
        (f"{tmp_path}/*.txt", [a, b]),
        (str(paths[0]), [b]),
        (iter(paths), [b, c, a]),
    ]:
        assert lines_of(Corpus.build(source, min_count=1)) == expected


def test_missing_and_empty_corpora(tmp_path, saved):
    with pytest.raises(InputError, match="is empty"):
        Corpus.build(tmp_path)
    for content in "", "\ufeff \r\n\n":
        with pytest.raises(InputError, match=r"news\.txt' is empty"):
            Corpus.build(saved(content, "news.txt"))
    with pytest.raises(InputError, match=r"does not exist\. Did you mean 'news\.txt'"):
        Corpus.build(tmp_path / "new.txt")
    for missing in "", f"{tmp_path}/*.md", f"{tmp_path}/no/such":
        with pytest.raises(InputError, match="does not exist"):
            Corpus.build(missing)
    (tmp_path / "link").symlink_to("gone")
    with pytest.raises(InputError, match=r"Cannot read .*link: No such file"):
        Corpus.build(tmp_path)


def test_standard_input_is_read_afresh():
    program = "import wordlab; print(*wordlab.Corpus.build('-', min_count=1, threads=1).words)"
    for given, words in (b"a b", b"a b\n"), (gzip.compress(b"c d"), b"c d\n"):
        assert subprocess.check_output([sys.executable, "-c", program], input=given) == words


def test_an_edit_shows_even_with_size_and_time_restored(saved, cache_folder, lines_of):
    path = saved("a b")
    before, old = path.stat(), Corpus.build(path, min_count=1)
    for text in "c d", "e f":
        os.utime(saved(text), ns=(before.st_atime_ns, before.st_mtime_ns))
        assert Corpus.build(path, min_count=1).words == text.split()
    assert len(list(cache_folder.rglob("ids"))) == 1
    assert lines_of(old) == [["a", "b"]]


def test_a_file_is_read_again_only_for_another_tokenizer_or_encoding(saved, monkeypatch):
    path, reads, read = saved("a a b b É"), [], files.read
    monkeypatch.setattr(files, "read", lambda *arguments: reads.append(1) or read(*arguments))
    assert Corpus.build(path, min_count=2).words == ["a", "b"]
    assert Corpus.build(path, min_count=1).words == ["a", "b", "É"]
    assert len(reads) == 1
    assert Corpus.build(path, min_count=1, tokenizer="words").words[2] == "é"
    assert Corpus.build(path, min_count=1, encoding="cp1252").words[2] == "Ã‰"


def test_an_endless_token_is_refused(saved, tiny_blocks, monkeypatch):
    monkeypatch.setattr(blocks, "LONGEST_TOKEN", 1000)
    path = saved("中国" * 1000)
    with pytest.raises(InputError, match=r"token of more than .*characters"):
        Corpus.build(path)
    assert Corpus.build(path, tokenizer="characters").counts.tolist() == [1000, 1000]
