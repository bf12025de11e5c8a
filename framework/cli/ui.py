"""Serves MLflow's UI on this machine alone, and opens the list of runs. Ctrl-C stops it."""

import signal
import sys
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from wordlab.cli.arguments import add_store, tracking_overrides
from wordlab.cli.output import say
from wordlab.tracking.options import TrackingOptions
from wordlab.tracking.ui import attend, serve


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="tracking.uri and tracking.experiment")
    add_store(parser)
    parser.add_argument("--port", type=int, help="default: 5000, or any free port if that one is taken")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: Namespace) -> int:
    options = TrackingOptions.from_options({"uri": args.tracking_uri} | tracking_overrides(args.overrides))
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server stops with us
    try:
        with suppress(KeyboardInterrupt), serve(options, args.port, say) as (address, server):
            print(address, flush=True)
            if sys.stdout.isatty() and not args.no_browser:
                webbrowser.open(address)
            if server:
                attend(server, options)
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0
