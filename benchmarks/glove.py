"""GloVe from text to vectors, with a cold cache, beside Stanford's vocab_count, cooccur, shuffle and glove."""

import os
import re
import subprocess
import tempfile
import time
from argparse import Namespace
from functools import partial
from pathlib import Path

import numpy as np
from harness import Result, accuracy, alternate, arguments, peak_megabytes, plain_text

RECORD = np.dtype([("word", "i4"), ("context", "i4"), ("count", "f8")])  # cooccur's output; ids start at 1


def with_wordlab(path: Path, args: Namespace) -> Result:
    import wordlab
    from wordlab.plugins.models.glove import GloVe
    from wordlab.plugins.objectives.least_squares import LeastSquares

    started = time.perf_counter()
    model, objective = GloVe(dim=args.dim, window=args.window), LeastSquares(x_max=args.x_max)
    trained = wordlab.train(
        path, model, objective, epochs=args.epochs, lr=0.05, threads=args.threads, seed=time.time_ns()
    )
    return measured(time.perf_counter() - started, trained.history[-1]["loss"]) | accuracy(trained.words, args.pairs)


def with_stanford(path: Path, args: Namespace) -> Result:
    from wordlab import Vectors

    with tempfile.TemporaryDirectory() as name:
        folder, started = Path(name), time.perf_counter()
        stanford_counts(path, folder, args)
        run(args, folder, "shuffle -memory 4.0", folder / "counts", "shuffled")
        log = run(
            args,
            folder,
            "glove -input-file shuffled -vocab-file vocab -save-file vectors -binary 0 -eta 0.05 "
            f"-threads {args.threads} -x-max {args.x_max} -iter {args.epochs} -vector-size {args.dim}",
            path,
            "log",
        )
        result = measured(time.perf_counter() - started, float(re.findall(r"cost: (\S+)", log)[-1]))
        return result | accuracy(Vectors.read(folder / "vectors.txt"), args.pairs)


def measured(seconds: float, cost: float) -> Result:
    """Both systems' cost is the mean of f(X) (score - log X)^2 / 2 over the last epoch's steps."""
    return {"seconds": seconds, "peak MB": peak_megabytes(), "final cost": cost}


def stanford_counts(path: Path, folder: Path, args: Namespace) -> None:
    run(args, folder, "vocab_count -min-count 5", path, "vocab")
    run(args, folder, f"cooccur -memory 4.0 -vocab-file vocab -window-size {args.window}", path, "counts")


def run(args: Namespace, folder: Path, command: str, source: Path, target: str) -> str:
    """Runs one of Stanford's programs in `folder`, and returns its messages."""
    program, *options = command.split()
    with source.open("rb") as stdin, (folder / target).open("wb") as stdout:
        line = [args.stanford.resolve() / program, *options, "-verbose", "0"]
        done = subprocess.run(line, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, cwd=folder, check=True)
    return done.stderr.decode()


def compare_counts(path: Path, args: Namespace) -> None:
    from scipy.sparse import csr_array

    from wordlab.counting import Cooccurrences

    ours = Cooccurrences.count(
        path, window=args.window, distance_weights="harmonic", memory_mb=args.memory_mb, threads=args.threads
    )
    with tempfile.TemporaryDirectory() as name:
        stanford_counts(path, Path(name), args)
        words = [line.rpartition(b" ")[0].decode() for line in Path(name, "vocab").read_bytes().splitlines()]
        records = np.fromfile(Path(name, "counts"), RECORD)
    if set(words) != set(ours.words):
        raise SystemExit("The vocabularies differ. Stanford splits at ASCII spaces and tabs only: use such a text.")
    ids = np.array([0, *(ours.key_to_index[word] for word in words)], np.int32)
    first = records[0]
    if np.isclose(first["count"], 2 * ours[words[first["word"] - 1], words[first["context"] - 1]]):
        print("cooccur doubled its first record, as it does when its overflow file is empty; comparing half of it.")
        records["count"][0] /= 2
    theirs = csr_array((records["count"], (ids[records["word"]], ids[records["context"]])), ours.matrix.shape)
    if not (np.array_equal(theirs.indptr, ours.starts) and np.array_equal(theirs.indices, ours.columns)):
        raise SystemExit(f"The non-zero cells differ: {len(ours.values):,} here and {theirs.nnz:,} from cooccur.")
    error = np.abs(ours.values / theirs.data - 1).max()
    print(f"The same {theirs.nnz:,} cells; the largest relative difference is {error:.1e}.")
    if error > np.finfo(np.float32).eps:
        raise SystemExit("That is more than float32's rounding.")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--stanford", type=Path, help="the folder of the four programs; without it wordlab runs alone")
    parser.add_argument("--compare-counts", action="store_true", help="check the counts against cooccur's, and stop")
    parser.add_argument("--memory-mb", type=float, default=400, help="the counter's budget in that check")
    parser.add_argument("--dim", type=int, default=50)
    parser.add_argument("--window", type=int, default=15)
    parser.add_argument("--x-max", type=float, default=10)
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--pairs", nargs="+", type=Path, default=[], help="more similarity benchmarks")
    args = parser.parse_args()
    if args.compare_counts and not args.stanford:
        parser.error("--compare-counts needs --stanford")
    with plain_text(args.corpus) as path:
        if args.compare_counts:
            with tempfile.TemporaryDirectory() as os.environ["WORDLAB_CACHE"]:
                return compare_counts(path, args)
        systems = {"wordlab": with_wordlab} | ({"Stanford": with_stanford} if args.stanford else {})
        alternate("GloVe", {name: partial(system, path, args) for name, system in systems.items()}, args.repeats)


if __name__ == "__main__":
    main()
