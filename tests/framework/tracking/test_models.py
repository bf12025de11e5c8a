from command_line import SMALL


def test_a_run_id_stands_for_its_model(cli, store):
    cli("train", *SMALL, "evaluator=none", "output=model", *store.overrides)
    run_id, where = store.runs()["skipgram negative_sampling"].info.run_id, f"--tracking-uri={store.options.uri}"
    expected = cli("similar", "model", "cat").out
    cli("train", *SMALL, "evaluator=none", "output=model", "tracking=none", "train.seed=9")
    for name in (run_id, f"runs:/{run_id}/model"):
        assert cli("similar", name, "cat", where).out == expected != cli("similar", "model", "cat").out
    assert cli("eval", run_id, "evaluator=similarity", "evaluator.path=pairs.txt", *store.overrides).status == 0
    assert "holds no model" in cli("similar", store.runs()[f"eval {run_id}"].info.run_id, "cat", where).err
    assert "There is no run" in cli("similar", "0" * 32, "cat", where).err
    assert "There are no runs" in cli("similar", run_id, "cat").err
