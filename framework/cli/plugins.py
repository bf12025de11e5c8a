"""Lists the installed plugins and the other groups of options, with defaults and help."""

import dataclasses
import inspect
from argparse import ArgumentParser, Namespace

from wordlab import registry
from wordlab.cli.output import printable
from wordlab.cli.tables import print_table
from wordlab.errors import InputError, did_you_mean
from wordlab.options import Options, flatten
from wordlab.runs.schema import FIXED


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("only", nargs="?", metavar="NAME", help="one plugin, or one group such as model")


def run(args: Namespace) -> int:
    entries = [(kind, name) for kind in registry.CONTRACTS for name in registry.names(kind)]
    entries += [(group, "") for group in FIXED]
    chosen = [entry for entry in entries if not args.only or args.only in entry]
    if not chosen:
        hint = did_you_mean(args.only, {word for entry in entries for word in entry})
        raise InputError(f"There is no plugin or group {args.only!r}.{hint} Leave it out to list them all.")
    for kind, name in chosen:
        try:
            _describe(f"{kind}={name}" if name else kind, registry.load(kind, name) if name else FIXED[kind])
        except registry.PluginError as error:
            print(printable(f"{kind}={name}  BROKEN. {error}"))
        print()
    return 0


def _describe(title: str, options: type[Options]) -> None:
    print(f"{title}  {inspect.cleandoc(options.__doc__ or '').partition(chr(10))[0]}")
    rows = []
    for field in dataclasses.fields(options):
        default = field.default_factory() if callable(field.default_factory) else field.default
        shown = {f"{options.group}.{field.name}": "(required)" if default is dataclasses.MISSING else default}
        choices = f" [{'|'.join(field.metadata['choices'])}]" if field.metadata.get("choices") else ""
        rows += [("=".join(pair), field.metadata.get("help", "") + choices) for pair in flatten(shown)]
    if objective := getattr(options, "default_objective", None):
        rows.append((f"objective={objective}", "this model's default"))
    for pair in flatten({"train": getattr(options, "train_defaults", {})}):
        rows.append(("=".join(pair), "this model's default"))
    print_table(rows, indent="  ")
