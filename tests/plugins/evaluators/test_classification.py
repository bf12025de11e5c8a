import json
import random
from pathlib import Path

import numpy as np
import pytest
from command_line import cli  # noqa: F401
from labelled import reviews, word_vectors, write

import wordlab
from wordlab import Corpus, Evaluation, WordlabError
from wordlab.features import features
from wordlab.plugins.evaluators.classification import Classification
from wordlab.plugins.evaluators.classifier import classify, tfidf
from wordlab.plugins.evaluators.labelled_data import Part, Split
from wordlab.plugins.evaluators.task_scores import evaluation, gain
from wordlab.plugins.models.pv_dbow import PVDBOW
from wordlab.plugins.models.skipgram import SkipGram

ROWS = reviews()
TEXTS = [text for text, _ in ROWS]


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "reviews.csv", ROWS)


def test_good_vectors_match_the_baseline_and_random_ones_fall_behind(path):
    good, baseline = Classification(path).evaluate(word_vectors())
    poor, _ = Classification(path).evaluate(word_vectors(informative=False))
    assert (good.name, baseline.name) == ("classification/reviews", "classification/reviews/tfidf")
    assert good.scores["accuracy"] == baseline.scores["accuracy"] == 1
    assert good.protocol["confusion"] == [[10, 0, 0], [0, 10, 0], [0, 0, 10]]
    assert poor.scores["gain"] == pytest.approx(poor.scores["accuracy"] - 1)
    assert poor.scores["gain_high"] < 0
    assert Classification.rescore(poor.items) == poor.scores["accuracy"]
    assert good.protocol["test_texts_in_corpus"] == "unknown"


def test_scores_of_known_predictions():
    part = Part(list("0123456789"), np.array([0] * 6 + [1] * 4))
    result = evaluation("x", Split(["a", "b"], part, part, [], {}), np.array([0] * 8 + [1] * 2), {}, {})
    expected = {"accuracy": 0.8, "accuracy_low": 0.4902, "accuracy_high": 0.9433, "macro_f1": (6 / 7 + 2 / 3) / 2}
    assert result.scores == pytest.approx(expected, abs=1e-4)
    assert result.protocol["confusion"] == [[6, 0], [2, 2]]


def test_gain_is_paired():
    def result(*right):
        return Evaluation("x", {}, "", items=np.repeat(right, [500, 30, 10, 460]))  # unpaired, the margin is 0.044

    expected = {"gain": 0.02, "gain_low": 0.0075, "gain_high": 0.0324}
    assert gain(result(1, 1, 0, 0), result(1, 0, 1, 0)) == pytest.approx(expected, abs=1e-4)


def test_tfidf_is_sublinear_and_learns_from_the_training_texts_alone():
    _, test = tfidf([["a", "b"], ["b", "a"]], [["a", "a", "a", "b", "new"]])
    assert test.shape == (1, 2)
    assert test[0, 0] / test[0, 1] == pytest.approx(1 + np.log(3))


def test_the_penalty_follows_the_signal():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(300, 20))
    assert classify(points, rng.integers(2, size=300), points)[1] <= 1
    assert classify(points, (points[:, 0] > 0).astype(int), points)[1] >= 30


def test_a_sorted_and_a_shuffled_file_give_the_same_result(tmp_path):
    rows = reviews(signal=0.1)
    paths = write(tmp_path / "a.csv", rows), write(tmp_path / "b.csv", random.Random(0).sample(rows, len(rows)))
    first, second = ([each.scores for each in Classification(path).evaluate(word_vectors())] for path in paths)
    assert first == second
    assert first[0]["accuracy"] < 1


def test_order_does_not_leak_into_paragraph_vectors(tmp_path):
    path = write(tmp_path / "noise.csv", reviews(600, signal=0))
    trained = wordlab.train(path, PVDBOW(dim=16), epochs=5, threads=1)
    assert Classification(path).evaluate(trained)[0].scores["accuracy_low"] < 1 / 3


def test_test_labels_do_not_change_the_predictions(tmp_path, path):
    rows, predictions = reviews(60, signal=0.1, seed=1), []
    for shift in 0, 20:
        relabelled = [(text, rows[number - shift][1]) for number, (text, _) in enumerate(rows)]
        results = Classification(path, write(tmp_path / "test.csv", relabelled)).evaluate(word_vectors())
        predictions.append([np.roll(each.protocol["confusion"], shift // 20, axis=0).tolist() for each in results])
    assert predictions[0] == predictions[1]


def test_every_row_is_accounted_for(tmp_path):
    train = write(tmp_path / "train.csv", [*ROWS, (" ", "good"), ("good1", ""), ("???", "bad"), ("novel", "bad")])
    test = write(tmp_path / "test.csv", [("Good1, GOOD2!", "good"), ("", "bad"), ("unheard", "fair"), ROWS[0]])
    result, _ = Classification(train, test).evaluate(word_vectors())
    assert result.protocol["rows"] == {"total": 158, "train": 152, "test": 3, "blank_text": 2, "blank_label": 1}
    assert result.protocol["no_known_word"] == {"train": 2, "test": 1}
    assert result.protocol["test_texts_also_in_train"] == 1
    assert result.scores["coverage"] == 2 / 3
    assert result.items[[0, 2]].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("model", "pooling", "kind"),
    [("one_hot", None, "mean"), (SkipGram(dim=8), "weighted", "weighted"), (PVDBOW(dim=8), None, "inferred")],
)
def test_any_model_enters_and_can_be_retrained_without_the_test_texts(path, model, pooling, kind):
    trained = wordlab.train(path, model, epochs=30, subsample=0, threads=1)
    for retrain, seen in (False, "all"), (True, "none"):
        result, _ = Classification(path, pooling=pooling, retrain=retrain).evaluate(trained)
        assert result.scores["accuracy"] > 0.9
        assert (result.protocol["features"], result.protocol["test_texts_in_corpus"]) == (kind, seen)


@pytest.mark.parametrize(("labels", "classes"), [(["0", "1", "NA"], ["0", "1"]), (["EU", "NA"], ["EU", "NA"])])
def test_na_is_a_blank_among_numbers_and_a_class_among_words(tmp_path, labels, classes):
    path = write(tmp_path / "a.csv", [(text, labels[n % len(labels)]) for n, text in enumerate(TEXTS)])
    assert Classification(path).split().labels == classes


def test_one_hot_features_stay_sparse():
    assert features(wordlab.train(Corpus.from_texts(TEXTS), "one_hot"), ["good1 any2"]).nnz == 2


def seen(corpus, path, **options):
    return Classification(path, c=1, **options).evaluate(wordlab.train(corpus, "one_hot"))[0].scores["test_texts_seen"]


def test_test_texts_are_found_however_the_corpus_holds_them(tmp_path, path):
    split, corpus = Classification(path).split(), tmp_path / "corpus.txt"
    corpus.write_text(" ".join(TEXTS))
    assert seen(corpus, path) == 1
    corpus.write_text("\n".join(split.train.texts + split.test.texts[:6]))
    assert seen(corpus, path) == 0.2
    assert seen(Corpus.build(path, format="lines"), path) == 1
    assert seen([text.split() for text in TEXTS], path) == 1
    assert seen(Corpus.from_texts(split.train.texts), path) == 0


def test_a_short_text_counts_only_as_a_whole_line(tmp_path, path):
    (tmp_path / "corpus.txt").write_text("\n".join([*TEXTS, "good1 bad1", "", "good2 bad2 any1", "good3", "bad3"]))
    test = write(tmp_path / "test.csv", [(f"good{n} bad{n}", "good") for n in (1, 2, 3, 44)])
    assert seen(tmp_path / "corpus.txt", path, test_path=test) == 1 / 4


def test_a_corpus_that_has_changed_or_gone_is_unknown(tmp_path, path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(TEXTS[1:]))
    trained = wordlab.train(corpus, "one_hot")
    for change in lambda: corpus.write_text("\n".join(TEXTS[2:])), corpus.unlink:
        change()
        assert Classification(path, c=1).evaluate(trained)[0].protocol["test_texts_in_corpus"] == "unknown"


def test_what_a_starting_model_saw_is_unknown(path):
    corpus = Corpus.from_texts(Classification(path).split().train.texts)
    trained = wordlab.train(corpus, SkipGram(dim=4), start=word_vectors(), epochs=1, threads=1)
    assert Classification(path, c=1).evaluate(trained)[0].protocol["test_texts_in_corpus"] == "unknown"
    with pytest.raises(WordlabError, match="started from vectors in memory"):
        Classification(path, retrain=True).evaluate(trained)


def test_a_folder_with_a_subfolder_for_each_label(tmp_path):
    for number, (text, label) in enumerate(ROWS[::5]):
        (tmp_path / label).mkdir(exist_ok=True)
        (tmp_path / label / f"{number}.txt").write_text(text)
    assert Classification(tmp_path).split().labels == ["bad", "fair", "good"]


def test_the_default_is_20000_and_5000_imdb_reviews():
    split = Classification().split()
    assert (np.bincount(split.train.classes).tolist(), np.bincount(split.test.classes).tolist()) == (
        [10_000] * 2,
        [2500] * 2,
    )


@pytest.mark.parametrize(
    ("rows", "header", "options", "message"),
    [
        (ROWS, ("text", "stars"), {}, "no column 'label'.*'text', 'stars'"),
        (ROWS, ("text", "label"), {"text_column": "body"}, "no column 'body'.*'text', 'label'"),
        (ROWS[:50], ("text", "label"), {}, "only one class, 'bad'"),
        (ROWS, ("text", "label"), {"id_column": "label"}, "'bad' of line 2 is repeated"),
        ([(text, n) for n, text in enumerate(TEXTS)], ("text", "label"), {}, "150 different labels"),
        ([*ROWS, ("x", "Good")], ("text", "label"), {}, "both the labels 'Good' and 'good'"),
        ([("x", "1"), ("y", "1.0")], ("text", "label"), {}, "both the labels '1' and '1.0'"),
        ([("x", "a"), ("y", "b")], ("text", "label"), {}, "too few"),
        ([("x", ""), ("", "b")], ("text", "label"), {}, "both a text and a label"),
        (ROWS, ("text", "label"), {"tokenizer": "word"}, "Did you mean 'words'"),
    ],
)
def test_bad_input_is_refused_before_training(tmp_path, rows, header, options, message):
    with pytest.raises(WordlabError, match=message):
        Classification(write(tmp_path / "bad.csv", rows, header), **options).check()


def test_bad_test_files_and_models(tmp_path, path):
    with pytest.raises(WordlabError, match="no training row has: 'superb'"):
        Classification(path, write(tmp_path / "test.csv", [("x", "superb")])).check()
    (tmp_path / "old.csv").write_text("text,label\n好,1\n", encoding="gb18030")
    with pytest.raises(WordlabError, match=r"evaluator\.encoding"):
        Classification(tmp_path / "old.csv").check()
    with pytest.raises(WordlabError, match="is a training text too"):
        Classification(path, path).check()
    with pytest.raises(WordlabError, match="does not say how it was trained"):
        Classification(path, retrain=True).evaluate(word_vectors())
    with pytest.raises(WordlabError, match="No training text has a word that the model knows"):
        Classification(path, tokenizer="characters").evaluate(word_vectors())


def test_unsegmented_chinese_from_the_command_line(cli):  # noqa: F811
    rng = random.Random(0)
    rows = [
        (n, "".join(rng.choices("房间服务，" + signs, k=15)))
        for n, signs in enumerate(["差脏", "好棒"])
        for _ in range(40)
    ]
    write(Path("hotels.csv"), [*rows, (0, "")], ("label", "review"))
    task = "evaluator=classification", "evaluator.path=hotels.csv"
    options = "corpus.path=hotels.csv", "corpus.tokenizer=characters", "model=one_hot", "tracking=none", "output=m"
    assert "classification/hotels/tfidf" in cli("train", *options, *task).out
    record = json.loads(cli("eval", "m", *task, "--json").out)["classification/hotels"]
    assert (record["scores"]["accuracy"], record["protocol"]["rows"]["total"]) == (1, 81)
