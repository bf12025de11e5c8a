import numpy as np
import pytest
from scipy import sparse

from wordlab.counting import Pairs
from wordlab.counting.trainer import level_table
from wordlab.errors import InputError
from wordlab.kernels.glove import TILE, Blocks, Factors, level_counts, make_tiles
from wordlab.kernels.sparse import SparseRows
from wordlab.plugins.objectives.least_squares import LeastSquares

WORDS, CLASSES, LR = 45, 4, 0.05


def random_matrix(rows=WORDS, columns=WORDS):
    matrix = sparse.random_array((rows, columns), density=0.4, format="csr", dtype=np.float32, rng=0)
    matrix.data = np.exp(8 * matrix.data - 3)
    return matrix, SparseRows(matrix.indptr, matrix.indices, matrix.data, columns)


def tiled(rows):
    pieces = [make_tiles(rows, CLASSES, c + p * CLASSES, 2 * CLASSES) for c in range(CLASSES) for p in range(2)]
    offsets = np.cumsum([0] + [len(tiles) for tiles, _ in pieces[:-1]])
    bounds = np.array([bounds for _, bounds in pieces]) + offsets[:, None]
    return Blocks(np.concatenate([tiles for tiles, _ in pieces]), bounds.reshape(CLASSES, 2, -1))


def diagonal_tiles(blocks, diagonal):
    """Word ids (4,), context ids (4, 4) and levels (4, 4)."""
    for row in range(CLASSES):
        column = (row + diagonal) % CLASSES
        for bounds in blocks.bounds[row]:
            for tile in blocks.tiles[bounds[column] : bounds[column + 1]]:
                yield tile["words"] * CLASSES + row, tile["contexts"] * CLASSES + column, tile["levels"]


def test_tiles_hold_every_cell_once():
    matrix, rows = random_matrix()
    blocks, found = tiled(rows), np.zeros(matrix.shape)
    for diagonal in range(CLASSES):
        for words, contexts, levels in diagonal_tiles(blocks, diagonal):
            np.add.at(found, (words[:, None], contexts), level_counts()[levels] * (levels > 0))
    np.testing.assert_allclose(found, matrix.toarray(), rtol=2**-11)


def test_the_loss_has_the_derivative_that_it_reports():
    objective, counts, scores = LeastSquares(), np.array([0.5, 3, 40]), np.array([0.3, -1, 2])
    pairs = Pairs(None, None, counts, objective.target(counts), objective.weighting(counts))
    np.testing.assert_allclose(pairs.weights, [0.05**0.75, 0.3**0.75, 1])
    slope = (objective.loss(scores + 1e-6, pairs)[0] - objective.loss(scores - 1e-6, pairs)[0]) / 2e-6
    np.testing.assert_allclose(objective.loss(scores, pairs)[1], slope, rtol=1e-6)


def twin(w, c, tiles):
    """Rows are (vector, bias). Trains them in place, and returns the summed loss."""
    objective, w_sums, c_sums, total = LeastSquares(), np.ones_like(w), np.ones_like(c), 0
    for words, contexts, levels in tiles:
        counts = level_counts()[levels].astype(float)
        scores = np.einsum("qd,qkd->qk", w[words, :-1], c[contexts, :-1]) + w[words, -1:] + c[contexts, -1]
        pairs = Pairs(words, contexts, counts, np.log(counts), objective.weighting(counts) * (levels > 0))
        losses, derivative = objective.loss(scores, pairs)
        total += losses.sum()
        for i, four, descents in zip(words, contexts, -LR * derivative, strict=True):
            word_step = 0
            for j, descent in zip(four, descents, strict=True):
                word_step += descent * np.append(c[j, :-1], 1)
                step = descent * np.append(w[i, :-1], 1)
                c[j] += step / np.sqrt(c_sums[j])
                c_sums[j] += step**2
            w_sums[i] += word_step**2
            w[i] += word_step / np.sqrt(w_sums[i])
    return total


@pytest.mark.parametrize("dim", [1, 7, 15, 50, 97, 300])
def test_training_equals_its_twin(instruction_set, dim):
    blocks, factors = tiled(random_matrix()[1]), Factors(WORDS, dim, CLASSES, LR, np.random.default_rng(0))

    def rows():
        return [np.column_stack([factors.vectors(side), factors.biases(side)]).astype(float) for side in (0, 1)]

    expected, levels = rows(), level_table(LeastSquares())
    loss = sum(factors.train(blocks, diagonal, levels, lambda work: [work()]) for diagonal in (2, 0, 3, 1))
    tiles = [tile for diagonal in (2, 0, 3, 1) for tile in diagonal_tiles(blocks, diagonal)]
    assert loss == pytest.approx(twin(*expected, tiles), rel=1e-3)
    np.testing.assert_allclose(rows(), expected, atol=2e-3)


def test_wrong_arrays_never_reach_other_memory():
    factors, bounds = Factors(WORDS, 3, CLASSES, LR, np.random.default_rng(0)), np.zeros((CLASSES, 1, CLASSES + 1), int)
    bounds[:, :, 1:] = 1
    wild = Blocks(np.full(TILE.itemsize, 255, np.uint8).view(TILE), bounds)
    assert factors.train(wild, 0, level_table(LeastSquares()), lambda work: [work()]) > 0
    for call in (
        lambda: Blocks(wild.tiles, bounds * 2),
        lambda: factors.step(np.full((1, 5), 10**6), lambda scores: scores),
        lambda: make_tiles(random_matrix()[1], 3, 0, 3),
        lambda: SparseRows(np.array([0, 1]), np.array([5], np.int32), np.ones(1, np.float32), 5),
    ):
        with pytest.raises(InputError):
            call()


@pytest.mark.parametrize("width", [1, 7, 97, 300])
def test_sparse_product(instruction_set, width):
    matrix, rows = random_matrix(30, 50)
    dense = np.random.default_rng(0).random((50, width))
    np.testing.assert_allclose(rows.times(dense, 2), matrix @ dense, rtol=1e-5)
