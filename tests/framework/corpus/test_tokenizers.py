import pytest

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
