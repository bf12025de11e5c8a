"""Finds the settings in which runs differ, and groups the runs that differ only by seed."""

from collections.abc import Sequence
from dataclasses import dataclass

from wordlab.tracking.records import Record

SEED = "train.seed"
_NOT_SETTINGS = (SEED, "train.resume", "corpus.tokens", "corpus.lines", "corpus.vocabulary")


@dataclass
class Group:
    settings: dict[str, str]  # only those that differ; empty text where one does not apply
    records: list[Record]


def group(records: Sequence[Record]) -> list[Group]:
    """Groups in the order of their first runs."""
    keys = _differing(records)
    groups: dict[tuple[str, ...], Group] = {}
    for record in records:
        values = _values(record, keys)
        groups.setdefault(values, Group(dict(zip(keys, values, strict=True)), [])).records.append(record)
    return list(groups.values())


def _differing(records: Sequence[Record]) -> list[str]:
    """An option that only some plugins have, or the text's fingerprint, counts if nothing else tells runs apart."""
    keys = {key for record in records for key in record.params if not key.startswith("protocol.")}
    ordered = sorted(keys.difference(_NOT_SETTINGS), key=lambda key: ("." in key, key))
    chosen = [key for key in ordered if len({each.params[key] for each in records if key in each.params}) > 1]
    chosen = [key for key in chosen if key != "corpus.fingerprint"]
    for key in ordered:
        if not key.startswith("evaluator.") and _kinds(records, [*chosen, key]) > _kinds(records, chosen):
            chosen.append(key)
    return [key for key in ordered if key in chosen]


def _kinds(records: Sequence[Record], keys: list[str]) -> int:
    return len({_values(record, keys) for record in records})


def _values(record: Record, keys: list[str]) -> tuple[str, ...]:
    return tuple(record.params.get(key, "") for key in keys)
