"""Writes a vector for each of TEXTS to FILE.npy, row for row, or lists the training documents nearest to a text.

wordlab infer model reviews.csv vectors.npy --text-column review
wordlab infer glove.txt lines.txt vectors.npy --pooling weighted
wordlab infer model --nearest "a slow but moving film"
"""

import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from wordlab.atomic import replacing
from wordlab.cli.arguments import add_model, count, open_model
from wordlab.cli.output import print_neighbours, say
from wordlab.corpus import read_documents
from wordlab.corpus.options import FORMATS
from wordlab.errors import InputError
from wordlab.trained import UnknownTextWarning

#: Options that may also be typed as messages and `wordlab train` spell them: pooling=mean, corpus.text_column=review.
_SPELLINGS = {name: name for name in ("pooling", "text_column", "format")} | {"encoding": "text_encoding"}


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("paths", nargs="*", metavar="TEXTS FILE.npy", help="lines, a table, a folder of files, or -")
    parser.add_argument("--pooling", metavar="mean|weighted", help="average the word vectors; any model can")
    parser.add_argument("--text-column", metavar="NAME", help="the table's column that holds the text")
    parser.add_argument("--format", choices=FORMATS, help="what a document is; default: by TEXTS' ending")
    parser.add_argument("--text-encoding", default="utf-8", metavar="NAME", help="TEXTS' encoding (default: utf-8)")
    parser.add_argument("--threads", type=count, metavar="N", help="default: every usable core")
    parser.add_argument("--force", action="store_true", help="replace FILE.npy if it exists")
    parser.add_argument("--nearest", metavar="TEXT", help="list the documents nearest to this text instead")
    parser.add_argument("-n", "--topn", type=count, default=10, metavar="N", help="documents to list (default: 10)")


def run(args: Namespace) -> int:
    paths = _without_options(args)
    if args.nearest is not None and not paths and not args.pooling:
        print_neighbours(open_model(args).similar_documents(args.nearest, args.topn))
    elif args.nearest is None and len(paths) == 2:
        _write_vectors(args, paths[0], Path(paths[1]).expanduser())
    else:
        raise InputError("Give either TEXTS and FILE.npy, or --nearest TEXT alone. See `wordlab infer --help`.")
    return 0


def _without_options(args: Namespace) -> list[str]:
    """The paths. Options written as NAME=VALUE among them move into `args`."""
    paths = []
    for argument in args.paths:
        key, equals, value = argument.removeprefix("corpus.").partition("=")
        if equals and key in _SPELLINGS and not Path(argument).exists():
            setattr(args, _SPELLINGS[key], value)
        else:
            paths.append(argument)
    return paths


def _write_vectors(args: Namespace, texts: str, target: Path) -> None:
    if target.suffix != ".npy":
        raise InputError(f"{target} does not end in .npy. The order is MODEL TEXTS FILE.npy.")
    if target.exists() and not args.force:
        raise InputError(f"{target} exists. Give another name, or add --force to replace it.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}. Make it, or give another name.")
    if args.encoding and Path(args.model).is_dir():
        raise InputError("--encoding is for a vector file, and MODEL is a folder. For TEXTS, use --text-encoding.")
    trained = open_model(args)
    documents = read_documents(texts, text_column=args.text_column, encoding=args.text_encoding, format=args.format)
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", UnknownTextWarning)
        vectors = trained.infer(documents.texts, pooling=args.pooling, threads=args.threads)
    with replacing(target) as draft:
        np.save(draft, vectors)
    for note in notes:
        say(str(note.message))
    say(f"Wrote {len(vectors):,} vectors of {vectors.shape[1]} dimensions to {target}")
