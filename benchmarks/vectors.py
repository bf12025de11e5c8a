"""Times vector files, queries and evaluators beside gensim, in alternating runs, and prints the ratios.

python benchmarks/vectors.py [MODEL] [--repeats 3]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

import wordlab
from wordlab.plugins.evaluators import Analogy, Similarity

Task = Callable[[], object]


def random_vectors(words: int, dim: int) -> wordlab.Vectors:
    """Random vectors whose keys include the benchmarks' words, so that every question is asked."""
    random = np.random.default_rng(0)
    asked = sorted({word.lower() for item in Analogy().read()[0] + Similarity().read()[0] for word in item})
    keys = (asked + [f"word{i}" for i in range(words)])[:words]
    return wordlab.Vectors(keys, random.normal(0, 0.3, (words, dim)))


def tasks(ours: wordlab.Vectors, folder: Path) -> dict[str, tuple[Task, Task]]:
    """Each job, as wordlab does it and as gensim does. Both read the files that gensim wrote."""
    theirs, trained, data = ours.to_gensim(), wordlab.Trained(ours), files("wordlab.plugins.evaluators.data")
    text, binary = str(folder / "gensim.txt"), str(folder / "gensim.bin")
    queries = ours.index_to_key[:1000]
    return {
        "write text": (lambda: ours.write(folder / "wordlab.txt"), lambda: theirs.save_word2vec_format(text)),
        "read text": (lambda: wordlab.Vectors.read(text), lambda: KeyedVectors.load_word2vec_format(text)),
        "write binary": (
            lambda: ours.write(folder / "wordlab.bin"),
            lambda: theirs.save_word2vec_format(binary, binary=True),
        ),
        "read binary": (
            lambda: wordlab.Vectors.read(binary),
            lambda: KeyedVectors.load_word2vec_format(binary, binary=True),
        ),
        f"{len(queries):,} queries in a batch": (
            lambda: ours.most_similar_batch(queries),
            lambda: [theirs.most_similar(query) for query in queries],
        ),
        "one query, 100 times": (
            lambda: [ours.most_similar(query) for query in queries[:100]],
            lambda: [theirs.most_similar(query) for query in queries[:100]],
        ),
        "Google analogies": (
            lambda: Analogy(candidates=30_000).evaluate(trained),
            lambda: theirs.evaluate_word_analogies(str(data / "google.txt"), restrict_vocab=30_000),
        ),
        "WordSim-353": (
            lambda: Similarity(candidates=300_000).evaluate(trained),
            lambda: theirs.evaluate_word_pairs(str(data / "wordsim353.tsv"), restrict_vocab=300_000),
        ),
    }


def seconds(task: Task) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="a model folder or vector file; default: random vectors")
    parser.add_argument("--words", type=int, default=73_000, help="how many random vectors")
    parser.add_argument("--dim", type=int, default=100, help="their dimensions")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    vectors = wordlab.load(args.model).words if args.model else random_vectors(args.words, args.dim)
    print(f"{len(vectors):,} x {vectors.vector_size}; median seconds of {args.repeats} alternating runs")
    print(f"{'':26}{'wordlab':>10}{'gensim':>10}{'ratio':>9}")
    with tempfile.TemporaryDirectory() as scratch:
        for name, pair in tasks(vectors, Path(scratch)).items():
            runs = []
            for _ in range(args.repeats):
                if name.startswith("write"):  # each run writes a new file
                    for file in Path(scratch).iterdir():
                        file.unlink()
                runs.append([seconds(task) for task in pair])
            ours, theirs = map(statistics.median, zip(*runs, strict=True))
            print(f"{name:26}{ours:10.4f}{theirs:10.4f}{theirs / ours:8.1f}x", flush=True)


if __name__ == "__main__":
    main()
