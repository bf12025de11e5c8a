import pytest

import wordlab
from wordlab import registry
from wordlab.corpus import Corpus
from wordlab.corpus.tokenizers import tokenize
from wordlab.errors import InputError


def test_whitespace_splits_as_str_split_at_every_code_point():
    text = "x".join(chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000)
    assert tokenize(text, "whitespace") == text.split()


@pytest.mark.parametrize(
    ("name", "text", "tokens"),
    [
        ("words", "Hello, WORLD! new_york: 42-x", "hello world new_york 42 x"),
        ("words", "'Don't' don’t dogs' a''b", "don't don't dogs a b"),
        ("words", "Cafe\u0301 CAFÉ hy\xadphen", "café café hyphen"),
        ("words", "हिन्दी भाषा। می\u200cروم", "हिन्दी भाषा می\u200cروم"),
        ("words", "ΟΔΟΣ.Α ❤\ufe0f 𠮷野", "οδος α 𠮷野"),
        ("words", "", ""),
        ("characters", "中国\u3000Ab，e\u0301 😀\n", "中 国 A b ， é 😀"),
    ],
)
def test_tokens(name, text, tokens):
    assert tokenize(text, name) == tokens.split()


@pytest.mark.parametrize("tokenizer", ["whitespace", "words"])
@pytest.mark.parametrize(
    "text",
    [
        "我爱北京天安门\n今天天气很好\n",
        "1998年 中共中央总书记发表新年讲话，迈向充满希望的新世纪。 同胞们、朋友们\n",
        "これは日本語の文章です。 明日は雨が降るでしょう。\n",
        "ภาษาไทยเป็นภาษาที่ไม่มีการเว้นวรรคระหว่างคำ จริง\n",
    ],
)
def test_unsegmented_text_is_refused(text, tokenizer, saved):
    path = saved(text * 5)
    with pytest.raises(InputError, match=r"not split into words.*tokenizer=characters.*jieba"):
        Corpus.build(path, tokenizer=tokenizer)
    assert Corpus.build(path, tokenizer="characters").counts.min() >= 5


@pytest.mark.parametrize(
    "text",
    [
        "中华人民共和国 成立 了",
        "コミュニケーション が 大切",
        "the sign reads 我们今天一起去北京天安门 in large red characters",
    ],
)
def test_long_words_and_quotations_are_accepted(text, saved):
    assert Corpus.build(saved(text), min_count=1).words == text.split()


def test_jieba_is_quiet_and_its_dictionary_travels_with_the_model(saved, tmp_path, monkeypatch, capfd, lines_of):
    pytest.importorskip("jieba")
    (shared := tmp_path / "shared").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(shared))
    path = saved("我爱北京天安门\u3000 OK\n\n词向量实验室\n")
    dictionary = saved("\ufeff词向量实验室\t5 n\r\n\r\n世界 0\r\n", "words.txt")
    corpus = Corpus.build(path, tokenizer="jieba", dictionary=dictionary, min_count=1)
    assert lines_of(corpus) == [["我", "爱", "北京", "天安门", "OK"], [], ["词向量实验室"]]
    wordlab.train(corpus, "one_hot").save(tmp_path / "model")
    assert "世界" not in corpus.preprocessing.number(["你好，世界"]).words
    dictionary.write_text("")
    assert wordlab.load(tmp_path / "model").tokenize(["爱词向量实验室"]) == [["爱", "词向量实验室"]]
    assert "实验室" in Corpus.build(path, tokenizer="jieba", dictionary=dictionary, min_count=1).words
    assert capfd.readouterr() == ("", "") and not list(shared.iterdir())


def test_a_dictionary_that_cannot_be_used_is_explained(saved):
    path, old = saved("a b"), saved("a\n北京".encode("gb18030"), "old.txt")
    for tokenizer, dictionary, message in (
        ("words", path, "is for jieba"),
        ("jieba", path.with_name("none"), "Cannot read the dictionary"),
        ("jieba", old, "line 2, is not UTF-8"),
    ):
        with pytest.raises(InputError, match=message):
            Corpus.build(path, tokenizer=tokenizer, dictionary=dictionary)


@pytest.fixture
def installed(tmp_path_factory, monkeypatch):
    """Installs a tokenizer that splits at commas, and one that returns no list."""
    site = tmp_path_factory.mktemp("site")
    (info := site / "own-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: own\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[wordlab.tokenizers]\ncommas = own_commas:split\nupper = builtins:str.upper"
    )
    (site / "own_commas.py").write_text("def split(text):\n    yield from text.split(',')\n")
    monkeypatch.syspath_prepend(site)
    registry._entry_points.cache_clear()
    yield
    registry._entry_points.cache_clear()


def test_a_plugins_tokenizer_is_used_in_training_and_inference(installed, saved, tiny_blocks, lines_of, cache_folder):
    path = saved("new york,北京\r\n\r\nnew york,\n" * 9)
    corpus = Corpus.build(path, tokenizer="commas")
    assert lines_of(corpus) == [["new york", "北京"], [], ["new york"]] * 9
    assert wordlab.train(corpus, "one_hot").tokenize(["a\nb,c"]) == [["a b", "c"]]
    assert not list(cache_folder.rglob("ids"))  # an edit of the plugin must show at once
    with pytest.raises(registry.PluginError, match=r"'upper' failed on .*list of strings"):
        Corpus.build(path, tokenizer="upper")
