"""Paragraph vectors beside gensim's Doc2Vec on IMDB reviews: train on 20,000, infer 5,000, classify.

    python benchmarks/documents.py [--sorted]
    python benchmarks/documents.py --score validation [-m] OVERRIDE ...
    python benchmarks/documents.py --score test experiment=reviews

--score runs `wordlab train` with the overrides. "validation" cuts a fifth from the 20,000 and leaves the 5,000
unused, so that settings can be tuned on it.
"""

import csv
import re
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from harness import Result, alternate, arguments

from wordlab.plugins.evaluators.classification import Classification
from wordlab.plugins.evaluators.labelled_data import Part, Split

CASES = ["pv_dbow", "pv_dm"]
TOKEN = re.compile(r"\w+(?:'\w+)*|[^\w\s]")  # words and punctuation marks
MIN_COUNT, WINDOW, NEGATIVES, NOISE_EXPONENT, LR, MIN_LR, SUBSAMPLE = 2, 5, 5, 0.75, 0.025, 1e-4, 1e-3


class Task:
    """The evaluator's split as token lists, which every system is given."""

    def __init__(self, options: dict) -> None:
        self.split = split = Classification(options["path"], seed=options["seed"]).split()
        self.train, self.test = ([TOKEN.findall(t.lower()) for t in part.texts] for part in (split.train, split.test))
        classes = split.train.classes
        self.order = np.argsort(classes, kind="stable") if options["sorted"] else np.arange(len(classes))
        self.documents = [self.train[row] for row in self.order]  # in the order that the embedding is trained on

    def error(self, train: object, test: object) -> float:
        from wordlab.plugins.evaluators.classifier import classify

        predicted, _ = classify(train, self.split.train.classes, test)
        return 100 * float((predicted != self.split.test.classes).mean())

    def measured(self, started: float, documents: np.ndarray, infer: Callable, reinfer: bool) -> Result:
        """The classifier learns from the training documents' own vectors and, if `reinfer`, from inferred ones."""
        trained = time.perf_counter()
        test = infer(self.test)
        result = {"training seconds": trained - started, "inference seconds": time.perf_counter() - trained}
        result["error %"] = self.error(documents[np.argsort(self.order)], test)
        return result | ({"error %, all inferred": self.error(infer(self.train), test)} if reinfer else {})


def with_wordlab(case: str, options: dict) -> Result:
    import wordlab
    from wordlab.plugins.models.pv_dbow import PVDBOW
    from wordlab.plugins.models.pv_dm import PVDM
    from wordlab.plugins.objectives import NegativeSampling

    task, threads, epochs = Task(options), options["threads"], options["epochs"]
    shared = {"dim": options["dim"], "window": WINDOW, "dynamic_window": True, "infer_epochs": epochs, "infer_lr": LR}
    model = PVDBOW(train_words=False, **shared) if case == "pv_dbow" else PVDM(combine="mean", **shared)
    objective = NegativeSampling(negatives=NEGATIVES, noise_exponent=NOISE_EXPONENT)
    corpus = wordlab.Corpus.build(task.documents, min_count=MIN_COUNT, threads=threads)
    rates = {"lr": LR, "min_lr": MIN_LR, "subsample": SUBSAMPLE, "subsample_rule": "gensim"}
    started = time.perf_counter()
    trained = wordlab.train(corpus, model, objective, epochs=epochs, threads=threads, seed=time.time_ns(), **rates)
    return task.measured(
        started, trained.documents.vectors, partial(trained.infer, threads=threads), options["reinfer"]
    )


def with_gensim(case: str, options: dict) -> Result:
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    task, epochs = Task(options), options["epochs"]
    doc2vec = Doc2Vec(
        dm=int(case == "pv_dm"),
        dm_mean=1,
        dbow_words=0,
        vector_size=options["dim"],
        window=WINDOW,
        shrink_windows=True,
        min_count=MIN_COUNT,
        hs=0,
        negative=NEGATIVES,
        ns_exponent=NOISE_EXPONENT,
        alpha=LR,
        min_alpha=MIN_LR,
        sample=SUBSAMPLE,
        epochs=epochs,
        workers=options["threads"],
    )
    documents = [TaggedDocument(words, [row]) for row, words in enumerate(task.documents)]
    doc2vec.build_vocab(documents)

    def infer(texts: list[list[str]]) -> np.ndarray:
        return np.array([doc2vec.infer_vector(words, alpha=LR, min_alpha=MIN_LR, epochs=epochs) for words in texts])

    started = time.perf_counter()
    doc2vec.train(documents, total_examples=len(documents), epochs=epochs)
    return task.measured(started, doc2vec.dv.vectors, infer, options["reinfer"])


def with_tfidf(options: dict) -> Result:
    from wordlab.plugins.evaluators.classifier import tfidf

    task = Task(options)
    return {"error %": task.error(*tfidf(task.train, task.test))}


def score(stage: str, overrides: list[str], options: dict) -> int:
    """The embedding reads the training part alone, and the evaluator infers the other part."""
    from wordlab.cli import main

    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train.csv"), Path(folder, "held_out.csv")
        split = Classification(options["path"], seed=options["seed"]).split()
        if stage == "validation":
            write(train, split, split.train, options["sorted"])
            split = Classification(str(train), seed=options["seed"] + 1).split()
        write(train, split, split.train, options["sorted"])
        write(test, split, split.test, options["sorted"])
        corpus = [f"corpus.path={train}", "corpus.tokenizer=words", f"train.threads={options['threads']}"]
        task = [f"evaluator.path={train}", f"evaluator.test_path={test}", "evaluator.retrain=false"]
        run = ["model=pv_dbow"] * all(not each.startswith("experiment=") for each in overrides)
        run += ["evaluator=classification", "tracking=none", f"output={folder}/model"]
        return main(["train", *corpus, *task, *run, *overrides])


def write(path: Path, split: Split, part: Part, by_label: bool) -> None:
    rows = [(text, split.labels[number]) for text, number in zip(part.texts, part.classes, strict=True)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *(sorted(rows, key=lambda row: row[1]) if by_label else rows)])


def main() -> None:
    parser = arguments(__doc__, corpus=False)
    parser.add_argument("--path", help="a table with the columns text and label, in place of the IMDB reviews")
    parser.add_argument("--seed", type=int, default=1, help="of the split")
    parser.add_argument("--sorted", action="store_true", help="train on documents sorted by label, not shuffled")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--reinfer", action="store_true", help="also infer the training texts, as the evaluator does")
    parser.add_argument("--score", choices=["validation", "test"], help="score wordlab alone, under the overrides")
    args, overrides = parser.parse_known_args()
    if args.score:
        sys.exit(score(args.score, overrides, vars(args)))
    if overrides:
        parser.error(f"{' '.join(overrides)}: overrides need --score")
    for case in args.cases:
        systems = {"wordlab": with_wordlab, "gensim": with_gensim}
        alternate(case, {name: partial(f, case, vars(args)) for name, f in systems.items()}, args.repeats)
    alternate("baseline", {"tf-idf": partial(with_tfidf, vars(args))}, 1)


if __name__ == "__main__":
    main()
