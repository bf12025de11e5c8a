"""Trains, saves and scores a model. With no arguments, CBOW on the demo corpus.

  wordlab train corpus.path=news.txt model=cbow model.dim=300 output=news-model
  wordlab train -m model=skipgram,cbow model.window=2,5,10

`wordlab plugins` lists every option.
"""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from wordlab.cli import tables
from wordlab.cli.output import printable, say
from wordlab.cli.progress import display
from wordlab.errors import Terminated
from wordlab.options import flatten
from wordlab.runs.composition import Request, hydra_session, plain, read
from wordlab.runs.parent import run_sweep
from wordlab.runs.plan import Plan, Unused, make_plan, refuse_unused
from wordlab.runs.single import execute
from wordlab.runs.stopping import sigterm_raises
from wordlab.runs.sweep import plan_sweep


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
    parser.add_argument("--dry-run", action="store_true", help="show the settings of each job and train nothing")
    parser.add_argument("-c", "--cfg", choices=["job"], dest="dry_run", help="Hydra's name for --dry-run")


def run(args: Namespace) -> int:
    with sigterm_raises():
        with hydra_session():
            request = read("train", args.overrides, args.multirun)
            if request.sweep:
                return _sweep(request, args.dry_run)
            unused = Unused()
            plan = make_plan(plain("train", request.first), unused)
            refuse_unused(request.axes, [unused])
        return _show([plan]) if args.dry_run else _single(plan)


def _single(plan: Plan) -> int:
    with _advising_to_resume(plan.output), display("") as monitor:
        outcome = execute(plan, monitor)
    if outcome.folder:
        tables.print_run(outcome, plan.tracking)
    return tables.report_errors(outcome)


def _sweep(request: Request, dry_run: bool) -> int:
    sweep = plan_sweep(request)
    if dry_run:
        for line in sweep.skipped:
            say(line)
        return _show(sweep.plans)
    tracking = sweep.plans[0].tracking
    with _advising_to_resume(sweep.folder):
        report = run_sweep(sweep, partial(display, bar=sweep.in_process), say)
    if report.jobs:
        tables.print_sweep(report, sweep.folder, tracking)
    for job in report.jobs:
        tables.report_errors(job, f"{job.name}: ")
    return tables.report_errors(report.parent)


@contextmanager
def _advising_to_resume(folder: Path) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, Terminated) as stop:
        if folder.exists():
            stop.add_note(f"To go on, repeat the command with train.resume=true output={shlex.quote(str(folder))}")
        raise


def _show(plans: list[Plan]) -> int:
    for plan in plans:
        print(printable(plan.name))
        tables.print_table(sorted(flatten(plan.config())), indent="  ")
    return 0
