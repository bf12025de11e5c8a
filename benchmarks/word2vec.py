"""Skip-gram and CBOW beside gensim, both at gensim's default settings: training time, peak memory, accuracy."""

import contextlib
import io
import os
import subprocess
import time
from functools import partial
from pathlib import Path

from harness import Result, accuracy, alternate, arguments, peak_megabytes, plain_text, token_lists

CASES = ["skipgram-ns", "cbow-ns", "skipgram-hs", "cbow-hs", "skipgram-subwords"]
WINDOW, LR, SUBSAMPLE, MIN_COUNT = 5, 0.025, 1e-3, 5


def with_wordlab(path: Path, case: str, options: dict, build: str = "", threads: int = 0) -> Result:
    os.environ["WORDLAB_ISA"] = build or os.environ.get("WORDLAB_ISA", "")
    import wordlab
    from wordlab.plugins.models import CBOW, SkipGram
    from wordlab.plugins.objectives import HierarchicalSoftmax, NegativeSampling

    name, kind = case.split("-")
    model = (SkipGram if name == "skipgram" else CBOW)(
        dim=options["dim"], window=WINDOW, vectors="input", center=False, subwords=kind == "subwords"
    )
    objective = HierarchicalSoftmax() if kind == "hs" else NegativeSampling(options["negatives"], 0.75)
    settings = {"epochs": options["epochs"], "lr": LR, "subsample": SUBSAMPLE, "threads": threads or options["threads"]}
    started = time.perf_counter()
    corpus = wordlab.Corpus.build(path, min_count=MIN_COUNT, threads=options["threads"])
    read = time.perf_counter()
    trained = wordlab.train(corpus, model, objective, seed=time.time_ns(), **settings)
    return measured(started, read, trained.words, options)


def with_preset(path: Path, preset: str, options: dict) -> Result:
    """The whole command, with reading and saving, counts as training."""
    started, output = time.perf_counter(), path.with_name(preset)
    import wordlab.cli

    overrides = [f"corpus.path={path}", f"experiment={preset}", f"train.threads={options['threads']}"]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as errors:
        if wordlab.cli.main(["train", *overrides, "evaluator=none", "tracking=none", f"output={output}"]):
            raise RuntimeError(errors.getvalue())
    return measured(started, started, wordlab.load(output).words, options)


def with_gensim(path: Path, case: str, options: dict) -> Result:
    from gensim.models import FastText, Word2Vec

    name, kind = case.split("-")
    model = (FastText if kind == "subwords" else Word2Vec)(
        vector_size=options["dim"],
        sg=name == "skipgram",
        hs=kind == "hs",
        negative=0 if kind == "hs" else options["negatives"],
        workers=options["threads"],
    )
    started = time.perf_counter()
    sentences = token_lists(path)
    model.build_vocab(sentences)
    read = time.perf_counter()
    model.train(sentences, total_examples=len(sentences), epochs=options["epochs"])
    return measured(started, read, model.wv, options)


def with_pword2vec(path: Path, options: dict) -> Result:
    """The whole process counts as training."""
    from wordlab import Vectors

    output = path.with_name("pword2vec.bin")
    flags = {"train": path, "output": output, "binary": 1, "debug": 0, "threads": options["threads"]}
    flags |= {"size": options["dim"], "negative": options["negatives"], "iter": options["epochs"]}
    flags |= {"window": WINDOW, "alpha": LR, "sample": SUBSAMPLE, "min-count": MIN_COUNT}
    started = time.perf_counter()
    command = [options["pword2vec"], *(part for name, value in flags.items() for part in (f"-{name}", str(value)))]
    subprocess.run(command, check=True, capture_output=True)
    result = {"training seconds": time.perf_counter() - started, "peak MB": peak_megabytes()}
    return result | accuracy(Vectors.read(output), options["pairs"])


def measured(started: float, read: float, vectors: object, options: dict) -> Result:
    times = {"training seconds": time.perf_counter() - read} | (
        {"reading seconds": read - started} if read > started else {}
    )
    return {**times, "peak MB": peak_megabytes(), **accuracy(vectors, options["pairs"])}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES[:4])
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--negatives", type=int, default=5)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--pairs", nargs="+", type=Path, default=[], help="more similarity benchmarks")
    parser.add_argument("--builds", nargs="+", choices=["avx2", "portable"], default=[], help="also time these")
    parser.add_argument("--also-threads", type=int, help="also run wordlab on this many threads")
    parser.add_argument("--presets", nargs="+", default=[], help="also run these beside skipgram-ns, as in: none best")
    parser.add_argument("--pword2vec", type=Path, help="Intel's pWord2Vec program, to run beside skipgram-ns")
    options = vars(args := parser.parse_args())
    with plain_text(args.corpus) as path:
        for case in args.cases:
            ours = partial(with_wordlab, path, case, options)
            systems = {"wordlab": ours, "gensim": partial(with_gensim, path, case, options)}
            systems |= {f"wordlab, {build}": partial(ours, build=build) for build in args.builds}
            if args.also_threads:
                systems[f"wordlab, {args.also_threads} threads"] = partial(ours, threads=args.also_threads)
            if case == "skipgram-ns":
                systems |= {f"experiment={name}": partial(with_preset, path, name, options) for name in args.presets}
                systems |= {"pWord2Vec": partial(with_pword2vec, path, options)} if args.pword2vec else {}
            alternate(case, systems, args.repeats)


if __name__ == "__main__":
    main()
