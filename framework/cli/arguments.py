"""The arguments that several commands share."""

import os
import warnings
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from wordlab.cli.output import say
from wordlab.errors import InputError
from wordlab.storage import load
from wordlab.tracking.models import model_path
from wordlab.trained import Trained


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not valid. Give a whole number, 1 or more")
    return int(text)


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a saved model folder, a vector file or an MLflow run id")
    parser.add_argument("--limit", type=count, metavar="N", help="read only a vector file's first N words")
    parser.add_argument("--encoding", help="a vector file's encoding, if it is not UTF-8")
    parser.add_argument("--unicode-errors", choices=["replace", "backslashreplace"], help="keep undecodable words")
    add_store(parser)


def add_store(parser: ArgumentParser) -> None:
    parser.add_argument("--tracking-uri", metavar="URI", help="the MLflow store, as in tracking.uri=")


def open_model(args: Namespace) -> Trained:
    options = {"limit": args.limit, "encoding": args.encoding, "unicode_errors": args.unicode_errors}
    given = {name: value for name, value in options.items() if value is not None}
    overrides = [each for each in getattr(args, "overrides", []) if each.startswith("tracking.uri=")]
    path = model_path(args.model, args.tracking_uri or tracking_overrides(overrides).get("uri"))
    with warnings.catch_warnings(record=True) as notes:
        trained = load(path, **given)
    for note in notes:
        say(f"warning: {note.message}")
    return trained


def add_target(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")


def check_target(args: Namespace) -> None:
    if args.file and os.path.isfile(os.path.expanduser(args.file)) and not args.force:
        raise InputError(f"{args.file} exists. Give another name, or add --force to replace it.")


def add_topn(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--topn", type=count, default=10, metavar="N", help="words to list (default: 10)")


def tracking_overrides(overrides: list[str]) -> dict[str, str]:
    """The values of tracking.uri= and tracking.experiment=, under the names uri and experiment."""
    if not overrides:
        return {}
    from wordlab.runs.overrides import split
    from wordlab.tracking.options import TrackingOptions

    typed = {key.removeprefix("tracking."): value for key, value in map(split, overrides)}
    TrackingOptions.from_options(typed)
    return typed
