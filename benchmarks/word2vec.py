"""Skip-gram and CBOW beside gensim, both at gensim's default settings: training time, peak memory, accuracy."""

import time
from functools import partial
from pathlib import Path

from harness import Result, accuracy, alternate, arguments, peak_megabytes, plain_text, token_lists

CASES = ["skipgram-ns", "cbow-ns", "skipgram-hs", "cbow-hs"]


def with_wordlab(path: Path, case: str, options: dict) -> Result:
    import wordlab
    from wordlab.plugins.models import CBOW, SkipGram
    from wordlab.plugins.objectives import HierarchicalSoftmax, NegativeSampling

    model, objective = case.split("-")
    started = time.perf_counter()
    corpus = wordlab.Corpus.build(path, threads=options["threads"])
    read = time.perf_counter()
    trained = wordlab.train(
        corpus,
        (SkipGram if model == "skipgram" else CBOW)(dim=options["dim"], window=5, vectors="input", center=False),
        NegativeSampling(options["negatives"]) if objective == "ns" else HierarchicalSoftmax(),
        epochs=options["epochs"],
        lr=0.025,
        subsample=1e-3,
        threads=options["threads"],
        seed=time.time_ns(),
    )
    return measured(started, read, trained.words, options)


def with_gensim(path: Path, case: str, options: dict) -> Result:
    from gensim.models import Word2Vec

    model, objective = case.split("-")
    word2vec = Word2Vec(
        vector_size=options["dim"],
        sg=model == "skipgram",
        hs=objective == "hs",
        negative=options["negatives"] if objective == "ns" else 0,
        workers=options["threads"],
    )
    started = time.perf_counter()
    sentences = token_lists(path)
    word2vec.build_vocab(sentences)
    read = time.perf_counter()
    word2vec.train(sentences, total_examples=len(sentences), epochs=options["epochs"])
    return measured(started, read, word2vec.wv, options)


def measured(started: float, read: float, vectors: object, options: dict) -> Result:
    times = {"training seconds": time.perf_counter() - read, "reading seconds": read - started}
    return {**times, "peak MB": peak_megabytes(), **accuracy(vectors, options["pairs"])}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES[:4])
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--negatives", type=int, default=5)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--pairs", nargs="+", type=Path, default=[], help="more similarity benchmarks")
    args = parser.parse_args()
    with plain_text(args.corpus) as path:
        for case in args.cases:
            systems = {"wordlab": with_wordlab, "gensim": with_gensim}
            alternate(case, {name: partial(f, path, case, vars(args)) for name, f in systems.items()}, args.repeats)


if __name__ == "__main__":
    main()
