"""Draws a map in FILE (.png, .svg or .html): the most frequent words, or each WORD with its neighbours."""

from argparse import ArgumentParser, Namespace

from wordlab.cli.arguments import add_model, add_target, check_target, count, open_model
from wordlab.cli.output import say
from wordlab.plotting import plot
from wordlab.plotting.word_map import METHODS, TOP


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
    add_target(parser)
    add = parser.add_argument
    add("words", metavar="WORD", nargs="*", default=[])
    add("--top", type=count, metavar="N", help=f"show the N most frequent words (default: {TOP}, if none is given)")
    add("-n", "--neighbours", type=int, default=10, metavar="N", help="neighbours of each WORD (default: 10)")
    add("--arrow", nargs=2, action="append", default=[], metavar=("A", "B"), help="draw A -> B; may be repeated")
    add("--analogy", nargs=3, action="append", default=[], metavar=tuple("ABC"), help="draw A -> B, C -> the answer")
    add("--method", choices=METHODS, help="default: tsne, or pca if there are arrows")
    add("--seed", type=int, default=1, help="t-SNE's seed (default: 1)")
    add("--title", default="")
    add("--font", help="a font's name or file, for a picture's labels")


def run(args: Namespace) -> int:
    check_target(args)
    options = {name: getattr(args, name) for name in ("neighbours", "seed", "title", "font")}
    word_map = plot(
        open_model(args), args.file, args.words, args.top, args.method, arrows=args.arrow + args.analogy, **options
    )
    say(f"Wrote a {word_map.caption} to {args.file}")
    return 0
