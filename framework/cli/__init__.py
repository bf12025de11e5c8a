"""The `wordlab` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from wordlab.cli.output import say
from wordlab.errors import Terminated, WordlabError, did_you_mean

#: Each command is the module of that name here, with `configure(parser)` and `run(args) -> exit status`.
#: Only the one that is asked for is imported.
COMMANDS = {
    "train": "train a model, or a sweep of them with -m",
    "eval": "score a model or a vector file on benchmarks",
    "similar": "list the nearest words to a word",
    "analogy": "A is to B as C is to what?",
    "export": "write vectors in the word2vec or GloVe format",
    "infer": "make vectors for new texts, or find their nearest documents",
    "plot": "draw a map of words",
    "compare": "compare runs in a table, or two models by their neighbours",
    "new": "write a package with a new objective, model or evaluator",
    "cache": "show or clear the cached corpora and counts",
    "plugins": "list the models, objectives and evaluators, and every option",
    "ui": "open the runs in MLflow's UI",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _complain(f"{message}. See `{self.prog} --help`.")
        raise SystemExit(2)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            return _dispatch(list(sys.argv[1:] if argv is None else argv))
        finally:
            _flush()
    except (KeyboardInterrupt, Terminated) as stop:
        word, status = ("Terminated.", 143) if isinstance(stop, Terminated) else ("Interrupted.", 130)
        say(" ".join([word, *getattr(stop, "__notes__", [])]))
        return status
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 1
    except BrokenPipeError:  # the reader has seen enough, as with `| head`
        return 141
    except (WordlabError, OSError, MemoryError) as error:
        if os.environ.get("WORDLAB_DEBUG"):
            raise
        if isinstance(error, MemoryError):
            _complain(f"Out of memory. {error} Lower model.dim or corpus.max_vocab, or use --limit.")
        elif isinstance(error, OSError):
            _complain(f"{error}. Check the path, its permissions and the free space.")
        else:
            _complain(str(error))
        return 1


def _dispatch(arguments: list[str]) -> int:
    parser = Parser(
        prog="wordlab",
        usage="wordlab COMMAND ...",
        description="Train and compare word embeddings. `wordlab COMMAND --help` explains a command.",
        epilog="commands:\n" + "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    name, *rest = arguments or ["--help"]
    if name.startswith("-") and parser.parse_args([name]).version:
        print(f"wordlab {import_module('importlib.metadata').version('wordlab')}")
        return 0
    if name not in COMMANDS:
        parser.error(f"There is no command {name!r}.{did_you_mean(name, COMMANDS)} Choose from {', '.join(COMMANDS)}")
    command = import_module(f"wordlab.cli.{name}")
    parser = Parser(f"wordlab {name}", description=command.__doc__, formatter_class=parser.formatter_class)
    command.configure(parser)
    # The intermixed parser takes -m between overrides, but drops the `--` that protects a word such as -ing.
    return command.run(parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest))


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again at exit
        raise


def _complain(message: str) -> None:
    from wordlab.tracking.options import redact

    say(f"error: {redact(message)}")
