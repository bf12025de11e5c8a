"""Compares runs in a table, or two models by the words whose neighbours changed most.

  wordlab compare                          the latest sweep
  wordlab compare ID ...                   runs or sweeps, by their ids
  wordlab compare NAME -o table.csv        every run of an experiment
  wordlab compare old-model new-model      two models; for two run ids, add --neighbours

tracking.uri= names the store, and tracking.experiment= the experiment whose latest sweep is meant.
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from wordlab.atomic import writing
from wordlab.cli.arguments import add_store, check_target, count, tracking_overrides
from wordlab.cli.output import say
from wordlab.comparison import changed_neighbours, compare, formats
from wordlab.errors import InputError
from wordlab.tracking.models import model_path

SUFFIXES = {".csv": "csv", ".md": "markdown", ".txt": "text"}
SHOWN = 5  # lost and gained neighbours in a row


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", metavar="ID|EXPERIMENT|MODEL")
    parser.add_argument("--benchmark", metavar="TEXT", help="only the benchmarks with TEXT in their name")
    parser.add_argument("--format", choices=SUFFIXES.values(), help="default: by FILE's ending, or text")
    parser.add_argument("-o", "--output", dest="file", metavar="FILE", help="write to FILE: .csv, .md or .txt")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")
    add_store(parser)
    models = parser.add_argument_group("two models")
    models.add_argument("--neighbours", action="store_true", help="compare the models of two run ids")
    models.add_argument("-n", "--topn", type=count, default=20, metavar="N", help="words to list (default: 20)")
    models.add_argument("-k", type=count, default=25, help="neighbours compared for each word (default: 25)")
    models.add_argument(
        "--vocabulary", type=count, default=10_000, metavar="N", help="frequent words to consider (default: 10000)"
    )


def run(args: Namespace) -> int:
    overrides = [each for each in args.targets if each.lstrip("+").startswith("tracking.") and "=" in each]
    targets, typed = [each for each in args.targets if each not in overrides], tracking_overrides(overrides)
    uri, file = args.tracking_uri or typed.get("uri"), args.file and Path(args.file).expanduser()
    form = args.format or (_format_of(file) if file else "text")
    check_target(args)
    if args.neighbours or (len(targets) == 2 and any(os.path.exists(os.path.expanduser(each)) for each in targets)):
        text = _models(targets, uri, args, form)
    else:
        comparison = compare(*targets, uri=uri, experiment=typed.get("experiment"), benchmark=args.benchmark)
        text = {"text": comparison.__str__, "markdown": comparison.to_markdown, "csv": comparison.to_csv}[form]()
        for note in comparison.notes if form == "csv" else []:
            say(note)
    _write(text.removesuffix("\n") + "\n", file, form)
    return 0


def _format_of(file: Path) -> str:
    if file.suffix.lower() not in SUFFIXES:
        raise InputError(f"The name {file.name} gives no format. End it in {', '.join(SUFFIXES)}, or add --format.")
    return SUFFIXES[file.suffix.lower()]


def _models(targets: list[str], uri: str | None, args: Namespace, form: str) -> str:
    if len(targets) != 2:
        raise InputError(f"--neighbours compares two models, and got {len(targets)}. Give two paths or run ids.")
    first, second = (model_path(each, uri) for each in targets)
    changes = changed_neighbours(first, second, args.topn, neighbours=args.k, vocabulary=args.vocabulary)
    header = ["word", "overlap", "distance", "lost", "gained"]
    if form == "csv":
        rows = ([c.word, c.overlap, c.distance, " ".join(c.lost), " ".join(c.gained)] for c in changes)
        return formats.as_csv([header, *rows])
    cells = (
        [c.word, f"{c.overlap:.0%}", f"{c.distance:.3f}", " ".join(c.lost[:SHOWN]), " ".join(c.gained[:SHOWN])]
        for c in changes
    )
    section = formats.Section(f"Neighbours that changed most from {targets[0]} to {targets[1]}", [header, *cells])
    return (formats.as_text if form == "text" else formats.as_markdown)([section])


def _write(text: str, file: Path | None, form: str) -> None:
    if not file:
        sys.stdout.write(text)
        return
    with writing(file) as draft:
        draft.write_bytes(formats.encode(text, spreadsheet=form == "csv"))
    say(f"Wrote {file}")
