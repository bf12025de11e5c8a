from dataclasses import dataclass

import numpy as np
import pytest

import wordlab
from wordlab import Corpus, Trained, Vectors
from wordlab.errors import InputError
from wordlab.plugins.models import SkipGram
from wordlab.trained import UnknownTextWarning
from wordlab.training.job import Learned

TEXTS = [f"New York, w{i}." for i in range(30)] + ["", "Cats and dogs and cats and cats and cats and cats"]


@dataclass
class Counter(wordlab.Model):
    """An unregistered model whose document vectors are counts of words."""

    def fit(self, job):
        corpus, size = job.corpus, len(job.corpus.words)
        return Learned(np.eye(size, dtype=np.float32), documents=self.count(corpus.ids, corpus.offsets, size))

    def infer(self, trained, ids, offsets, threads):
        return self.count(ids, offsets, len(trained.words))

    def count(self, ids, offsets, size):
        return np.float32([np.bincount(text, minlength=size)[:size] for text in np.split(ids, offsets[1:-1])])


@pytest.fixture(scope="module")
def corpus():
    ids = [f"doc{i}" for i in range(len(TEXTS))]
    return Corpus.from_texts(TEXTS, ids=ids, tokenizer="words", phrases=True, phrase_threshold=1)


def test_raw_text_and_tokens_are_encoded_as_in_training_also_after_loading(corpus, tmp_path):
    wordlab.train(corpus, SkipGram(dim=4), "hierarchical_softmax", epochs=1, subsample=0, output=tmp_path)
    trained = wordlab.load(tmp_path)
    texts = ["NEW\nYork? Cats!", [], ("new", "york", "Cats"), "new", "york"]
    assert trained.tokenize(iter(texts)) == [["new_york", "cats"], [], ["new_york", "Cats"], ["new"], ["york"]]
    ids, offsets = trained.encode(texts)
    assert [trained.words.index_to_key[i] for i in ids] == ["new_york", "cats", "new_york"]
    assert (ids.dtype, offsets.dtype, offsets.tolist()) == (np.uint32, np.int64, [0, 2, 2, 3, 3, 3])
    assert (trained.model, type(trained.objective).__name__) == (SkipGram(dim=4), "HierarchicalSoftmax")
    with pytest.raises(InputError, match=r"word vectors only.*pooling=mean"):
        trained.infer(["cats"])
    with pytest.raises(InputError, match="no document vectors"):
        trained.similar_documents("cats")
    with pytest.raises(InputError, match="phrases are damaged"):
        Trained(trained.words, config=trained.config).encode(["cats"])


def test_a_document_model_infers_and_finds_documents_by_their_ids(corpus):
    trained = wordlab.train(corpus, Counter())
    with pytest.warns(UnknownTextWarning, match="1 of 32 texts") as caught:
        assert (trained.infer(TEXTS) == trained.documents.vectors).all()
    assert (caught[0].message.rows, caught[0].filename) == ([30], __file__)
    assert trained.similar_documents("Cats!", 1)[0][0] == trained.similar_documents(["cats"], 1)[0][0] == "doc31"
    with pytest.raises(InputError, match="no word that the model knows"):
        trained.similar_documents("zebra")
    with pytest.raises(InputError, match=r"Write \['cats'\]"):
        trained.infer("cats")


@pytest.mark.parametrize(("counts", "shares"), [(np.array([999, 1]), [0.999, 0.001]), (None, [2 / 3, 1 / 3])])
def test_pooling_follows_its_formula(counts, shares):
    trained = Trained(Vectors(["a", "b"], [[3, 0], [0, 3]]), counts=counts)
    with pytest.warns(UnknownTextWarning):
        assert trained.infer(["a x a b", "x"], pooling="mean").tolist() == [[2, 1], [0, 0]]
    weighted = trained.infer([["a", "a", "b"]], pooling="weighted")
    np.testing.assert_allclose(weighted[0], [2, 1] * (1e-3 / (1e-3 + np.array(shares))), rtol=1e-6)
    assert weighted.dtype == np.float32 and trained.infer([], pooling="mean").shape == (0, 2)
    for options, message in ({}, "pooling=mean"), ({"pooling": "max"}, "mean, weighted"), ({"threads": 0}, "too small"):
        with pytest.raises(InputError, match=message):
            trained.infer(["a"], **options)


def test_a_pooled_vector_does_not_depend_on_the_batch():
    rng = np.random.default_rng(0)
    trained = Trained(Vectors(map(str, range(50)), rng.normal(size=(50, 7))))
    texts = rng.integers(60, size=(20, 40)).astype(str).tolist()
    alone = [trained.infer([text], pooling="weighted")[0] for text in texts]
    assert (trained.infer(texts, pooling="weighted") == alone).all()


def test_pooling_uses_the_vectors_made_for_unseen_words():
    class Spelled(Vectors):
        def __contains__(self, key):
            return True

        def get_vector(self, key, norm=False):
            return np.float32([len(key)])

    assert Trained(Spelled(["a"], [[1]])).infer(["seven a"], pooling="mean").tolist() == [[3]]


def test_one_hot_vectors_pool_sparsely(corpus):
    trained = wordlab.train(corpus, "one_hot")
    pooled = trained.pool(["cats and cats and", "new york"])
    assert sorted(pooled.data) == [0.5, 0.5, 1]
    assert (trained.infer(["cats and cats and", "new york"], pooling="mean") == pooled.toarray()).all()


def test_unsegmented_new_text_is_refused_by_a_model_of_chinese_words():
    chinese = wordlab.Trained(wordlab.Vectors(["酒店", "很", "好", "，"], np.eye(4)))
    assert chinese.pool(["酒店 很 好"]).tolist() == [pytest.approx([1 / 3, 1 / 3, 1 / 3, 0])]
    with pytest.raises(InputError, match="not split into words"):
        chinese.pool(["这家酒店的服务很好 ， 房间也很干净整洁"])
