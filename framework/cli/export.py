"""Writes a model's word vectors to FILE: word2vec binary for .bin, word2vec text for .txt and .vec."""

import os
from argparse import ArgumentParser, Namespace

from wordlab.cli.arguments import add_model, open_model
from wordlab.cli.output import say
from wordlab.errors import InputError


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--format", help="binary, text, glove or projector; default: by FILE's ending")
    parser.add_argument("--spaces", metavar="TEXT", help="what to write for a space inside a word, such as _")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")


def run(args: Namespace) -> int:
    if os.path.isfile(os.path.expanduser(args.file)) and not args.force:
        raise InputError(f"{args.file} exists. Give another name, or add --force to replace it.")
    words = open_model(args).words
    words.write(args.file, format=args.format, spaces=args.spaces)
    say(f"Wrote {len(words):,} words to {args.file}")
    return 0
