"""Writes a model's vectors to FILE: word2vec binary for .bin, text for .txt and .vec, the projector's for .tsv."""

from argparse import ArgumentParser, Namespace

from wordlab.cli.arguments import add_model, add_target, check_target, open_model
from wordlab.cli.output import say
from wordlab.errors import InputError


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
    add_target(parser)
    parser.add_argument("--format", help="binary, text, glove or projector; default: by FILE's ending")
    parser.add_argument("--spaces", metavar="TEXT", help="what to write for a space inside a word, such as _")
    parser.add_argument("--documents", action="store_true", help="write the documents' vectors, not the words'")


def run(args: Namespace) -> int:
    check_target(args)
    kind = "documents" if args.documents else "words"
    if (vectors := getattr(open_model(args), kind)) is None:
        raise InputError(f"{args.model} has no document vectors. Leave out --documents, or train pv_dbow or lsa.")
    vectors.write(args.file, format=args.format, spaces=args.spaces)
    say(f"Wrote {len(vectors):,} {kind} to {args.file}")
    return 0
