import gzip
from importlib.resources import files

import numpy as np
import pytest
from scipy.stats import spearmanr

from wordlab import Trained, Vectors
from wordlab.errors import InputError
from wordlab.plugins.evaluators import Similarity
from wordlab.vectors import Ngrams, SubwordVectors


@pytest.fixture
def similarity(tmp_path):
    def similarity(text, name="mine.txt", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return Similarity(path=tmp_path / name, **options)

    return similarity


@pytest.mark.parametrize(("candidates", "ignore_case"), [(None, True), (400, True), (None, False)])
def test_scores_equal_gensims(candidates, ignore_case):
    random = np.random.default_rng(0)
    words = sorted({word.lower() for pair in Similarity().read()[0] for word in pair})
    keys = random.permutation(words[10:] + [word.title() for word in words[::3]])
    vectors = Vectors(keys, random.normal(size=(len(keys), 10)))
    (result,) = Similarity(candidates=candidates, ignore_case=ignore_case).evaluate(Trained(vectors))
    path = str(files("wordlab.plugins.evaluators") / "data" / "wordsim353.tsv")
    _, spearman, unknown = vectors.to_gensim().evaluate_word_pairs(
        path, restrict_vocab=candidates or len(keys), case_insensitive=ignore_case
    )
    assert result.name == "similarity/wordsim353"
    assert result.scores == pytest.approx({"spearman": spearman.statistic, "coverage": 1 - unknown / 100})
    assert result.protocol.items() >= {"candidates": candidates, "ignore_case": ignore_case, "items": 353}.items()
    assert Similarity.rescore(result.items[~np.isnan(result.items[:, 0])]) == result.scores["spearman"]


def test_ties_share_their_mean_rank():
    items = np.random.default_rng(0).integers(0, 5, (40, 2)).astype(float)
    assert Similarity.rescore(items) == pytest.approx(spearmanr(items).statistic)


@pytest.mark.parametrize(("keys", "coverage"), [("z", 0), ("xy", 0.5), ("xyz", 1)])
def test_too_few_pairs_or_equal_cosines_are_undefined(similarity, keys, coverage):
    (result,) = similarity("x y 1\nx z 2\n").evaluate(Trained(Vectors(keys, np.zeros((len(keys), 2)))))
    assert result.scores == {"spearman": None, "coverage": coverage}


@pytest.mark.parametrize(
    "text",
    [
        "tiger\tcat\t7.35\nnan\t李白\t10\n",
        "\ufefftiger cat 7.35\r\n\r\n# comment\r\n nan\u3000李白 \t10 ",
        "Word 1,Word 2,Human (mean)\rtiger, cat, 7.35\rnan, 李白, 10\r",
        "Word 1 Word 2 Human (mean)\ntiger cat 7.35\nnan 李白 10\n",
        "My ratings;;\n;;\nWort;Partner;Wert\ntiger;cat;7,35;\nnan;李白;10;\n",
        '"tiger","cat","7,35"\n"nan","李白","10"\n',
        "tiger cat 7,35\nnan 李白 10\n",
        ",word1,word2,similarity\n0,tiger,cat,7.35\n1,nan,李白,1e1\n",
        "4\ttiger\tcat\t7.35\n9\tnan\t李白\t10\n",
        "7.35|tiger|cat\n10|nan|李白\n",
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\ntiger\tcat\tN\t7.35\t2.7\nnan\t李白\tN\t10\t1.7\n",
        "Word 1,Word 2,Human (mean),1,2\ntiger,cat,7.35,9,7\nnan,李白,10,10,10\n",
    ],
)
def test_files_read_as_they_come(similarity, text):
    assert similarity(text).read() == ([["tiger", "cat"], ["nan", "李白"]], [7.35, 10])


def test_compression_encoding_and_columns(similarity):
    text = "i\t李白\t诗\t9\t1.5\ns\tnew york\t1984\t8\t2\n"
    evaluator = similarity(gzip.compress(text.encode("gb18030")), "zh.tsv.gz", encoding="gb18030", columns="2/3/5")
    assert evaluator.read() == ([["李白", "诗"], ["new york", "1984"]], [1.5, 2])
    assert evaluator.benchmark == "zh"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x y 1\nx z\nx w 2\n", {}, "mine.txt, line 2: expected two words and a rating"),
        ("x y n/a\nx z 1\nx w 2\n", {}, "line 1: expected two words"),
        ("x,y,about 7.5\nx,z,1\nx,w,2\n", {}, "line 1: expected two words"),
        ("x y\nx z 1\nx w 2\n", {}, "line 1: expected two words"),
        ("x y 1..5\nx v ?\nx z 1\nx w 2\n", {}, "line [12]: expected two words"),
        ("x y 1\nx z nan\nx w 2\n", {}, "line 2: expected two words"),
        ("x,y,1\n,z,1\nx,w,2\n", {}, "line 2: expected two words"),
        ("x y 1\nnew york z 1\nx w 2\nx v 2\n", {}, "line 2: "),
        ("x y 1 2\nx z 3 4\n", {}, "line 1: it is unclear.*evaluator.columns"),
        ("word1,word2,score\nx,y,7,35\nx,z,1,5\n", {}, "line 2: "),
        ("some plain text\n", {}, "line 1: expected two words"),
        ("x y 1\n", {"columns": "1/2"}, "evaluator.columns=1/2 is not valid"),
        ("x y 1\n", {"encoding": "nope"}, "evaluator.encoding=nope"),
    ],
)
def test_check_explains_a_bad_file(similarity, text, options, message):
    with pytest.raises(InputError, match=message):
        similarity(text, **options).check()


def test_check_finds_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        Similarity(path=tmp_path / "missing").check()


def test_a_subword_model_covers_unseen_words(similarity):
    ngrams = Ngrams()
    ids = np.unique(ngrams.buckets_of(["walk"])[1])
    trained = Trained(SubwordVectors(["walk", "sit"], np.eye(2), ngrams, ids, np.tile([1, 0], (len(ids), 1))))
    text = "Walking walk 9\nwalked sit 2\nxyz sit 5\n"
    (result,) = similarity(text).evaluate(trained)
    np.testing.assert_array_equal(result.items, [[9, 1], [2, 0], [np.nan, np.nan]])
    for options in ({"unseen_words": False}, {"candidates": 2}):
        assert similarity(text, **options).evaluate(trained)[0].scores["coverage"] == 0


def test_entries_are_read_as_the_model_read_its_text(similarity):
    words = Vectors(["new_york", "city", "york", "new"], [[1, 0], [1, 0], [0, 1], [0, 1]])
    evaluator = similarity("New York\tcity\t9\nYork!\tcity\t5\nnew city\tcity\t1\n", ignore_case=False)
    (result,) = evaluator.evaluate(Trained(words, config={"corpus": {"tokenizer": "words"}}))
    np.testing.assert_array_equal(result.items[:, 1], [1, 0, np.nan])


def test_a_phrase_matches_its_spelling_in_a_vector_file(similarity):
    (result,) = similarity("new york,cafe\u0301,9\n").evaluate(Trained(Vectors(["New_York", "café"], [[1, 0], [1, 0]])))
    assert result.scores["coverage"] == 1
