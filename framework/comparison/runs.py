"""A comparison of runs: a row for each group of seeds on each benchmark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from statistics import fmean, stdev

from wordlab.comparison import benchmarks, formats
from wordlab.comparison.benchmarks import Benchmark, Entry
from wordlab.comparison.bootstrap import CONFIDENCE
from wordlab.comparison.formats import Section
from wordlab.comparison.groups import SEED, Group, group
from wordlab.errors import InputError
from wordlab.tracking.records import Record, Selection, select


@dataclass
class Row:
    """Runs that differ only by seed, on one benchmark. None is undefined."""

    settings: dict[str, str]
    run_ids: list[str]  # the best run's first
    seconds: float | None  # the mean training time
    benchmark: str = ""  # empty for runs that were not evaluated
    metric: str = ""
    shared_items: int | None = None  # the items that every run covers, on which the scores are taken
    mean: float | None = None
    sd: float | None = None  # the sample standard deviation over the runs
    difference: float | None = None  # this mean minus the best one
    low: float | None = None  # the ends of that difference's interval
    high: float | None = None
    verdict: str = ""  # best, worse, within noise, or empty if there is no interval


@dataclass
class Comparison:
    """What `compare` returns. Printing it gives the tables that `wordlab compare` shows."""

    title: str
    rows: list[Row] = field(default_factory=list)  # for each benchmark, best first
    captions: dict[str, str] = field(default_factory=dict)  # for each benchmark, what its scores are
    notes: list[str] = field(default_factory=list)  # on runs that were left out

    def __str__(self) -> str:
        return formats.as_text(self._sections())

    def to_markdown(self) -> str:
        return formats.as_markdown(self._sections())

    def to_csv(self) -> str:
        """One table for all benchmarks, with numbers at full precision."""
        keys = list(self.rows[0].settings)
        rest = [each.name for each in fields(Row)][2:]
        lines = (
            [*row.settings.values(), len(row.run_ids), *(getattr(row, name) for name in rest), " ".join(row.run_ids)]
            for row in self.rows
        )
        return formats.as_csv([[*keys, "runs", *rest, "run_ids"], *lines])

    def _sections(self) -> list[Section]:
        sections = [Section(self.title)]
        for name, caption in self.captions.items():
            cells = [_cells(row) for row in self.rows if row.benchmark == name]
            columns = [key for key in cells[0] if any(each[key] for each in cells)]
            sections.append(Section(caption, [columns, *([each[key] for key in columns] for each in cells)]))
        return sections + [Section(note) for note in self.notes]


def compare(
    *targets: str, uri: str | None = None, experiment: str | None = None, benchmark: str | None = None
) -> Comparison:
    """Compares the runs that `targets` name: ids of runs, ids of sweeps and names of experiments.

    With no target it takes the latest sweep, of `experiment` if that is given. `uri` is the store, as in
    tracking.uri. `benchmark` keeps only the benchmarks with that text in their name.
    """
    if odd := [each for each in targets if not isinstance(each, str)]:
        raise InputError(f"{odd[0]!r} is not an id or a name. Pass each as its own string: compare(*run_ids).")
    return compare_selection(select(targets, uri and str(uri), experiment), benchmark)


def compare_selection(selection: Selection, only: str | None = None) -> Comparison:
    comparison = Comparison(selection.title)
    groups = group(list(_usable(selection.records, comparison.notes)))
    if not groups:
        raise InputError(
            " ".join([f"There is no finished run in {selection.title}.", *comparison.notes, "Train or name others."])
        )
    found = benchmarks.collect(groups)
    chosen = [each for each in found if (only or "") in each.name]
    if only and not chosen:
        names = ", ".join(each.name for each in found) or "none"
        raise InputError(f"No benchmark has {only!r} in its name. These runs were scored on: {names}.")
    for benchmark in chosen:
        benchmarks.score(benchmark)
        comparison.captions[benchmark.name] = _caption(benchmark)
        comparison.rows += [_row(benchmark, entry) for entry in benchmark.entries]
    for each in groups:
        if unscored := [record for record in each.records if not record.evaluations and not only]:
            comparison.captions[""] = "Not evaluated"
            comparison.rows.append(_plain_row(each, unscored))
    return comparison


def _usable(records: Sequence[Record], notes: list[str]) -> Iterator[Record]:
    """An exact repeat is no further evidence, and would shrink the spread."""
    seen: dict[str, Record] = {}
    for record in records:
        result = repr((sorted(record.params.items()), [each.scores for each in record.evaluations]))
        if record.status != "FINISHED" and not record.evaluations:
            notes.append(f"Left out {record.name} ({record.id}): {record.status.lower()}.")
        elif record.evaluations and (first := seen.setdefault(result, record)) is not record:
            notes.append(f"Left out {record.name} ({record.id}): the same settings, {SEED} and scores as {first.id}.")
        else:
            yield record


def _plain_row(of: Group, records: list[Record]) -> Row:
    seconds = [record.metrics["train/seconds"] for record in records if "train/seconds" in record.metrics]
    return Row(of.settings, [record.id for record in records], fmean(seconds) if seconds else None)


def _row(benchmark: Benchmark, entry: Entry) -> Row:
    row, best = _plain_row(entry.group, [record for record, _ in entry.runs]), benchmark.entries[0]
    row.benchmark, row.metric, row.shared_items = benchmark.name, benchmark.headline, benchmark.shared
    if entry.scores:
        ranked = sorted(zip(entry.scores, row.run_ids, strict=True), key=lambda pair: -benchmark.sign * pair[0])
        row.run_ids = [run_id for _, run_id in ranked]
        row.mean, row.sd = fmean(entry.scores), stdev(entry.scores) if entry.scores[1:] else None
        row.difference = row.mean - fmean(best.scores)
        row.verdict = "best" if entry is best else ""
    if entry.interval:
        row.low, row.high = entry.interval
        row.verdict = "within noise" if row.low <= 0 <= row.high else "worse"
    return row


def _caption(benchmark: Benchmark) -> str:
    start = f"{benchmark.name}: {benchmark.headline}"
    if benchmark.shared is None:
        return f"{start} as logged, each run on the items that it covers"
    return f"{start} on the {benchmark.shared:,} of {benchmark.items:,} items that all runs cover"


def _cells(row: Row) -> dict[str, str]:
    def number(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    return {key: value or "-" for key, value in row.settings.items()} | {
        "runs": str(len(row.run_ids)),
        "seconds": number(row.seconds, ".1f"),
        "mean": number(row.mean, ".3f") or ("undefined" if row.benchmark else ""),
        "sd": number(row.sd, ".3f"),
        "vs best": "" if row.verdict == "best" else number(row.difference, "+.3f"),
        f"{CONFIDENCE:.0%} interval": "" if row.low is None else f"{row.low:+.3f} to {row.high:+.3f}",
        "verdict": row.verdict,
        "best run": row.run_ids[0],
    }
