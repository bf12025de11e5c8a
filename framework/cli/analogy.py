"""A is to B as C is to what? Lists the words nearest to B - A + C: `man king woman` asks for queen."""

from argparse import ArgumentParser, Namespace

from wordlab.cli.arguments import add_model, add_topn, open_model
from wordlab.cli.output import print_neighbours


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
    for name in "abc":
        parser.add_argument(name, metavar=name.upper())
    add_topn(parser)
    parser.add_argument("--cosmul", action="store_true", help="rank by 3CosMul instead of 3CosAdd")


def run(args: Namespace) -> int:
    words = open_model(args).words
    query = words.most_similar_cosmul if args.cosmul else words.most_similar
    print_neighbours(query(positive=[args.b, args.c], negative=[args.a], topn=args.topn))
    return 0
