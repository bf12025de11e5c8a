"""Inputs of the kinds that fuzz/run.py has found."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import toy
from fixtures.make_models import FOLDER, TEXTS

import wordlab
from wordlab.errors import InputError
from wordlab.runs import composition


@pytest.mark.parametrize(
    "change", [{"finished": 3}, {"finished": [[]]}, {"epoch": -1}, {"epoch": 9}, {"loss": "x"}, {"share": None}]
)
def test_a_checkpoint_with_a_damaged_position_is_refused(change, tmp_path):
    class Interrupter(wordlab.Monitor):
        def on_epoch(self, *_):
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        wordlab.train(toy.sentences(50), output=tmp_path, monitors=[Interrupter()])
    [file] = (tmp_path / ".checkpoints").iterdir()
    with np.load(file) as stored:
        arrays, record = dict(stored), json.loads(str(stored["record"]))
    record["position"] |= change
    np.savez(file, **arrays | {"record": json.dumps(record)})
    with pytest.raises(InputError, match="Cannot read the checkpoint"):
        wordlab.train(toy.sentences(50), output=tmp_path, resume=True)


@pytest.mark.parametrize("content", ["hydra:\n", "defaults: [[]]\n", "defaults: [{a: 1, b: 2}]\n"])
def test_a_misshapen_experiment_is_explained(content, tmp_path):
    (tmp_path / "mine.yaml").write_text(content)
    with pytest.raises(InputError, match="Cannot compose the config"), composition.hydra_session():
        composition.read("train", [f"experiment={tmp_path / 'mine.yaml'}"])


@pytest.mark.parametrize("values", ["range(1,9,0)", "range(1,inf)", "shuffle(range(1,1000000000000))"])
def test_an_endless_range_is_refused(values):
    with pytest.raises(InputError, match="100,000 values or more"), composition.hydra_session():
        composition.read("train", [f"train.seed={values}"], sweep=True)


@pytest.mark.parametrize(
    ("kind", "keys", "value"),
    [
        ("pv_dbow", ["config", "train"], 3),
        ("pv_dbow", ["config", "train", "epochs"], 2**31),
        ("pv_dm", ["config", "model", "options", "infer_epochs"], 10**30),
        ("lsa", ["weights"], ["x"]),
        ("lsa", ["weights"], ["projection", "term_weights"]),
    ],
)
def test_inference_from_a_damaged_manifest_is_refused(kind, keys, value, tmp_path):
    path = Path(shutil.copytree(FOLDER / kind, tmp_path / kind), "wordlab.json")
    node = manifest = json.loads(path.read_text())
    for key in keys[:-1]:
        node = node[key]
    node[keys[-1]] = value
    path.write_text(json.dumps(manifest))
    with pytest.raises(InputError):
        wordlab.load(path.parent).infer(TEXTS)
