"""The example objectives under skip-gram: the C one beside built-in negative sampling, the NumPy one beside gensim.

Install them first: pip install ./examples/margin_ranking ./examples/nce
"""

import time
from functools import partial
from pathlib import Path

from harness import Result, alternate, arguments, plain_text
from word2vec import measured, with_gensim

CASES = {"c": ("margin_ranking", "negative_sampling"), "numpy": ("nce", "gensim")}


def with_objective(path: Path, name: str, options: dict) -> Result:
    import wordlab
    from wordlab import registry
    from wordlab.plugins.models import SkipGram

    model = SkipGram(dim=options["dim"], window=5, vectors="input", center=False)
    objective = registry.create("objective", name, {"negatives": options["negatives"], "noise_exponent": 0.75})
    started = time.perf_counter()
    corpus = wordlab.Corpus.build(path, threads=options["threads"])
    read = time.perf_counter()
    settings = {"epochs": options["epochs"], "lr": 0.025, "subsample": 1e-3, "threads": options["threads"]}
    return measured(started, read, wordlab.train(corpus, model, objective, **settings).words, options)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--cases", nargs="+", choices=list(CASES), default=list(CASES))
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--negatives", type=int, default=5)
    parser.add_argument("--epochs", type=int, default=5)
    parser.set_defaults(pairs=())
    args = parser.parse_args()
    with plain_text(args.corpus) as path:
        systems = {
            name: partial(with_objective, path, name, vars(args))
            for name in ("margin_ranking", "nce", "negative_sampling")
        }
        systems["gensim"] = partial(with_gensim, path, "skipgram-ns", vars(args))
        for case in args.cases:
            example, rival = CASES[case]
            medians = alternate(case, {name: systems[name] for name in CASES[case]}, args.repeats)
            share = medians[rival]["training seconds"] / medians[example]["training seconds"]
            print(f"  {example} runs at {share:.0%} of the speed of {rival}")


if __name__ == "__main__":
    main()
