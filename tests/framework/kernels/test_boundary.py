"""Arguments that are odd or wrong end in a result or an exception, never in a crash.

These tests are sharpest under .ci/sanitize, where any step outside an array ends the process.
"""

import itertools
from contextlib import suppress

import numpy as np
import pytest

from wordlab.errors import InputError
from wordlab.kernels import ngrams, pairs, ranking, tables, text, vector_text
from wordlab.kernels.cooccurrence import Index
from wordlab.kernels.engine import Engine
from wordlab.kernels.glove import LEVELS, TILE, Blocks, Factors, make_tiles
from wordlab.kernels.plan import Layout, Pace, RowLists, Table, Targets, Text, Weights
from wordlab.kernels.sparse import SparseRows
from wordlab.predictive import spans

IDS, STARTS, ROLES = np.uint32([0, 1, 2, 1, 0, 2]), np.int64([0, 2, 3, 6]), np.ones(text.CODE_POINTS, np.uint8)
ROWS, COLUMNS = np.ones((3, 5), np.float32), IDS.astype(np.int32)
SPARSE = STARTS, COLUMNS, np.ones(6, np.float32), 3


def train_glove(words, dim, classes, tiles, bounds, diagonal, levels):
    factors = Factors(words, dim, classes, 0.1, np.random.default_rng(0))
    factors.train(Blocks(tiles, bounds), diagonal, levels, lambda work: [work()])


def step_glove(runs, gradient):
    Factors(3, 4, 1, 0.1, np.random.default_rng(0)).step(runs, lambda scores: gradient)


CALLS = {  # a function, and arguments that suit it
    "ngrams": (ngrams.ngram_buckets, [b"\x80ab\xe4", b""], 1, 4, 7),
    "collect": (pairs.collect, IDS, STARTS, np.zeros(3, np.uint8), 0, 6),
    "tally": (pairs.tally, IDS, 0, np.zeros(3, np.int64), np.zeros(3, np.int64)),
    "join": (lambda rules, *lines: pairs.Joiner(rules)(*lines), IDS.reshape(2, 3), IDS, STARTS),
    "candidates": (lambda block, *rest: ranking.best_candidates([block], *rest), ROWS, 3, 2),
    "answers": (
        lambda block, *rest: ranking.best_answers([block], *rest), ROWS, 3, COLUMNS, COLUMNS.reshape(2, 3), 0.1,
    ),
    "draw": (lambda weights, seed: tables.Sampler(weights).draw((9,), seed), np.ones(4), 1),
    "huffman": (tables.huffman_paths, np.int64([5, 3, 3, 1])),
    "split": (text.split, b"a \xe4\xb8\xad\xf4", ROLES),
    "cut": (text.last_cut, b"a \xe4\xb8\xad\xf4", ROLES),
    "renumber": (text.renumber, IDS, IDS),
    "lexicon": (lambda *stream: text.Lexicon().add(*stream), b"a\xffb\xfe" + b"c" * 13, STARTS[:3]),
    "parse": (vector_text.parse_rows, b"a 1 2\nb 1e 2\n", 2, 5),
    "format": (vector_text.format_rows, b"a\n\nc\n", ROWS, " "),
    "count": (
        lambda ids, offsets, counts, *rows: Index(ids, offsets, counts).count(*rows, True, True),
        IDS, STARTS, np.int64([2, 2, 2]), 0, 3, np.ones(2),
    ),
    "product": (lambda *given: SparseRows(*given[:4]).times(given[4], 1), *SPARSE, ROWS),
    "tiles": (lambda *given: make_tiles(SparseRows(*given[:4]), *given[4:]), *SPARSE, 1, 1, 1),
    "glove": (
        train_glove, 3, 4, 1, np.full(2 * TILE.itemsize, 255, np.uint8).view(TILE), np.int64([[[0, 2]]]), 0,
        np.ones((LEVELS, 2), np.float32),
    ),
    "glove step": (step_glove, np.ones((2, 5), np.int64), np.ones((2, 4), np.float32)),
}  # fmt: skip


def spoiled(value):
    """Near misses of an argument."""
    if isinstance(value, int):
        yield from (0, -1, value - 1, value + 1, 2**63 - 1, -(2**63))
    elif isinstance(value, bytes):
        yield from (value[:size] for size in range(len(value)))
    elif isinstance(value, np.ndarray):
        yield from (value[:0], value[:-1].copy(), value[..., :-1].copy(), value[::-1], value[::-1].copy(), value[None])
        if value.dtype.kind in "iuf":
            yield value.astype(np.float16)
            odd = [np.nan, np.inf, -1, 0] if value.dtype.kind == "f" else [0, 200, -1, 2**16]
            for place, number in itertools.product((0, value.size // 2, -1), odd):
                changed = value.copy()
                changed.flat[place] = np.array(number).astype(value.dtype)
                yield changed
                yield np.ma.masked_array(changed, changed != value)  # its min and max pass over the change


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", CALLS)
def test_each_argument_may_be_spoiled(name, instruction_set):
    function, *good = CALLS[name]

    def call(arguments):
        function(
            *(
                each.copy() if each is twin and hasattr(each, "flat") else each
                for each, twin in zip(arguments, good, strict=True)
            )
        )

    call(good)
    refused = 0
    for place, value in enumerate(good):
        for other in spoiled(value):
            try:
                call([*good[:place], other, *good[place + 1 :]])
            except (ValueError, TypeError, ArithmeticError, IndexError, MemoryError):
                refused += 1
    assert refused


def random_engine(rng):
    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def lists(limit):
        starts = np.cumsum([0, *rng.integers(1, pick(2, 40), words)])
        return RowLists(starts, rng.integers(limit, size=starts[-1], dtype=np.uint32))

    words, dim, flags = pick(1, 2, 30), pick(1, 16, 17, 130), [pick(False, True) for _ in range(4)]
    layout = Layout(*flags, pick(1, 2, 40), pick(False, True), pick(False, True), pick("mean", "sum"))
    layout = pick(
        layout,
        Layout(window_to_word=True, document_in_window=flags[0], window=pick(1, 3), combine="concatenate"),
        Layout(window_to_word=True, window=layout.window, preceding_only=flags[0]),
    )
    offsets = np.cumsum([0, *rng.choice([0, 1, 2, 90], 6), 1])
    corpus = Text(rng.integers(words + 1, size=offsets[-1], dtype=np.uint32), offsets, np.full(words, pick(1, 0.5)))
    targets = Targets(words, pick(None, lists(words)), None, np.ones(words), pick(0, 1, 70))
    weights = Weights(
        Table(words + 1, dim), Table(words, dim, layout.slots), Table(len(offsets) - 1, dim),
        pick(None, lists(words)) if layout.slots == 1 else None, pick(None, rng.random(words + 1) < 0.5),
    )  # fmt: skip
    counts = "longest_span", "step_rows", "noise_sharing", "noise_lifetime", "row_words", "merge_steps"
    sizes = {name: pick(1, 2, 50) for name in counts}
    pace = Pace(**sizes, mix_spans=pick(False, True), noise_pool=pick(0, 500), private_rows=pick(0, words))

    def in_numpy(step):
        ids = rng.integers(words, size=(len(step.words), pick(1, 3, 9)))
        step.descend(ids, step.score(ids))
        return 0

    engine = Engine(corpus, layout, weights, targets, pick(None, None, in_numpy), pace)
    return engine, spans.cut(offsets, pace.longest_span, by_line=False), weights


def test_the_engine_takes_any_plan_that_passes_its_checks(instruction_set):
    rng, examples = np.random.default_rng(0), 0
    for _ in range(150):
        engine, work, weights = random_engine(rng)
        work["lr_start"] = 0.1
        examples += engine.run(work)[1]
        assert not weights.inputs.padded.any() and not weights.outputs.padded.any()  # zeros have no gradient
        work[rng.choice(["start", "stop", "line"])] += rng.choice([-1, 1, 2**62])
        with suppress(InputError):
            engine.run(work)
    assert examples > 10_000
