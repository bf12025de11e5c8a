import csv
from pathlib import Path

from command_line import BARE, SMALL

from wordlab.comparison import compare
from wordlab.tracking.store import local_artifacts
from wordlab.tracking.tracker import open_tracker

PAIRS = ("evaluator=similarity", "evaluator.path=pairs.txt")


def test_a_sweep_is_compared_however_it_is_named(cli, store):
    cli("train", "-m", *SMALL, *PAIRS, "model.window=1,3", "train.seed=1,2", *store.overrides)
    runs, where = store.runs(), store.overrides[0]
    sweep = runs.pop("sweep model.window train.seed").info.run_id
    jobs = [run.info.run_id for run in runs.values()]
    latest = cli("compare", where).out
    assert sweep in latest and "3 of 4 items" in latest and "model.window" in latest and "model.dim" not in latest
    for targets in ([sweep], jobs, [sweep, jobs[0]], [store.options.experiment], [store.overrides[1]]):
        assert cli("compare", *targets, where).out.split("\n")[1:] == latest.split("\n")[1:]
    assert cli("compare", where, "-o", "table.csv").status == cli("compare", where, "-o", "table.md").status == 0
    rows = list(csv.DictReader(Path("table.csv").read_text().splitlines()))
    assert sorted((row["model.window"], row["runs"]) for row in rows) == [("1", "2"), ("3", "2")]
    assert Path("table.md").read_text() == compare(uri=store.options.uri).to_markdown()
    assert "Neighbours that changed" in cli("compare", "--neighbours", *jobs[:2], where).out

    # A later sweep that reuses those jobs has the same table, and gets the plots.
    parent = open_tracker(store.options)
    parent.start("again", {"sweep": {"model.window": "1,3", "train.seed": "1,2"}})
    parent.log_comparison(reused=jobs)
    assert parent.finish("FINISHED") is None
    files = {path.name: path for path in (local_artifacts(store.runs()["again"]) / "comparison").iterdir()}
    assert files.keys() == {"table.csv", "table.md", "score_by_model.window.png", "score_by_time.png"}
    assert files["table.csv"].read_text() == Path("table.csv").read_text()
    assert latest.splitlines()[-1] in store.runs()["again"].data.tags["mlflow.note.content"]


def test_two_models_are_compared_by_their_neighbours(cli):
    for seed in (1, 2):
        cli("train", *BARE, f"train.seed={seed}", f"output={seed}")
    assert cli("compare", "1", "2", "-o", "words.csv").status == 0
    assert Path("words.csv").read_bytes().startswith(b"\xef\xbb\xbf")  # or Excel garbles 红色
    assert "红色" in {row["word"] for row in csv.DictReader(Path("words.csv").read_text("utf-8-sig").splitlines())}
    assert len(cli("compare", "1", "2", "-n", "3").out.splitlines()) == 5


def test_mistakes_are_explained(cli, store):
    where = store.overrides[0]
    mistakes = {
        "There are no runs": [],
        "There is no run": ["0" * 32, where],
        "There is no experiment": ["nothing", where],
        "no finished run": [store.options.experiment, where],
        "two models": ["--neighbours", "text.txt"],
        "--force": ["-o", "text.txt"],
        "gives no format": ["-o", "table.xlsx"],
        "tracking.url": ["tracking.url=x"],
    }
    for message, arguments in mistakes.items():
        result = cli("compare", *arguments)
        assert result.status == 1 and message in result.err
    assert not Path("outputs").exists()
