"""Trains, saves and scores a model. With no arguments, skip-gram on the demo corpus.

  wordlab train corpus.path=news.txt model=cbow model.dim=300 output=news-model
  wordlab train -m model=skipgram,cbow model.window=2,5,10

`wordlab plugins` lists every option.
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from wordlab.cli import tables
from wordlab.cli.output import printable, say
from wordlab.cli.progress import display
from wordlab.options import flatten
from wordlab.runs.composition import Request, hydra_session, plain, read
from wordlab.runs.plan import Plan, Unused, make_plan, refuse_unused
from wordlab.runs.single import execute
from wordlab.runs.sweep import plan_sweep, run_sweep


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
    parser.add_argument("--dry-run", action="store_true", help="show the settings of each job and train nothing")


def run(args: Namespace) -> int:
    with hydra_session():
        request = read("train", args.overrides, args.multirun)
        if request.sweep:
            return _sweep(request, args.dry_run)
        unused = Unused()
        plan = make_plan(plain("train", request.first), unused)
        refuse_unused(request.axes, [unused])
    if args.dry_run:
        return _show([plan])
    with display("") as monitor:
        outcome = execute(plan, monitor)
    if outcome.folder:
        tables.print_run(outcome, plan.tracking)
    return tables.report_errors(outcome)


def _sweep(request: Request, dry_run: bool) -> int:
    sweep = plan_sweep(request)
    for line in sweep.skipped:
        say(line)
    if dry_run:
        return _show(sweep.plans)
    parent, jobs = run_sweep(sweep, partial(display, bar=sweep.workers == 1))
    tables.print_sweep(parent, jobs, sweep.folder, sweep.plans[0].tracking)
    for job in jobs:
        tables.report_errors(job, f"{job.name}: ")
    return tables.report_errors(parent)


def _show(plans: list[Plan]) -> int:
    for plan in plans:
        print(printable(plan.name))
        tables.print_table(sorted(flatten(plan.config())), indent="  ")
    return 0
