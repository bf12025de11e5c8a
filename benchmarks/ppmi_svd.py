"""PPMI + SVD beside a short script on SciPy and scikit-learn. Both start from ids, with a cold cache."""

import time
from argparse import Namespace
from functools import partial
from pathlib import Path

import numpy as np
from harness import Result, accuracy, alternate, arguments, peak_megabytes, plain_text
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

import wordlab
from wordlab.counting import Cooccurrences
from wordlab.plugins.models.ppmi_svd import PPMISVD


def with_wordlab(path: Path, window: int, args: Namespace) -> Result:
    corpus = wordlab.Corpus.build(path, threads=args.threads)
    started = time.perf_counter()
    Cooccurrences.count(corpus, window=window, threads=args.threads)
    counted = time.perf_counter()
    trained = wordlab.train(corpus, PPMISVD(dim=args.dim, window=window), threads=args.threads)  # finds those counts
    return measured(started, counted, trained.words, args)


def with_script(path: Path, window: int, args: Namespace) -> Result:
    corpus = wordlab.Corpus.build(path, threads=args.threads)
    size, kept = len(corpus.words), corpus.ids < len(corpus.words)
    lines = np.repeat(np.arange(len(corpus.offsets) - 1, dtype=np.int32), np.diff(corpus.offsets))[kept]
    ids = corpus.ids[kept].astype(np.int32)
    started = time.perf_counter()
    counts = csr_array((size, size), dtype=np.float32)
    for distance in range(1, window + 1):
        same = lines[:-distance] == lines[distance:]
        pairs = ids[:-distance][same], ids[distance:][same]
        counts += csr_array((np.ones(len(pairs[0]), np.float32), pairs), (size, size))
    counts = counts + counts.T
    counted = time.perf_counter()
    sums = counts.sum(axis=1)
    smoothed = sums**0.75 / (sums**0.75).sum()
    counts.data = np.log(counts.data / (np.repeat(sums, np.diff(counts.indptr)) * smoothed[counts.indices])).clip(0)
    counts.eliminate_zeros()
    with threadpool_limits(args.threads):
        left, values, _ = randomized_svd(counts, args.dim, n_iter=5, random_state=1)
    return measured(started, counted, wordlab.Vectors(corpus.words, left * values**0.5), args)


def measured(started: float, counted: float, vectors: wordlab.Vectors, args: Namespace) -> Result:
    times = {"counting seconds": counted - started, "PPMI and SVD seconds": time.perf_counter() - counted}
    return {**times, "peak MB": peak_megabytes(), **accuracy(vectors, args.pairs)}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--windows", nargs="+", type=int, default=[2, 5])
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--pairs", nargs="+", type=Path, default=[], help="more similarity benchmarks")
    args = parser.parse_args()
    with plain_text(args.corpus) as path:
        for window in args.windows:
            systems = {"wordlab": with_wordlab, "script": with_script}
            runs = {name: partial(system, path, window, args) for name, system in systems.items()}
            alternate(f"window {window}", runs, args.repeats)


if __name__ == "__main__":
    main()
