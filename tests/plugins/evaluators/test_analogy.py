import tracemalloc

import numpy as np
import pytest

from wordlab import Corpus, Trained, Vectors, load, registry, train
from wordlab.errors import InputError
from wordlab.plugins.evaluators import Analogy

ROYAL = Trained(
    Vectors(["man", "woman", "king", "queen", "apple"], [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [0, 0, -1]])
)


@pytest.fixture
def analogy(tmp_path):
    def analogy(text, **options):
        (tmp_path / "mine.txt").write_bytes(text.encode() if isinstance(text, str) else text)
        return Analogy(path=tmp_path / "mine.txt", **options)

    return analogy


@pytest.fixture(scope="module")
def noisy():
    """Questions of the Google set, and vectors that answer about half, with some words in two spellings."""
    random = np.random.default_rng(0)
    questions, sections = Analogy().read()
    rows, offsets = {}, {section: random.normal(size=20) for section in dict.fromkeys(sections)}
    for (a, b, *_), section in zip(questions, sections, strict=True):
        rows.setdefault(b, rows.setdefault(a, random.normal(size=20)) + offsets[section] + random.normal(size=20) / 2)
    rows |= {word.swapcase(): row + random.normal(size=20) / 3 for word, row in list(rows.items())[::3]}
    keys = random.permutation(list(rows))
    return list(zip(questions, sections, strict=True))[::13], Vectors(keys, [rows[key] for key in keys])


def as_text(labelled):
    lines = {}
    for question, section in labelled:
        lines.setdefault(section, [f": {section}"]).append(" ".join(question))
    return "\n".join(line for section in lines.values() for line in section)


@pytest.mark.parametrize(("candidates", "ignore_case"), [(30_000, True), (1000, True), (1100, False)])
def test_scores_equal_gensims(analogy, noisy, candidates, ignore_case):
    labelled, vectors = noisy
    evaluator = analogy(as_text(labelled), candidates=candidates, ignore_case=ignore_case)
    scores = evaluator.evaluate(Trained(vectors))[0].scores
    accuracy, sections = vectors.to_gensim().evaluate_word_analogies(evaluator.path, candidates, ignore_case)
    assert 0.2 < scores["accuracy"] == accuracy < 0.9
    *sections, total = sections
    assert scores["accuracy_all"] == len(total["correct"]) / len(labelled)
    assert scores["coverage"] == len(total["correct"] + total["incorrect"]) / len(labelled)
    parts = {f"section/{each['section']}": [each] for each in sections}
    for name, part in (parts | {"semantic": sections[:5], "syntactic": sections[5:]}).items():
        right, wrong = (sum(len(each[kind]) for each in part) for kind in ("correct", "incorrect"))
        assert scores[f"{name}/accuracy"] == (right / (right + wrong) if right + wrong else None)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_3cosmul_gives_gensims_answers(analogy, noisy):
    labelled, vectors = noisy
    evaluator = analogy(as_text(labelled[::4]), ignore_case=False)
    add, mul = evaluator.evaluate(Trained(vectors))
    theirs = vectors.to_gensim()  # its evaluator ignores similarity_function, so each question is put in turn
    expected = [theirs.most_similar_cosmul([b, c], [a], 1)[0][0] == d for a, b, c, d in evaluator.read()[0]]
    assert mul.items.tolist() == expected != add.items.tolist()


def test_one_solvable_question_and_nine_with_unknown_words(analogy):
    evaluator = analogy(": royal\nMan Woman King Queen\n: other\n" + "man woman prince princess\n" * 9)
    for result, name, method in zip(
        evaluator.evaluate(ROYAL), ["mine", "mine-3cosmul"], ["3CosAdd", "3CosMul"], strict=True
    ):
        assert (result.name, result.headline) == (f"analogy/{name}", "accuracy")
        assert [result.scores[key] for key in ("accuracy", "accuracy_all", "coverage")] == [1, 0.1, 0.1]
        assert result.scores["section/other/accuracy"] is None
        assert result.protocol.items() >= {"method": method, "candidates": 30_000, "ignore_case": True}.items()
        np.testing.assert_array_equal(result.items, [1] + [np.nan] * 9)
        assert evaluator.rescore(result.items[:1]) == 1


@pytest.mark.parametrize("keys", [["甲", "乙"], []])
def test_no_covered_question_is_undefined(keys):
    result = registry.create("evaluator", "analogy").evaluate(Trained(Vectors(keys, np.ones((len(keys), 2)))))[0]
    assert (result.name, len(result.items)) == ("analogy/google", 19_544)
    assert (result.scores["accuracy"], result.scores["coverage"]) == (None, 0)


def test_memory_stays_small():
    words = sorted({word for question in Analogy().read()[0] for word in question})
    keys = words + [str(i) for i in range(30_000)]
    trained = Trained(Vectors(keys, np.random.default_rng(0).standard_normal((len(keys), 8), np.float32)))
    tracemalloc.start()
    coverage = Analogy().evaluate(trained)[0].scores["coverage"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert coverage == 1 and peak < 30e6


@pytest.mark.parametrize(
    "text",
    [
        ": s\nman woman king queen\nking queen man woman\n",
        "\ufeff# comment\r\n:s\r\n\r\n man  woman\tking\u3000queen \r\nking queen man woman",
        ": s,,,\nman, woman, king, queen\n,,,\nking,queen,man,woman,\n",
        '": s"\n"man";"woman";"king";"queen"\n"king";"queen";"man";"woman"\n',
        "a\tb\tc\td\n: s\nman\twoman\tking\tqueen\nking\tqueen\tman\twoman\n",
        "section,w4,w3,w2,w1\ns,queen,king,woman,man\ns,woman,man,queen,king\n",
        ": s\n1 man woman king queen\n2 king queen man woman\n",
        "My set\n,type,word1,word2,word3,target\n0,s,man,woman,king,queen\n1,s,king,queen,man,woman\n",
    ],
)
def test_files_read_as_they_come(analogy, text):
    assert analogy(text).read() == (
        [["man", "woman", "king", "queen"], ["king", "queen", "man", "woman"]],
        ["s", "s"],
    )


def test_keys_may_hold_spaces_and_punctuation(analogy):
    assert analogy("new york\tny\tlos angeles\tla\n").read()[0] == [["new york", "ny", "los angeles", "la"]]
    assert analogy(":) :( good bad\na b c d\n").read()[0] == [
        [":)", ":(", "good", "bad"],
        ["a", "b", "c", "d"],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("w x y z\n\nw x y\n", "mine.txt, line 3: expected four words"),
        ("w x y z\nw x y z extra\n", "line 2: expected four words"),
        ("w,x,y,z\nw,,y,z\n", "line 2: expected four words"),
        (": section\n", "no questions"),
        ("# nothing\n", "no rows"),
        (": s\n男 女 王 后\n".encode("gb18030"), "line 2: this is not utf-8 text. Set evaluator.encoding"),
    ],
)
def test_check_explains_a_bad_file(analogy, text, message):
    with pytest.raises(InputError, match=message):
        analogy(text).check()


def test_a_saved_models_phrases_answer_to_their_plain_spelling(analogy, tmp_path):
    texts = ["New York is in America", "in France is Paris", "France in New York", "America is Paris"] * 5
    corpus = Corpus.from_texts(texts, tokenizer="words", phrases=1, phrase_score="npmi", phrase_threshold=0.99)
    train(corpus, "one_hot", output=tmp_path / "model")
    evaluator = analogy("France\tParis\tAmerica\tNew York\n", ignore_case=False)
    assert evaluator.evaluate(load(tmp_path / "model"))[0].scores["coverage"] == 1
