"""The engine against a float64 twin, and the examples that it plans against their definitions."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from wordlab.errors import InputError
from wordlab.kernels.engine import Engine
from wordlab.kernels.plan import CLoss, Layout, Pace, RowLists, Table, Targets, Text, Weights
from wordlab.plugins.objectives import HierarchicalSoftmax, NegativeSampling
from wordlab.predictive import spans as spanning
from wordlab.predictive.subsampling import keep_probability

WORDS = 23
COUNTS = 1000 // np.arange(1, WORDS + 1)
PACE = Pace(longest_span=64, step_rows=3, noise_sharing=3, noise_lifetime=4, noise_pool=20, row_words=4)
SKIPGRAM, CBOW = Layout(word_to_window=True, window=3), Layout(window_to_word=True, window=3)
LAYOUTS = {
    "skipgram": SKIPGRAM,
    "cbow": CBOW,
    "cbow-exact": replace(CBOW, exact_gradient=True),
    "dm-sum": replace(CBOW, document_in_window=True, combine="sum"),
    "dm-concatenate": replace(CBOW, document_in_window=True, combine="concatenate", preceding_only=True),
    "dbow-and-words": replace(SKIPGRAM, document_to_words=True),
}
OBJECTIVES = {"ns": NegativeSampling(), "hs": HierarchicalSoftmax()}


def text_of(lines, words=WORDS, keep=None):
    ids = np.array([word for line in lines for word in line], np.uint32)
    return Text(ids, np.cumsum([0, *map(len, lines)]), np.ones(words) if keep is None else keep)


def spans_of(text, length=64, lr=0.0):
    spans = spanning.cut(text.offsets, length, by_line=False)
    spans["seed"] = np.random.default_rng(0).integers(2**63, size=len(spans))
    spans["lr_start"] = spans["lr_stop"] = lr
    return spans


def random_weights(text, layout, targets, dim):
    rng = np.random.default_rng(dim)
    shapes = (len(text.keep) + 1, dim), (targets.rows, layout.slots, dim), (len(text.offsets) - 1, dim)
    tables = [rng.normal(size=shape) / dim**0.25 for shape in shapes]
    return Weights(*(Table.of(t[:, 0] if t.ndim == 3 and layout.slots == 1 else t) for t in tables))


def twin_loss(scores, positive, total):
    return (total * np.logaddexp(0, scores) - positive * scores).sum()


def twin_step(inputs, outputs, layout, sources, cells, lr, frozen_outputs=False):
    """One step in float64, in place. Document d is row -1 - d of `inputs`. Returns the loss."""
    (source_owners, rows), (owners, ids, positive, total) = sources, cells
    groups = [rows[source_owners == r] for r in range(source_owners.max() + 1)]
    combine = {"mean": lambda x: x.mean(0), "sum": lambda x: x.sum(0), "concatenate": np.ravel}[layout.combine]
    hidden = np.array([combine(inputs[group]) for group in groups])
    scores = (hidden[owners] * outputs[ids]).sum(axis=1)
    change = np.zeros_like(hidden)
    for r, t, g in zip(owners, ids, lr * (positive - total / (1 + np.exp(-scores))), strict=True):
        change[r] += g * outputs[t]
        if not frozen_outputs:
            outputs[t] += g * hidden[r]
    for group, add in zip(groups, change, strict=True):
        np.add.at(inputs, group, add.reshape(-1, inputs.shape[1]) / (len(group) if layout.exact_gradient else 1))
    return twin_loss(scores, positive, total)


def as_twin(weights):
    inputs = np.concatenate([weights.inputs.values, weights.documents.values[::-1]], dtype=np.float64)
    return inputs, weights.outputs.values.reshape(len(weights.outputs), -1).astype(np.float64)


def random_text():
    rng = np.random.default_rng(1)
    return text_of([rng.integers(WORDS + 2, size=n) for n in (9, 0, 1, 70, 2)])


@pytest.mark.parametrize("name", ["skipgram", "cbow-exact", "dm-sum", "dm-concatenate"])
def test_twin_descends_the_gradient_of_its_loss(name):
    layout, rng = LAYOUTS[name], np.random.default_rng(0)
    tables = [rng.normal(size=(9, 3)), rng.normal(size=(5, 3 * layout.slots))]
    sources = np.repeat([0, 1], 4), np.array([0, 1, 2, -1, 2, 3, 3, -1])
    layout = replace(layout, exact_gradient=layout.combine == "mean")
    cells = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 4]), np.array([1, 0, 1, 0]), np.array([1, 2.5, 1, 3])
    moved = [table.copy() for table in tables]
    twin_step(*moved, layout, sources, cells, lr=1e-7)
    for table, after in zip(tables, moved, strict=True):
        for index in np.ndindex(table.shape):
            start, losses = table[index], []
            for shift in (1e-5, -1e-5, 0):
                table[index] = start + shift
                losses.append(twin_step(*tables, layout, sources, cells, lr=0))
            assert (start - after[index]) / 1e-7 == pytest.approx((losses[0] - losses[1]) / 2e-5, abs=1e-4)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(
    ("layout", "dim"),
    [(name, 7) for name in LAYOUTS] + [(n, d) for n in ("skipgram", "dm-concatenate") for d in (1, 97, 300)],
)
def test_kernel_matches_twin(instruction_set, layout, dim, objective):
    layout, targets, text = LAYOUTS[layout], OBJECTIVES[objective].targets(COUNTS), random_text()
    weights, unwatched = (random_weights(text, layout, targets, dim) for _ in range(2))
    twin, losses = as_twin(weights), []
    loss, _ = Engine(text, layout, weights, targets, None, PACE).run(
        spans_of(text, lr=0.01),
        watch=lambda step: losses.append(twin_step(*twin, layout, step.inputs(), step.cells(), step.lr)),
    )
    assert loss == pytest.approx(sum(losses), rel=2e-5)
    Engine(text, layout, unwatched, targets, None, PACE).run(spans_of(text, lr=0.01))
    for got, same, expected in zip(as_twin(weights), as_twin(unwatched), twin, strict=True):
        np.testing.assert_allclose(got, expected, atol=2e-5)
        np.testing.assert_array_equal(got, same)
    assert not weights.inputs.padded[:, dim:].any()


@pytest.mark.parametrize(("dim", "window"), [(1, 1), (7, 3), (97, 8), (300, 3)])
@pytest.mark.parametrize("objective", [HierarchicalSoftmax(), *map(NegativeSampling, (1, 5, 7, 10, 15))], ids=repr)
def test_dense_tiles_match_twin(instruction_set, dim, window, objective):
    """The counts make paths of every length up to 22."""
    layout, text = replace(SKIPGRAM, window=window), random_text()
    targets = objective.targets(2 ** np.arange(WORDS)[::-1])
    weights, pace = random_weights(text, layout, targets, dim), Pace(64, by_target=True, row_words=14)
    twin, losses = as_twin(weights), []
    loss, _ = Engine(text, layout, weights, targets, None, pace).run(
        spans_of(text, lr=1e-4),  # a row that comes twice in a tile differs by the rate squared
        watch=lambda step: losses.append(twin_step(*twin, layout, step.inputs(), step.cells(), step.lr)),
    )
    assert loss == pytest.approx(sum(losses), rel=2e-5)
    for got, expected in zip(as_twin(weights), twin, strict=True):
        np.testing.assert_allclose(got, expected, atol=2e-5)


def test_going_by_target_gives_the_same_examples():
    text, layout = random_text(), replace(SKIPGRAM, dynamic_window=False)
    assert Counter(planned(text, layout, 7, by_target=True, step_rows=1)[0]) == Counter(planned(text, layout, 7)[0])


def test_arrays_changed_after_the_checks_do_not_reach_c():
    text, targets = random_text(), HierarchicalSoftmax().targets(COUNTS)
    engine, spans = Engine(text, CBOW, random_weights(text, CBOW, targets, 4), targets, None, PACE), spans_of(text)
    before = engine.run(spans)
    text.offsets[1:], targets.own.starts[1:] = 2**40, 2**40
    assert engine.run(spans) == before
    with pytest.raises(InputError, match="only be looked at"):
        engine.run(spans, watch=lambda step: step.score(np.zeros((len(step.words), 500), int)))


def test_subwords_and_frozen_rows_match_twin(instruction_set):
    targets, text = NegativeSampling().targets(COUNTS), random_text()
    weights = random_weights(text, CBOW, targets, 20)
    weights.subwords = RowLists(np.arange(WORDS + 1) * 2, (np.arange(2 * WORDS) // 3).astype(np.uint32))
    weights.frozen_inputs, weights.frozen_outputs = np.arange(WORDS + 1) % 2 == 0, True
    before, (inputs, outputs) = as_twin(weights), as_twin(weights)

    def watch(step):
        twin_step(inputs, outputs, CBOW, step.inputs(), step.cells(), step.lr, frozen_outputs=True)
        inputs[: WORDS + 1 : 2] = before[0][: WORDS + 1 : 2]

    Engine(text, CBOW, weights, targets, None, PACE).run(spans_of(text, lr=0.05), watch)
    after = as_twin(weights)
    np.testing.assert_allclose(after[0], inputs, atol=2e-5)
    assert (after[0][::2] == before[0][::2]).all() and (after[0][1] != before[0][1]).all()
    assert (after[1] == before[1]).all()


def test_private_rows_end_up_in_the_shared_table(instruction_set):
    targets, text = HierarchicalSoftmax().targets(COUNTS), random_text()
    results = []
    for pace in PACE, replace(PACE, private_rows=10, merge_steps=2):
        weights = random_weights(text, SKIPGRAM, targets, 20)
        Engine(text, SKIPGRAM, weights, targets, None, pace).run(spans_of(text, lr=0.05))
        results.append(weights.outputs.values)
    np.testing.assert_allclose(*results, atol=1e-5)


def test_numpy_and_c_forms_of_the_logistic_loss_agree(instruction_set):
    objective, text = HierarchicalSoftmax(), random_text()
    targets, results = objective.targets(COUNTS), []
    for loss in None, objective.learn:
        weights = random_weights(text, CBOW, targets, 20)
        total, examples = Engine(text, CBOW, weights, targets, loss, PACE).run(spans_of(text, lr=0.05))
        results.append(np.concatenate([[total / examples], *map(np.ravel, as_twin(weights))]))
    np.testing.assert_allclose(*results, atol=5e-5)


def planned(text, layout, length, targets=None, **changes):
    """Every example as (input rows, predicted word), and each output row's weight as noise."""
    targets = targets or Targets(rows=len(text.keep))
    examples, noise = [], np.zeros(targets.rows)

    def watch(step):
        owners, rows = step.inputs()
        examples.extend((tuple(rows[owners == r]), word) for r, word in zip(step.owners, step.words, strict=True))
        _, ids, positive, total = step.cells()
        np.add.at(noise, ids, total - positive)

    pace = replace(PACE, **{"longest_span": length, "step_rows": 64} | changes)
    Engine(text, layout, random_weights(text, layout, targets, 1), targets, None, pace).run(
        spans_of(text, length), watch
    )
    return examples, noise


@pytest.mark.parametrize("length", [1, 2, 7, 64])
def test_windows_cross_spans_and_dropped_words_but_not_lines(length):
    text = random_text()
    lines = [[w for w in line if w < WORDS] for line in np.split(text.ids, text.offsets[1:-1])]
    places = [(d, line, i) for d, line in enumerate(lines) for i in range(len(line))]
    windows = [(d, line[i], line[max(i - 3, 0) : i], line[i + 1 : i + 4]) for d, line, i in places]
    expected = {
        "skipgram": [((w,), c) for _, w, left, right in windows for c in left + right],
        "cbow": [((*left, *right), w) for _, w, left, right in windows if left or right],
        "dm-sum": [((-1 - d, *left, *right), w) for d, w, left, right in windows],
        "dm-concatenate": [((-1 - d, *[WORDS] * (3 - len(left)), *left), w) for d, w, left, _ in windows],
    }
    expected["dbow-and-words"] = expected["skipgram"] + [((-1 - d,), w) for d, w, _, _ in windows]
    for name, examples in expected.items():
        assert Counter(planned(text, replace(LAYOUTS[name], dynamic_window=False), length)[0]) == Counter(examples)


def test_dynamic_window_weights_fall_linearly_with_distance():
    examples, _ = planned(text_of([range(3000)], words=3000), replace(SKIPGRAM, window=5), 64)
    distances = np.bincount([abs(int(rows[0]) - int(word)) for rows, word in examples])
    np.testing.assert_allclose(distances / 6000, [0, 1, 0.8, 0.6, 0.4, 0.2], atol=0.02)


@pytest.mark.parametrize("exponent", [0.75, 0, -0.5])
def test_noise_follows_its_formula(exponent):
    text = text_of([np.arange(8000) % WORDS])
    examples, noise = planned(text, SKIPGRAM, 500, NegativeSampling(7, exponent).targets(COUNTS))
    assert noise.sum() == pytest.approx(7 * len(examples))
    np.testing.assert_allclose(noise / noise.sum(), COUNTS**exponent / (COUNTS**exponent).sum(), rtol=0.2)


@pytest.mark.parametrize(("rule", "chances"), [("paper", [0.25, 0.5, 1]), ("gensim", [0.3125, 0.75, 1])])
def test_subsampling_follows_its_formula(rule, chances):
    keep = keep_probability(np.array([800, 200, 0]), 0.05, rule)
    np.testing.assert_allclose(keep, chances)
    examples, _ = planned(text_of([[0, 1, 2] * 4000], keep=keep), Layout(document_to_words=True), 500)
    np.testing.assert_allclose(np.bincount([word for _, word in examples]) / 4000, chances, atol=0.02)
    assert (keep_probability(COUNTS, 0, rule) == 1).all()


def test_rows_beyond_32_bit_offsets():
    """The table is 17 GB of untouched zeros; only the rows in use take memory."""
    rows, dim = 2**32 // 4096 + 10, 4096
    try:
        outputs = Table(rows, dim)
    except MemoryError:
        pytest.skip("this system does not overcommit memory")
    text = text_of([[0, 1]], words=2)
    targets = Targets(rows, own=RowLists(np.arange(3), np.array([rows - 1, rows - 2], np.uint32)))
    weights = Weights(Table.of(np.ones((2, dim))), outputs)
    Engine(text, SKIPGRAM, weights, targets, None, PACE).run(spans_of(text, lr=0.5))
    assert (outputs.values[-2:] == 0.25).all() and not outputs.values[:16].any()


@pytest.mark.parametrize(
    "change",
    [
        {"text": Text(np.zeros(3), np.array([0, 3]), np.ones(WORDS))},
        {"text": Text(np.zeros(3, np.uint32), np.array([0, 9]), np.ones(WORDS))},
        {"text": Text(np.zeros(3, np.uint32), np.array([0, 3]), np.ones(99))},
        {"layout": replace(SKIPGRAM, window=0)},
        {"layout": replace(SKIPGRAM, combine="concatenate")},
        {"layout": LAYOUTS["dm-concatenate"]},
        {"targets": Targets(rows=2)},
        {"targets": Targets(rows=99)},
        {"targets": Targets(rows=WORDS, negatives=2)},
        {"targets": Targets(rows=WORDS, own=RowLists(np.arange(WORDS + 1), np.full(WORDS, WORDS, np.uint32)))},
        {"loss": CLoss(function=1234, abi_version=1)},
        {"loss": CLoss(function=None, abi_version=0)},
        {"loss": lambda step: step.score(np.full((len(step.words), 1), WORDS))},
        {"loss": lambda step: step.descend(step.words[:, None], np.zeros(1))},
        {"pace": replace(PACE, step_rows=0)},
        {"pace": replace(PACE, private_rows=99)},
        {"pace": replace(PACE, longest_span=5)},
    ],
)
def test_nothing_unsafe_reaches_c(change):
    text, targets = random_text(), Targets(rows=WORDS)
    weights = random_weights(text, SKIPGRAM, targets, 4)
    good = {"text": text, "layout": SKIPGRAM, "weights": weights, "targets": targets, "loss": None, "pace": PACE}
    with pytest.raises(InputError):
        Engine(**good | change).run(spans_of(text))
