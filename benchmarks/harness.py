"""What the benchmarks share: fresh processes, alternation, accuracy and the table of results."""

import argparse
import multiprocessing
import os
import resource
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Result = dict[str, float]  # keys that end in "seconds" are compared as ratios


def arguments(description: str | None, corpus: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    if corpus:
        parser.add_argument("corpus", type=Path, help="text with one sentence or paragraph a line; may be compressed")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each system; medians are reported")
    return parser


@contextmanager
def plain_text(path: Path) -> Iterator[Path]:
    """An uncompressed copy of a corpus, so that no system is timed on decompression."""
    from xopen import xopen

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "corpus.txt")
        with xopen(path, "rb") as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield copy


def token_lists(path: Path) -> list[list[str]]:
    """A corpus in memory, gensim's faster input, with lines cut at the 10,000 tokens that it reads of each."""
    with path.open(encoding="utf-8") as lines:
        return [words[i : i + 10_000] for words in map(str.split, lines) for i in range(0, len(words), 10_000)]


def peak_megabytes() -> float:
    """The most memory that this process, or any one of its children, has held so far."""
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def accuracy(vectors: Any, pairs: tuple[Path, ...] = ()) -> Result:
    """Google analogies, WordSim-353 and any further similarity files, for wordlab's or gensim's vectors."""
    from wordlab import Trained, Vectors
    from wordlab.plugins.evaluators import Analogy, Similarity

    trained = Trained(vectors if isinstance(vectors, Vectors) else Vectors.from_gensim(vectors))
    evaluators = [Analogy(), Similarity(), *(Similarity(path=str(path)) for path in pairs)]
    firsts = [evaluator.evaluate(trained)[0] for evaluator in evaluators]
    return {e.name: score for e in firsts if (score := e.scores[e.headline]) is not None}


def alternate(title: str, systems: dict[str, Callable[[], Result]], repeats: int) -> dict[str, Result]:
    """Runs the systems in turn, each time in a new process with an empty cache, and prints their medians.

    A system is a picklable function. The first is wordlab, and each ratio is another's time over its time.
    """
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # these can force a peer onto slow kernels
        os.environ.pop(name, None)
    runs: dict[str, list[Result]] = {name: [] for name in systems}
    for _ in range(repeats):
        for name, system in systems.items():
            with (
                tempfile.TemporaryDirectory() as cache,
                ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
            ):
                os.environ["WORDLAB_CACHE"] = cache
                runs[name].append(process.submit(system).result())
    medians = {name: {key: statistics.median(r[key] for r in rs) for key in rs[0]} for name, rs in runs.items()}
    print(f"\n{title}, median of {repeats}")
    ours = next(iter(medians.values()))
    for name, result in medians.items():
        cells = [
            f"{key} {value:.4g}"
            + (f" ({value / ours[key]:.1f}x)" if key.endswith("seconds") and result is not ours and key in ours else "")
            for key, value in result.items()
        ]
        print(f"  {name:<{max(map(len, medians))}}  {', '.join(cells)}", flush=True)
    return medians
