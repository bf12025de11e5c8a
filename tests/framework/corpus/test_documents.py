import csv
import gzip
import io
import json
import random

import pytest

from wordlab.corpus import Corpus, CorpusOptions, Documents, read_documents
from wordlab.corpus.documents import for_documents
from wordlab.errors import InputError


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("name", ["a.csv", "semicolons.CSV", "a.tsv", "a.jsonl", "a.csv.gz"])
def test_random_tables_keep_every_row(name, saved, tiny_blocks, lines_of):
    rng = random.Random(name)
    parts = [*'ab中,;\t"\n\u2028', " x ", '""', "\\"]
    texts = ["".join(rng.choices(parts, k=rng.choice([0, 1, 20]))).strip(" ") for _ in range(200)]
    rows = [["key", "Text", "label"], *([f"d{i}", text, i % 2] for i, text in enumerate(texts))]
    if name.endswith("jsonl"):
        content = "\n".join(json.dumps(dict(zip(rows[0], row, strict=True)), ensure_ascii=False) for row in rows[1:])
    else:
        content = "\ufeff" + table(rows, delimiter={"a.tsv": "\t", "semicolons.CSV": ";"}.get(name, ","))
    path = saved(gzip.compress(content.encode()) if name.endswith("gz") else content, name)
    ids = [f"d{i}" for i in range(200)]
    assert read_documents(path, id_column="key") == Documents(texts, ids, ["0", "1"] * 100)
    for _ in "read", "cached":
        corpus = Corpus.build(path, id_column="key", min_count=1)
        assert (lines_of(corpus), corpus.document_ids) == ([text.split() for text in texts], ids)
    assert Corpus.build(path, min_count=1).document_ids is None
    assert Corpus.from_texts(iter(texts), min_count=1).fingerprint == corpus.fingerprint


@pytest.mark.parametrize(
    ("name", "content", "options", "texts"),
    [
        ("a.txt", "a\r\n\r\nb\u2028c", {}, ["a", "", "b\u2028c"]),
        ("a.csv", "text\na, b; c\n\nd", {"format": "lines"}, ["text", "a, b; c", "", "d"]),
        ("a.csv", "text\na\n\nb\n", {}, ["a", "", "b"]),
        ("a.csv", '\nn, review\n1,a\n\n,\n3, "b, c",\n', {}, ["a", "", "b, c"]),
        ("a.csv", "sep=;\nn;text\n1;a,b\n", {}, ["a,b"]),
        ("a.tsv", 'n\ttext\n1\t"Wow\n2\t"Yes," he said\n3\t"x', {}, ['"Wow', '"Yes," he said', '"x']),
        ("a.tsv", "1\ta, b, c\n2\td\n", {"text_column": "2", "label_column": "1"}, ["a, b, c", "d"]),
        ("a.tsv", "2\ta\n1\td\n", {"text_column": 2}, ["a", "d"]),
        ("a.csv", ",0,1\n0,x,a\n", {"text_column": "1"}, ["a"]),
        ("a.txt", '{"text": null}\n\n{"text": 1.50}', {"format": "jsonl"}, ["", "1.50"]),
        ("a.csv", "text\n" + "x" * 200_000, {}, ["x" * 200_000]),
        ("a.csv", "名,内容\n1,北京".encode("gb18030"), {"encoding": "gb18030"}, ["北京"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_files_as_they_come(name, content, options, texts, saved):
    assert read_documents(saved(content, name), **options).texts == texts


def test_a_folder_is_a_document_a_file_and_subfolders_are_labels(saved, tmp_path, lines_of):
    for name, text in {"neg/1.txt": "a\nb\n", "pos/1.txt": "", "pos/deep/2.txt": "c", ".hidden": "x"}.items():
        saved(text, name)
    ids = ["neg/1.txt", "pos/1.txt", "pos/deep/2.txt"]
    assert read_documents(tmp_path) == Documents(["a\nb", "", "c"], ids, ["neg", "pos", "pos"])
    assert read_documents(tmp_path / "neg") == Documents(["a\nb"], ["1.txt"])
    corpus = Corpus.from_options(for_documents(CorpusOptions(tmp_path, min_count=1)))
    assert (lines_of(corpus), corpus.document_ids) == ([["a", "b"], [], ["c"]], ids)
    assert Corpus.build(read_documents(tmp_path), min_count=1).document_ids == ids
    saved("text\nd", "more.csv")
    with pytest.raises(InputError, match="different kinds of file"):
        Corpus.build(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "n,story\n1,a", {}, "table with the columns 'n', 'story'. Set text_column"),
        ("a.csv", "n,story\n1,a", {"text_column": "stroy"}, "no column 'stroy'.*has 'n', 'story'"),
        ("a.csv", "n,text\n1,a", {"text_column": "2"}, "starts with a header"),
        ("a.csv", "text,text\na,b", {"text_column": "text"}, "2 columns called 'text'"),
        ("a.csv", 'n,text\n1,"a\nb"\n1,c', {"id_column": "n"}, "id '1' of line 2 is repeated at line 4"),
        ("a.csv", "n,text\n,a", {"id_column": "n"}, "line 2 has a blank id"),
        ("a.csv", "n,text\n1,a, b", {}, "line 2, has 3 cells where the first row has 2"),
        ("a.csv", 'n,text\n1,a\n2,"cut\nshort', {}, "line 3, has a quoted text that does not end"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}', {}, "line 2, has no 'text', only 'body'"),
        ("a.jsonl", '{"text": "a"}\n{"te', {}, "line 2, is not JSON"),
        ("a.jsonl", '{"text": ["a"]}', {}, "line 1, has .* Give a string"),
        ("a.json", '[{"text": "a"}]', {}, "line 1, is not an object"),
        ("a.txt", "a,b", {"text_column": "a"}, "have no columns"),
        ("a.csv", "text\n", {}, "no documents|is empty"),
    ],
)
@pytest.mark.parametrize("read", [read_documents, Corpus.build])
def test_bad_tables_are_explained(read, name, content, options, message, saved):
    with pytest.raises(InputError, match=message):
        read(saved(content, name), **options)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("a b", {}, r"one string.*\['a b'\]"),
        ({"key": "a b"}, {}, "A dict is given"),
        (["a", float("nan")], {}, "Text 2 is nan"),
        (["\ud83d"], {}, "Text 1 .*not a character"),
        (["a", "b"], {"ids": [1, "1"]}, "repeated at item 2"),
        (["a", "b"], {"ids": [1]}, "1 ids for 2 texts"),
        (["a", "b"], {"text_column": "x"}, "is for files"),
    ],
)
def test_bad_texts_are_explained(texts, options, message):
    with pytest.raises(InputError, match=message):
        Corpus.from_texts(texts, **options)
