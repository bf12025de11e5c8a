"""Writes a small installable package with a working plugin and its test, into the new folder NAME.

wordlab new objective my_loss        the loss in NumPy
wordlab new objective my_loss --c    the loss in C
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from wordlab.cli.output import say
from wordlab.kit import write_package
from wordlab.registry import CONTRACTS


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("kind", choices=list(CONTRACTS))
    parser.add_argument("name", metavar="NAME", help="lower-case letters, digits and underscores, as in my_loss")
    parser.add_argument("--c", action="store_true", help="write an objective's loss in C")


def run(args: Namespace) -> int:
    source = write_package(args.kind, args.name, Path(), in_c=args.c)
    say(
        f"Wrote {args.name}/. The code to change is in {source}. Next:\n"
        f"  python -m pip install --editable './{args.name}[test]'\n"
        f"  python -m pytest {args.name}\n"
        f"  wordlab train {args.kind}={args.name}"
    )
    return 0
