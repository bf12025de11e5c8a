import pickle

import numpy as np
import pandas as pd
import pytest
from labelled import reviews, word_vectors
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from wordlab import WordlabError
from wordlab.plugins.models.pv_dbow import PVDBOW
from wordlab.sklearn import Embedder
from wordlab.trained import UnknownTextWarning

TEXTS, LABELS = map(list, zip(*reviews(), strict=True))


def small(model=None, **options):
    return Embedder(model or PVDBOW(dim=8), **{"epochs": 20, "subsample": 0, "threads": 1} | options)


def test_grid_search_over_nested_and_flat_parameters():
    embedder = small()
    pipeline = Pipeline([("embed", embedder), ("classify", LogisticRegression())])
    grid = {"embed__model__dim": [np.int64(6)], "embed__objective__negatives": [3], "embed__lr": [0, 0.05]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(TEXTS, LABELS)
    unlearned, learned = search.cv_results_["mean_test_score"]
    assert unlearned < 0.6 < 0.9 < learned
    best = search.best_estimator_["embed"].trained_
    assert (best.words.vector_size, best.objective.negatives, embedder.model.dim) == (6, 3, 8)


def test_parameters():
    embedder = Embedder().set_params(model__dim=7, model="cbow")
    assert (type(embedder.model).__name__, clone(embedder).get_params()["model__dim"]) == ("CBOW", 7)
    assert clone(embedder).set_params(**embedder.get_params()).model == embedder.model
    with pytest.raises(WordlabError, match="Did you mean 'dim'"):
        embedder.set_params(model__dims=3)
    with pytest.raises(WordlabError, match="model__dim"):
        embedder.set_params(dim=3)
    with pytest.raises(WordlabError, match="takes no objective"):
        Embedder("one_hot").set_params(objective__negatives=3)


@pytest.mark.parametrize("model", [PVDBOW(dim=8), "cbow"])
def test_a_fitted_embedder_pickles(model):
    embedder = small(model).fit(TEXTS)
    expected = embedder.transform(TEXTS[:5])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(embedder)).transform(TEXTS[:5]), expected)


def test_every_form_of_texts_gives_the_same_vectors():
    lists, index = [text.split() for text in TEXTS], range(len(TEXTS), 0, -1)
    expected = small(epochs=2).fit_transform(TEXTS)
    for texts in lists, np.array(TEXTS), np.array(TEXTS)[:, None], pd.Series(lists, index), pd.DataFrame({"t": TEXTS}):
        np.testing.assert_array_equal(small(epochs=2).fit_transform(texts), expected)
    np.testing.assert_array_equal(small(epochs=2).fit_transform(iter(TEXTS)), expected)


def test_missing_texts_keep_their_rows_in_a_data_frame():
    frame = pd.DataFrame({"text": pd.array([None, *TEXTS], "string"), "stars": 1}, index=range(5, 156))
    columns = make_column_transformer((small(), "text"), remainder="passthrough").set_output(transform="pandas")
    with pytest.warns(UnknownTextWarning):
        result = columns.fit_transform(frame)
    assert result.shape == (151, 9)
    assert result.loc[5].tolist() == [0] * 8 + [1]


def test_pretrained_vectors_are_pooled_untouched(tmp_path):
    trained = word_vectors()
    trained.save(tmp_path / "model")
    for pretrained in trained, trained.words, tmp_path / "model":
        result = clone(Embedder(pretrained=pretrained)).fit_transform(["Good1, bad2!"])
        np.testing.assert_allclose(result[0], trained.words[["good1", "bad2"]].mean(axis=0), rtol=1e-6)


def test_one_hot_stays_sparse():
    assert Embedder("one_hot").fit(TEXTS).transform(["good1 any2"]).nnz == 2


def test_misuse():
    with pytest.raises(NotFittedError):
        small().transform(TEXTS)
    with pytest.raises(WordlabError, match="2 columns"):
        small().fit(pd.DataFrame({"a": TEXTS, "b": TEXTS}))
    with pytest.raises(WordlabError, match="one string"):
        small().fit("a text")
