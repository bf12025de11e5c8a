"""Time for each token, and memory, on a corpus and on one ten times its size. Needs Linux.

The large corpus is made of copies of the given one. In each further copy, half of the rarer words get a spelling of
their own, so sentences keep their structure, the frequent words their shares, and the vocabulary its long tail.
Both sizes are trained with the same `--min-count`. Lines are cut so that the large corpus has `--documents` of them.
"""

import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Result, alternate, arguments

import wordlab
from wordlab import registry

MODELS = ["skipgram", "cbow", "pv_dbow", "glove"]
SHARED_WORDS = 20_000  # the most frequent, which every copy spells alike


def write_copies(source: wordlab.Corpus, path: Path, copies: int, lines: int) -> None:
    """Writes `copies` copies, each of `lines` lines of equal length."""
    words, rng = np.array([word.encode() for word in source.all_words], object), np.random.default_rng(0)
    with path.open("wb") as file:
        for copy in range(copies):
            spelled = words.copy()
            if copy:
                spelled[SHARED_WORDS:][rng.random(len(words))[SHARED_WORDS:] < 0.5] += b"~%d" % copy
            file.writelines(b" ".join(spelled[ids].tolist()) + b"\n" for ids in np.array_split(source.ids, lines))


def anonymous_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().partition("RssAnon:")[2].split()[0]) / 1024


@contextmanager
def anonymous_peak(result: Result) -> Iterator[None]:
    """Samples the memory that no file backs. The kernel's own peak includes mapped files."""
    done, result["peak MB"] = threading.Event(), anonymous_megabytes()

    def sample() -> None:
        while not done.wait(0.01):
            result["peak MB"] = max(result["peak MB"], anonymous_megabytes())

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield
    finally:
        done.set()
        sampler.join()


def measure(path: Path, name: str, min_count: int, threads: int) -> Result:
    """One epoch, from an empty cache. For GloVe, the counting is first measured by itself."""
    model, result = registry.create("model", name), Result()
    with anonymous_peak(result):
        started = time.perf_counter()
        corpus = wordlab.Corpus.build(path, min_count=min_count, threads=threads)
        result["read ns/token"] = (time.perf_counter() - started) * 1e9 / len(corpus.ids)
        if name == "glove":
            result |= measure_counting(corpus, model, threads)
        trained = wordlab.train(corpus, model, epochs=1, threads=threads, monitors=[wordlab.Monitor()])
    tables = [*trained.weights.values(), *([] if trained.documents is None else [trained.documents.vectors])]
    return result | {
        "epoch ns/token": trained.history[-1]["seconds"] * 1e9 / len(corpus.ids),
        "weights MB": sum(table.nbytes for table in tables) / 2**20,
        "word vectors MB": trained.words.vectors.nbytes / 2**20,
        "M tokens": len(corpus.ids) / 1e6,
        "k words": len(corpus.words) / 1e3,
        "k documents": (len(corpus.offsets) - 1) / 1e3,
    }


def measure_counting(corpus: wordlab.Corpus, model: Any, threads: int) -> Result:
    from wordlab.counting.cooccurrences import Cooccurrences

    before, started, result = anonymous_megabytes(), time.perf_counter(), Result()
    with anonymous_peak(result):
        pairs = len(Cooccurrences.from_options(corpus, model, threads, lambda note: None).values)
    return {
        "count ns/token": (time.perf_counter() - started) * 1e9 / len(corpus.ids),
        "counting MB": result["peak MB"] - before,
        "budget MB": model.memory_mb,
        "M pairs": pairs / 1e6,
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--min-count", type=int, default=1)
    parser.set_defaults(repeats=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORDLAB_CACHE"] = folder
        source, paths = wordlab.Corpus.build(args.corpus), {size: Path(folder, size) for size in ("usual", "large")}
        for path, copies in zip(paths.values(), (1, args.copies), strict=True):
            write_copies(source, path, copies, args.documents // args.copies)
        for name in args.models:
            runs = {size: partial(measure, path, name, args.min_count, args.threads) for size, path in paths.items()}
            usual, large = alternate(name, runs, args.repeats).values()
            ratios = (f"{key} {large[key] / usual[key]:.2f}x" for key in large if key.endswith("ns/token"))
            print(
                f"  large / usual: {', '.join(ratios)}; peak - weights: {large['peak MB'] - large['weights MB']:.0f} MB"
            )


if __name__ == "__main__":
    main()
