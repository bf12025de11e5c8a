"""The closing tables, on standard output."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from wordlab.cli.output import printable, say
from wordlab.comparison.formats import aligned
from wordlab.options import flatten
from wordlab.runs.outcome import Outcome, Report
from wordlab.tracking.options import TrackingOptions

_MOST_LABELS = 20  # a wider confusion matrix fits no terminal


def print_table(rows: Iterable[Sequence[str]], indent: str = "") -> None:
    for line in aligned(rows, indent):
        print(line)


def number(value: float | None, form: str = ".3f", missing: str = "undefined") -> str:
    return missing if value is None else format(value, form)


def print_run(outcome: Outcome, tracking: TrackingOptions) -> None:
    rows = [("time", f"{outcome.seconds:.1f} s"), ("words/s", number(outcome.words_per_second, ",.0f"))]
    rows += [("loss", f"{outcome.loss:.4f}")] if outcome.loss is not None else []
    rows += [(name, _summary(record)) for name, record in outcome.scores.items()]
    rows += [(f"near {word}", " ".join(near)) for word, near in outcome.neighbours.items()]
    rows += [(name, _short(path)) for name, path in (("model", outcome.folder), ("map", outcome.map)) if path]
    print_table([*rows, *ui_rows(outcome, tracking)])
    for name, record in outcome.scores.items():
        if "gain" in record["scores"] and "confusion" in record["protocol"]:  # a baseline's is left to `eval`
            print(f"\n{printable(name)}")
            _print_confusion(record["protocol"])


def print_sweep(report: Report, folder: Path, tracking: TrackingOptions) -> None:
    jobs = report.jobs
    names = list(dict.fromkeys(name for job in jobs for name in job.scores))
    rows = [["job", "status", "seconds", "words/s", "loss", *names]]
    for job in jobs:
        status = "failed" if job.errors else "reused" if job.reused else "finished"
        speed = [number(job.seconds, ".1f", "-"), number(job.words_per_second, ",.0f", "-")]
        scores = [_headline(job.scores[name]) if name in job.scores else "-" for name in names]
        rows.append([job.name, status, *speed, number(job.loss, ".4f", "-"), *scores])
    print_table(rows)
    print()
    print_table([*report.best, ("models", _short(str(folder))), *ui_rows(report.parent, tracking)])


def print_benchmark(name: str, record: dict[str, Any]) -> None:
    """The protocol, then a row for each part and a column for each measure, from keys like `part/measure`."""
    protocol = {key: value for key, value in record["protocol"].items() if key not in ("labels", "confusion")}
    print(printable(f"{name} ({', '.join(map('='.join, flatten(protocol)))})"))
    scores, parts = record["scores"], defaultdict[str, dict[str, str]](dict)
    bounds = {f"{key}_{end}" for key in scores for end in ("low", "high")}
    for key in (key for key in scores if key not in bounds):
        part, _, measure = key.rpartition("/")
        parts[part or "total"][measure] = _score(scores, key)
    measures = list(dict.fromkeys(measure for row in parts.values() for measure in row))
    rows = [[part, *(row.get(measure, "") for measure in measures)] for part, row in parts.items()]
    print_table([["", *measures], *rows], indent="  ")
    _print_confusion(record["protocol"])


def ui_rows(outcome: Outcome, tracking: TrackingOptions) -> list[tuple[str, str]]:
    return [("run id", outcome.run_id), ("open the UI", tracking.ui_command())] if outcome.run_id else []


def report_errors(outcome: Outcome, prefix: str = "") -> int:
    """Prints what went wrong, and returns the exit status."""
    try:
        sys.stdout.flush()  # errors come last, where they are seen
    finally:
        for error in outcome.errors:
            say(f"error: {prefix}{error}")
        if outcome.errors and outcome.folder:
            say(f"The model is saved in {outcome.folder}")
    return int(bool(outcome.errors))


def _score(scores: dict[str, float | None], key: str) -> str:
    """A score, with its interval if `<key>_low` and `<key>_high` give one."""
    value, low, high = (scores.get(key + end) for end in ("", "_low", "_high"))
    form = "+.3f" if key == "gain" else ".3f"
    return number(value, form) + ("" if low is None or high is None else f" [{low:{form}}, {high:{form}}]")


def _headline(record: dict[str, Any]) -> str:
    coverage = record["scores"].get("coverage")
    return _score(record["scores"], record["headline"]) + ("" if coverage is None else f" ({coverage:.0%} covered)")


def _summary(record: dict[str, Any]) -> str:
    gain = f", gain on the baseline {_score(record['scores'], 'gain')}" if "gain" in record["scores"] else ""
    seen = record["scores"].get("test_texts_seen")
    exposure = f"; the model trained on {seen:.0%} of the test texts" if seen else ""
    return f"{record['headline']} {_headline(record)}{gain}{exposure}"


def _print_confusion(protocol: dict[str, Any]) -> None:
    labels, counts = protocol.get("labels"), protocol.get("confusion")
    if not (labels and counts):
        return
    if len(labels) > _MOST_LABELS:
        print(f"  The confusion matrix of {len(labels)} labels is in `wordlab eval --json` and MLflow's scores.json.")
        return
    rows = [[str(label), *map(str, row)] for label, row in zip(labels, counts, strict=True)]
    print_table([["true \\ predicted", *map(str, labels)], *rows], indent="  ")


def _short(path: str) -> str:
    return str(Path(path).relative_to(Path.cwd())) if Path(path).is_relative_to(Path.cwd()) else path
