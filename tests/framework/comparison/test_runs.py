import csv
import io
import math
import secrets

import numpy as np
import pytest
from scipy import stats

from wordlab.comparison.report import plot
from wordlab.comparison.runs import compare_selection
from wordlab.contracts import Evaluation
from wordlab.errors import InputError
from wordlab.tracking.records import Record, Selection

NAN = math.nan


def answers(items, name="analogy/set", headline="accuracy", **protocol):
    items = np.array(items, float)
    return Evaluation(name, {headline: None if np.isnan(items).all() else np.nanmean(items)}, headline, protocol, items)


def run(params, *evaluations, seed=1, status="FINISHED"):
    params = {"train.seed": str(seed), "train.epochs": "5", **params}
    return Record(secrets.token_hex(16), "job", status, params, {"train/seconds": float(seed)}, list(evaluations))


def table(*records, only=None):
    return compare_selection(Selection("title", list(records)), only)


def test_seeds_are_averaged_and_only_differing_settings_are_shown():
    cbow, glove = {"model": "cbow", "objective.negatives": "5"}, {"model": "glove", "objective.x_max": "10"}
    runs = [run(glove, answers([0, 0, 0, 1])), run(cbow, answers([1, 1, 0, 0])), run(cbow, answers([1] * 4), seed=3)]
    best, other = table(*runs).rows
    assert (best.settings, best.mean, best.seconds, best.verdict) == ({"model": "cbow"}, 0.75, 2, "best")
    assert best.sd == pytest.approx(0.5 / math.sqrt(2)) and best.run_ids == [runs[2].id, runs[1].id]
    assert (other.settings, other.sd, other.difference) == ({"model": "glove"}, None, -0.5)


def test_an_edited_corpus_is_another_setting():
    rows = table(*(run({"corpus.path": "a", "corpus.fingerprint": f}, answers([1])) for f in "xy")).rows
    assert [row.settings for row in rows] == [{"corpus.fingerprint": "x"}, {"corpus.fingerprint": "y"}]


def test_runs_are_scored_on_the_items_that_all_cover():
    items = {"narrow": [1, 1, 0, NAN, NAN], "wide": [1, 1, 1, 0, 0], "none": [NAN] * 5}
    rows = table(*(run({"k": key}, answers(each)) for key, each in items.items())).rows
    assert [(row.settings["k"], row.mean) for row in rows] == [("wide", 1), ("narrow", 2 / 3), ("none", None)]
    assert rows[0].shared_items == 3


def test_runs_with_no_item_in_common_are_undefined():
    result = table(run({"k": "a"}, answers([1, NAN])), run({"k": "b"}, answers([NAN, 1])))
    assert [row.mean for row in result.rows] == [None, None] and "0 of 2 items" in str(result)


def test_the_interval_is_paired():
    best = (np.random.default_rng(0).random(4000) < 0.5).astype(float)
    worse = best * (np.arange(4000) >= 60)  # a gap that unpaired scores could not tell from noise
    row = table(run({"k": "a"}, answers(best)), run({"k": "b"}, answers(worse))).rows[1]
    expected = stats.norm.interval(0.95, (worse - best).mean(), stats.sem(worse - best))
    assert (row.low, row.high) == pytest.approx(expected, abs=5e-4) and row.verdict == "worse"


def test_the_interval_holds_the_luck_of_the_seeds():
    shares = {"a": (0.4, 0.7, 0.55), "b": (0.5, 0.5, 0.5)}
    runs = [
        run({"k": key}, answers(np.arange(2000) < 2000 * share), seed=seed)
        for key in shares
        for seed, share in enumerate(shares[key])
    ]
    assert table(*runs).rows[1].verdict == "within noise"


def test_a_correlation_is_rescored_by_its_evaluator():
    rng, runs = np.random.default_rng(0), []
    ratings = rng.random(80)
    for noise, unknown in ((0.1, slice(0, 10)), (2, slice(70, 80))):
        items = np.column_stack([ratings, ratings + noise * rng.normal(size=80)])
        items[unknown] = NAN
        scores = {"spearman": stats.spearmanr(items, nan_policy="omit")[0]}
        runs.append(run({"k": str(noise)}, Evaluation("renamed/set", scores, "spearman", {}, items)))
    rows = table(*runs).rows
    assert [row.mean for row in rows] == pytest.approx(
        [stats.spearmanr(r.evaluations[0].items[10:70])[0] for r in runs]
    )
    assert rows[1].low < rows[1].difference < rows[1].high < 0


@pytest.mark.parametrize("items", [None, np.array([5.0, 6.0])])
def test_scores_that_cannot_be_recomputed_stay_as_logged(items):
    result = table(*(run({"k": str(x)}, Evaluation("gone/set", {"error": x}, "error", {}, items)) for x in (0.3, 0.1)))
    assert [(row.mean, row.low) for row in result.rows] == [(0.1, None), (0.3, None)] and "as logged" in str(result)


def test_different_files_of_one_name_are_not_paired():
    rows = table(*(run({"k": key}, answers([1, 0], checksum=key)) for key in "ab")).rows
    assert [row.benchmark for row in rows] == ["analogy/set", "analogy/set (2)"]


def test_failed_repeated_and_unevaluated_runs_are_accounted_for():
    failed = run({"k": "c"}, status="FAILED")
    result = table(run({"k": "a"}, answers([1])), run({"k": "a"}, answers([1])), run({"k": "b"}), failed)
    assert [(row.benchmark, len(row.run_ids)) for row in result.rows] == [("analogy/set", 1), ("", 1)]
    assert "the same settings" in result.notes[0] and f"{failed.id}): failed" in result.notes[1]
    with pytest.raises(InputError, match="no finished run"):
        table(failed)
    with pytest.raises(InputError, match="scored on: analogy/set"):
        table(run({}, answers([1])), only="nothing")


def test_text_stays_text_in_every_format():
    values = ["=1+1", "@x", "-a", "-0.5", "a|b<i>*c*", 'x;"y",\nz\x1b', "$\\bad{$"]
    result = table(*(run({"path": value}, answers([1, 0])) for value in values))
    cells = [row["path"] for row in csv.DictReader(io.StringIO(result.to_csv()))]
    assert cells == ["'=1+1", "'@x", "'-a", *values[3:]]
    assert r"| a\|b\<i\>\*c\* |" in result.to_markdown() and "\x1b" not in str(result) + result.to_markdown()


def test_a_plot_has_a_line_for_each_value_of_the_other_settings():
    shares = {("a", "100"): 3, ("a", "20"): 1, ("b", "100"): 4, ("b", "20"): 2}
    rows = table(*(run({"m": m, "dim": dim}, answers(np.arange(4) < n)) for (m, dim), n in shares.items())).rows
    (axes,) = plot(rows, "dim", ["m"]).axes
    lines = [each.lines[0].get_xydata().tolist() for each in axes.containers]
    assert lines == [[[20, 0.25], [100, 0.75]], [[20, 0.5], [100, 1]]]
