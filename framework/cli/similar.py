"""Lists the words nearest to WORD, with their cosines."""

from argparse import ArgumentParser, Namespace

from wordlab.cli.arguments import add_model, add_topn, open_model
from wordlab.cli.output import print_neighbours


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("word", metavar="WORD", help="put -- before a word that starts with a dash")
    add_topn(parser)


def run(args: Namespace) -> int:
    print_neighbours(open_model(args).words.most_similar(args.word, topn=args.topn))
    return 0
