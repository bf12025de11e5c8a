"""Scores groups of runs on one benchmark, over the items that all of them cover."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from wordlab import registry
from wordlab.comparison.bootstrap import Rescore, interval, resample
from wordlab.comparison.groups import Group
from wordlab.contracts import Evaluation
from wordlab.errors import WordlabError
from wordlab.tracking.records import Record

_LOWER_IS_BETTER = ("error", "loss", "perplexity")  # endings of a headline's name


@dataclass
class Entry:
    """One group on one benchmark."""

    group: Group
    runs: list[tuple[Record, Evaluation]]
    scores: list[float] = field(default_factory=list)  # for each run; none where the score is undefined
    interval: tuple[float, float] | None = None  # of its mean minus the best group's


@dataclass
class Benchmark:
    name: str
    headline: str
    entries: list[Entry] = field(default_factory=list)  # best first, once scored
    shared: int | None = None  # items that all runs cover; None if the scores are those that were logged
    items: int | None = None

    @property
    def sign(self) -> int:
        return -1 if self.headline.endswith(_LOWER_IS_BETTER) else 1


def collect(groups: Sequence[Group]) -> list[Benchmark]:
    """Each benchmark that a run was scored on. Files that share a name and differ in content stay apart."""
    found: dict[tuple[object, ...], Benchmark] = {}
    versions: Counter[str] = Counter()
    for group in groups:
        for record in group.records:
            for each in record.evaluations:
                shape = None if each.items is None else each.items.shape
                key = (each.name, each.headline, str(each.protocol.get("checksum")), shape)
                if key not in found:
                    versions[each.name] += 1
                    suffix = f" ({versions[each.name]})" if versions[each.name] > 1 else ""
                    found[key] = Benchmark(each.name + suffix, each.headline)
                entries = found[key].entries
                if not entries or entries[-1].group is not group:
                    entries.append(Entry(group, []))
                entries[-1].runs.append((record, each))
    return list(found.values())


def score(benchmark: Benchmark) -> None:
    """Fills in scores and intervals, and ranks the entries. A run that covers nothing hides no item from the rest."""
    for entry in benchmark.entries:
        defined = [(record, each) for record, each in entry.runs if math.isfinite(_logged(each))]
        entry.runs, entry.scores = defined or entry.runs, [_logged(each) for _, each in defined]
    scored = [entry for entry in benchmark.entries if entry.scores]
    if scored and (rescore := _find_rescore([each for entry in scored for _, each in entry.runs])):
        _score_shared_items(benchmark, scored, rescore)
    benchmark.entries.sort(key=lambda entry: _rank(entry, benchmark.sign))


def _score_shared_items(benchmark: Benchmark, entries: list[Entry], rescore: Rescore) -> None:
    shared = np.all([_covered(each) for entry in entries for _, each in entry.runs], axis=0)
    benchmark.shared, benchmark.items = int(shared.sum()), len(shared)
    items = [[np.asarray(each.items)[shared] for _, each in entry.runs] for entry in entries]
    for entry, runs in zip(entries, items, strict=True):
        scores = [rescore(each) if shared.any() else math.nan for each in runs]
        entry.scores = scores if np.isfinite(scores).all() else []
    if len(entries) > 1 and benchmark.shared > 1:
        draws = resample(items, rescore)
        best = min(range(len(entries)), key=lambda number: _rank(entries[number], benchmark.sign))
        for number, entry in enumerate(entries):
            if entry.scores and number != best:
                entry.interval = interval(draws[:, number] - draws[:, best])


def _rank(entry: Entry, sign: int) -> float:
    return -sign * fmean(entry.scores) if entry.scores else math.inf


def _logged(evaluation: Evaluation) -> float:
    value = evaluation.scores.get(evaluation.headline)
    return math.nan if value is None else value


def _covered(evaluation: Evaluation) -> np.ndarray:
    items = np.asarray(evaluation.items)
    return ~np.isnan(items).any(axis=tuple(range(1, items.ndim)))


def _find_rescore(evaluations: list[Evaluation]) -> Rescore | None:
    """The installed evaluator's rule that gives back every logged score, so a changed plugin cannot mislead."""
    if evaluations[0].items is None:
        return None
    for rescore in _rules(evaluations[0].name):
        with suppress(Exception):  # another evaluator's rule may fail in any way on these items
            again = [rescore(np.asarray(each.items)[_covered(each)]) for each in evaluations]
            if np.allclose(again, [_logged(each) for each in evaluations], rtol=1e-5, atol=1e-7):
                return rescore
    return None


def _rules(benchmark: str) -> Iterator[Rescore]:
    """The rule of the evaluator that the benchmark is named after. If there is none such, every evaluator's."""
    owner, installed = benchmark.partition("/")[0], registry.names("evaluator")
    for name in [owner] if owner in installed else installed:
        with suppress(WordlabError):
            yield registry.load("evaluator", name).rescore
