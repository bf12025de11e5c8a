"""Shows what the cache holds, or clears it. Whatever a running job uses is kept.

WORDLAB_CACHE sets the cache's folder, and WORDLAB_CACHE_GB its size.
"""

from argparse import ArgumentParser, Namespace

from wordlab import cache
from wordlab.cli.output import printable
from wordlab.errors import InputError, did_you_mean


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["show", "clear"], default="show")
    parser.add_argument("kinds", nargs="*", metavar="KIND", help="such as corpora or phrases; default: all")


def run(args: Namespace) -> int:
    held = sorted({entry.kind for entry in cache.entries()})
    for kind in args.kinds:
        if kind not in held and not (cache.root() / kind).is_dir():
            raise InputError(f"The cache has no {kind!r}.{did_you_mean(kind, held)} `wordlab cache` lists the kinds.")
    if args.action == "clear":
        removed, kept = cache.clear(args.kinds)
        print(f"Removed {_summary(removed)}." + f" Kept {_summary(kept)}, in use or not writable." * bool(kept))
        return 0
    entries = cache.entries()
    print(printable(f"{cache.root()}: {_summary(entries)}, of at most {_size(cache.limit())}"))
    for kind in args.kinds or held:
        print(f"  {printable(kind):<16}{_summary([entry for entry in entries if entry.kind == kind])}")
    return 0


def _summary(entries: list[cache.Entry]) -> str:
    noun = "entry" if len(entries) == 1 else "entries"
    return f"{len(entries):,} {noun}, {_size(sum(entry.size for entry in entries))}"


def _size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
