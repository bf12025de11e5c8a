"""Folders in the stored format, one of each kind, must go on loading.

A failure here means that saved models break. If that is intended, raise `storage.VERSION`, update docs/format.md,
and write the folders again by running this file.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import wordlab
from wordlab import registry

MODELS = Path(__file__).parents[1] / "fixtures" / "models"
KINDS = {  # model, its options, objective
    "skipgram": ("skipgram", {"dim": 2}, None),
    "huffman": ("cbow", {"dim": 2}, "hierarchical_softmax"),
    "subwords": ("skipgram", {"dim": 2, "subwords": True, "buckets": 20}, None),
    "pv_dm": ("pv_dm", {"dim": 2}, None),
    "pv_dbow": ("pv_dbow", {"dim": 2}, None),
    "one_hot": ("one_hot", {}, None),
}
TEXT = ["new york is big", "北京 is big", "new york is far", "北京 is far", "cats like milk", "cats like fish"]


def answers(trained):
    asked = [word for word in ("new_york", "北京", "catsup") if word in trained.words]
    return {
        "tokens": trained.tokenize(["New York is far"]),
        "words": {word: trained.words[word].tolist() for word in asked},
        "documents": None if trained.documents is None else trained.documents.vectors.tolist(),
    }


@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_model_gives_its_answers(kind):
    trained, expected = wordlab.load(MODELS / kind), json.loads((MODELS / "answers.json").read_bytes())[kind]
    found = answers(trained)
    assert found["tokens"] == expected["tokens"] == [["new_york", "is", "far"]]
    assert found["documents"] == expected["documents"]
    assert found["words"] == {word: pytest.approx(vector) for word, vector in expected["words"].items()}
    assert registry.describe(trained.model)["name"] == KINDS[kind][0]
    if trained.documents is not None:
        assert np.abs(trained.infer(["cats like milk"])).sum() > 0


def write_models():
    phrases = {"phrases": 1, "phrase_min_count": 2, "phrase_score": "npmi", "phrase_threshold": 0.99}
    corpus = wordlab.Corpus.from_texts([*TEXT, "milk like fish"], tokenizer="words", min_count=1, **phrases)
    shutil.rmtree(MODELS, ignore_errors=True)
    expected = {}
    for kind, (model, options, objective) in KINDS.items():
        trained = wordlab.train(corpus, registry.create("model", model, options), objective, threads=1)
        trained.history = []  # its seconds would differ each time
        trained.save(MODELS / kind)
        (MODELS / kind / ".wordlab.lock").unlink(missing_ok=True)
        expected[kind] = answers(trained)
    (MODELS / "answers.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write_models()
