import subprocess
import sys

import numpy as np
import pytest
from command_line import BARE, SMALL

import wordlab
from wordlab.tracking.models import model_path
from wordlab.tracking.store import store_uri


def test_a_run_id_stands_for_its_model(cli, store):
    cli("train", *SMALL, "evaluator=none", "output=model", *store.overrides)
    run_id, where = store.runs()["cbow negative_sampling"].info.run_id, f"--tracking-uri={store.options.uri}"
    expected = cli("similar", "model", "cat").out
    cli("train", *SMALL, "evaluator=none", "output=model", "tracking=none", "train.seed=9")
    for name in (run_id, f"runs:/{run_id}/model"):
        assert cli("similar", name, "cat", where).out == expected != cli("similar", "model", "cat").out
    assert cli("eval", run_id, "evaluator=similarity", "evaluator.path=pairs.txt", *store.overrides).status == 0
    assert "holds no model" in cli("similar", store.runs()[f"eval {run_id}"].info.run_id, "cat", where).err
    assert "There is no run" in cli("similar", "0" * 32, "cat", where).err
    assert "There are no runs" in cli("similar", run_id, "cat").err


def test_a_folder_needs_no_mlflow(cli):
    cli("train", *BARE, "output=model")
    code = "import sys, wordlab.cli as c; c.main(['similar', 'model', 'cat']); assert 'mlflow' not in sys.modules"
    assert b"dog" in subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout


def test_the_logged_model_loads_through_pyfunc(cli, store, monkeypatch):
    import mlflow.pyfunc
    import pandas

    cli("train", *SMALL, "evaluator=none", "output=model", *store.overrides)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store_uri(store.options))
    run_id = store.runs()["cbow negative_sampling"].info.run_id
    model, words = mlflow.pyfunc.load_model(f"runs:/{run_id}/model"), wordlab.load("model").words
    asked = ["cat", "红色"]
    for inputs in (asked, np.array(asked), {"word": asked}, pandas.DataFrame({"any": asked})):
        assert np.array_equal(model.predict(inputs), words[asked])
    texts = pandas.DataFrame({"id": [7], "text": ["cat 红色 unseen"]})
    assert np.allclose(model.predict(texts), words[asked].mean(axis=0), atol=1e-6)
    for inputs, message in ((["unseen"], "unseen"), ([3], "not a word"), ({"a": asked, "b": asked}, "Give one")):
        with pytest.raises(wordlab.WordlabError, match=message):
            model.predict(inputs)
    assert {path.suffix for path in model_path(run_id, store.options.uri).rglob("*")} == {"", ".json", ".npy"}
