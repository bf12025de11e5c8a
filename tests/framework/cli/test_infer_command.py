from pathlib import Path

import numpy as np
from command_line import BARE

import wordlab


def test_infer_writes_a_row_for_each_text_and_replaces_nothing_unasked(cli):
    assert cli("train", *BARE, "corpus.tokenizer=words", "corpus.phrases=true", "output=model").status == 0
    Path("new.csv").write_text('n,story\n1,"Cat,\ndog"\n2,\n3,red\n')
    command = "infer", "model", "new.csv", "out.npy", "--text-column=story"
    assert "pooling=mean" in cli(*command).err and not Path("out.npy").exists()
    assert "No known word in 1 of 3 texts" in cli(*command, "pooling=mean").err
    words = wordlab.load("model").words
    np.testing.assert_allclose(np.load("out.npy"), [words["cat", "dog"].mean(0), [0] * 8, words["red"]], atol=1e-6)
    assert "--force" in cli(*command, "--pooling", "weighted").err
    assert cli(*command, "--pooling", "weighted", "--force").status == 0
    assert "does not end in .npy" in cli("infer", "model", "out.npy", "new.csv", "--force").err
    assert "Give either" in cli("infer", "model", "new.csv").err


def test_nearest_documents_have_the_tables_ids(cli):
    pets, colours, farm = "cat dog " * 20, "red blue " * 20, "cow horse " * 20
    Path("table.csv").write_text(f"name,text\npets,{pets}\nblank,\ncolours,{colours}\nfarm,{farm}\n")
    options = "corpus.path=table.csv", "corpus.id_column=name", "train.epochs=30", "train.subsample=0"
    assert cli("train", *options, "model=pv_dbow", "evaluator=none", "tracking=none", "output=m").status == 0
    assert wordlab.load("m").documents.index_to_key == ["pets", "blank", "colours", "farm"]
    for key, text in ("pets", pets), ("colours", colours):
        assert cli("infer", "m", "--nearest", text, "-n", 1).out.split()[::2] == [key]
