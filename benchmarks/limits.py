"""This machine's rates of multiply-adds and of memory traffic, and the share of each that the kernels reach.

The arithmetic limit is BLAS's float32 matrix product. The bandwidth is that of negating an array in place, at the size
of a core's cache and of the weights. A kernel's work is counted from the corpus, and ignores the ends of lines.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from harness import arguments
from threadpoolctl import threadpool_limits

import wordlab
from wordlab.counting import Cooccurrences
from wordlab.plugins.models import CBOW, GloVe, SkipGram
from wordlab.plugins.objectives import HierarchicalSoftmax, NegativeSampling
from wordlab.predictive.subsampling import keep_probability

DIM, NEGATIVES, SUBSAMPLE = 100, 5, 1e-3
CONTEXT = 6  # words, on average, in a dynamic window of 5
ROW_BYTES = 2 * 4 * DIM  # read, and written back


def calls_per_second(make: Callable[[], Callable[[], object]], threads: int) -> float:
    """The sum over threads, each of which repeats a call of its own for half a second."""

    def rate(call: Callable[[], object]) -> float:
        started, calls = time.perf_counter(), 0
        while (seconds := time.perf_counter() - started) < 0.5:
            call()
            calls += 1
        return calls / seconds

    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(rate, [make() for _ in range(threads)]))


def machine(threads: int, weight_bytes: int) -> np.ndarray:
    """Multiply-adds a second, then bytes a second within the cache and over the weights."""

    def product() -> Callable[[], object]:
        matrix = np.ones((1024, 1024), np.float32)
        return partial(np.matmul, matrix, matrix.copy(), out=matrix.copy())

    def bandwidth(size: int, threads: int) -> float:
        def negation() -> Callable[[], object]:
            array = np.ones(size // 4, np.float32)
            return partial(np.negative, array, out=array)

        return 2 * size * calls_per_second(negation, threads)

    cached = threads * bandwidth(2**19, 1)  # calls so short would wait for the GIL on several threads
    return np.array([1024**3 * calls_per_second(product, threads), cached, bandwidth(weight_bytes // threads, threads)])


def kernels(corpus: wordlab.Corpus) -> dict[str, tuple]:
    """Each kernel's model and objective, and the scores that it takes and the rows that it updates in an epoch."""
    kept = corpus.counts * keep_probability(corpus.counts, SUBSAMPLE, "gensim")
    tree, noise = HierarchicalSoftmax(), NegativeSampling(NEGATIVES, 0.75)
    nodes = kept @ np.diff(tree.targets(corpus.counts).own.starts)
    cells, inputs = kept.sum() * (1 + NEGATIVES), kept.sum() * CONTEXT
    pairs = len(Cooccurrences.count(corpus, window=15, distance_weights="harmonic").values)
    return {
        "skipgram-ns": (SkipGram(DIM), noise, cells * CONTEXT, cells + inputs),
        "skipgram-hs": (SkipGram(DIM), tree, nodes * CONTEXT, nodes + inputs),
        "cbow-ns": (CBOW(DIM), noise, cells, cells + inputs),
        "cbow-hs": (CBOW(DIM), tree, nodes, nodes + inputs),
        "glove": (GloVe(DIM), None, pairs, 2 * 1.25 * pairs),  # with AdaGrad's sums; a word's row serves four pairs
    }


def main() -> None:
    args = arguments(__doc__).parse_args()
    corpus = wordlab.Corpus.build(args.corpus)
    for name, (model, objective, scores, rows) in kernels(corpus).items():
        options = {"epochs": 2, "threads": args.threads} | ({"subsample": SUBSAMPLE} if objective else {})
        runs = []
        for _ in range(args.repeats):
            first, second = (epoch["seconds"] for epoch in wordlab.train(corpus, model, objective, **options).history)
            limits = machine(args.threads, ROW_BYTES * len(corpus.words))
            work = np.array([3 * DIM * scores, ROW_BYTES * rows, ROW_BYTES * rows]) / (second - first)
            runs.append([work / limits, limits / 1e9])
        labels = "G multiply-adds/s", "GB/s in the cache", "GB/s over the weights"
        shares = zip(*np.median(runs, axis=0), labels, strict=True)
        print(f"{name:12}", ", ".join(f"{share:.0%} of {limit:.0f} {label}" for share, limit, label in shares))


if __name__ == "__main__":
    main()
