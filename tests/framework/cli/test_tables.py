from wordlab.cli import tables
from wordlab.runs.outcome import Outcome
from wordlab.tracking.options import TrackingOptions

RECORD = {
    "headline": "accuracy",
    "scores": {"accuracy": 0.85, "accuracy_low": 0.7, "accuracy_high": 0.9, "coverage": 1.0}
    | {"gain": -0.01, "gain_low": -0.05, "gain_high": 0.03},
    "protocol": {"method": "logistic regression", "labels": ["差", "good"], "confusion": [[8, 2], [1, 9]]},
}


def lines(capsys):
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_eval_joins_intervals_to_their_scores_and_draws_the_confusion_matrix(capsys):
    tables.print_benchmark("classification/mine", RECORD)
    assert lines(capsys) == [
        "classification/mine (method=logistic regression)",
        "accuracy coverage gain",
        "total 0.850 [0.700, 0.900] 1.000 -0.010 [-0.050, +0.030]",
        "true \\ predicted 差 good",
        "差 8 2",
        "good 1 9",
    ]


def test_the_closing_table_gives_the_gain_on_the_baseline(capsys):
    tables.print_run(Outcome("run", "model", 1.0, 10.0, scores={"task": RECORD}), TrackingOptions())
    shown = lines(capsys)
    assert "task accuracy 0.850 [0.700, 0.900] (100% covered), gain on the baseline -0.010 [-0.050, +0.030]" in shown
    assert shown[-2:] == ["差 8 2", "good 1 9"]
