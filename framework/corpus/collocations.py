"""Finds the pairs of words that occur together more often than chance would have it.

    mikolov  (n(ab) - min_count) / (n(a) n(b)) * N    Mikolov et al. 2013, equation 6
    npmi     ln(p(ab) / (p(a) p(b))) / -ln p(ab)      Bouma 2009, if n(ab) >= min_count

So that thresholds mean what they do in gensim's Phrases, N is the number of distinct words and pairs, and counts
go by spelling: n("new york_times") includes "new_york times" and the word "new_york_times".
"""

from typing import NamedTuple

import numpy as np

from wordlab.corpus.encoded import Encoded
from wordlab.corpus.options import CorpusOptions
from wordlab.corpus.phrases import DELIMITER, Pairs
from wordlab.kernels import pairs
from wordlab.parallel import threaded_map

_SHARD_PAIRS = 1 << 22  # sorted at a time, which bounds the memory
_MOST_SHARDS, _MOST_THREADS = 256, 4
_BASE = 0x9E3779B97F4A7C15


class Scoring(NamedTuple):
    score: str
    threshold: float
    min_count: int

    @classmethod
    def of(cls, options: CorpusOptions) -> "Scoring":
        usual = 0.5 if options.phrase_score == "npmi" else 10.0
        threshold = usual if options.phrase_threshold is None else options.phrase_threshold
        return cls(options.phrase_score, threshold, options.phrase_min_count)


def find(text: Encoded, words: list[str], scoring: Scoring, threads: int) -> Pairs:
    """The pairs that score above the threshold, in order of id. `words` are all those of `text`."""
    keys, together, alone, distinct = _count(text, words, scoring.min_count, min(threads, _MOST_THREADS))
    first, second = (alone[ids].astype(np.float64) for ids in pairs.halves(keys))
    if scoring.score == "npmi":
        tokens = text.ids.size
        joint = together / tokens
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = np.log(joint / ((first / tokens) * (second / tokens))) / -np.log(joint)
    else:
        scores = (together - scoring.min_count) / (first * second) * distinct
    firsts, seconds = pairs.halves(np.sort(keys[scores > scoring.threshold]))
    return [(words[a], words[b]) for a, b in zip(firsts.tolist(), seconds.tolist(), strict=True)]


def _count(text: Encoded, words: list[str], least: int, threads: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The keys and counts of the pairs seen `least` times or more, the words' counts, and N."""
    spellings = _Spellings(words)
    shards = min(max(threads, -(-text.ids.size // _SHARD_PAIRS)), _MOST_SHARDS)
    shard_of = (spellings.heads % shards).astype(np.uint8)  # whatever is spelled alike shares a shard
    alone = np.array(text.counts)

    def count_shard(shard: int) -> tuple[np.ndarray, np.ndarray, int]:
        members = np.flatnonzero(shard_of == shard)
        keys = pairs.collect(text.ids, text.offsets[1:], shard_of, shard, int(text.counts[members].sum()))
        keys, counts = _runs(keys)
        distinct = keys.size + members.size
        if (compounds := members[spellings.scales[members] != _BASE]).size:
            hashes = np.concatenate([spellings.of_pairs(keys), spellings.hashes[compounds]])
            totals, repeats = _pooled(hashes, np.concatenate([counts, text.counts[compounds]]))
            counts, alone[compounds] = np.split(totals, [keys.size])
            distinct -= repeats
        return keys[counts >= least], counts[counts >= least], distinct

    with threaded_map(count_shard, range(shards), threads) as counted:
        keys, counts, distinct = zip(*counted, strict=True)
    return np.concatenate(keys), np.concatenate(counts), alone, sum(distinct)


def _runs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys and their counts. Unlike np.unique, it sorts in place."""
    keys.sort()
    starts = _starts(keys)
    return keys[starts], np.diff(starts, append=keys.size)


def _pooled(hashes: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, int]:
    """For each item, the total count of those with its hash; and the number of items that repeat a hash."""
    order = np.argsort(hashes)
    starts = _starts(hashes[order])
    totals = np.empty_like(counts)
    totals[order] = np.repeat(np.add.reduceat(counts[order], starts), np.diff(starts, append=order.size))
    return totals, order.size - starts.size


def _starts(ordered: np.ndarray) -> np.ndarray:
    changes = np.ones(ordered.size, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return np.flatnonzero(changes)


class _Spellings:
    """A 64-bit hash of each word, polynomial in its parts between delimiters, so a pair's follows from its words'."""

    def __init__(self, words: list[str]) -> None:
        compounds = {i: word.split(DELIMITER) for i, word in enumerate(words) if DELIMITER in word}
        index = dict(zip(words, range(len(words)), strict=True)) if compounds else {}
        numbered = {i: [index.setdefault(part, len(index)) for part in parts] for i, parts in compounds.items()}
        self.hashes = np.random.default_rng(0).integers(2**64, size=max(len(index), len(words)), dtype=np.uint64)
        self.scales = np.full(len(words), _BASE, np.uint64)  # _BASE to the power of the number of parts
        self.heads = np.arange(len(words))  # a number for the first part
        random = self.hashes.tolist() if compounds else []
        for i, parts in numbered.items():
            value, scale = 0, 1
            for part in parts:
                value, scale = (value * _BASE + random[part]) % 2**64, scale * _BASE % 2**64
            self.hashes[i], self.scales[i], self.heads[i] = value, scale, parts[0]

    def of_pairs(self, keys: np.ndarray) -> np.ndarray:
        firsts, seconds = pairs.halves(keys)
        return self.hashes[firsts] * self.scales[seconds] + self.hashes[seconds]
