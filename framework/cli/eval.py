"""Scores a model or a vector file, and prints every score with its protocol.

  wordlab eval news-model
  wordlab eval glove.6B.100d.txt evaluator=similarity evaluator.path=simlex999.txt

With tracking=mlflow the scores become a run, beside those of trained models.
"""

import json
from argparse import ArgumentParser, Namespace

from wordlab.cli import tables
from wordlab.cli.arguments import add_model, open_model
from wordlab.errors import InputError
from wordlab.runs.composition import hydra_session, plain, read
from wordlab.runs.outcome import Outcome
from wordlab.runs.plan import Unused, make_evaluators, refuse_unused
from wordlab.runs.single import evaluate, tracked
from wordlab.tracking.options import TrackingOptions
from wordlab.tracking.tracker import open_tracker, score_records


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace) -> int:
    implied = ["tracking=mlflow"] if any(each.startswith("tracking.") for each in args.overrides) else []
    with hydra_session():
        request, unused = read("eval", implied + args.overrides), Unused()
        config = plain("eval", request.first)
        evaluators = make_evaluators(config, unused)
    refuse_unused(request.axes, [unused])
    if not evaluators:
        raise InputError("evaluator=none leaves nothing to do. Name an evaluator, or leave it out.")
    tracking = TrackingOptions.from_options(config["tracking"])
    for evaluator in evaluators.values():
        evaluator.check()
    trained = open_model(args)
    outcome, tracker = Outcome(f"eval {args.model}"), open_tracker(tracking)
    with tracked(tracker, outcome):
        tracker.start(outcome.name, {"vectors": args.model, "model.dim": trained.words.vectors.shape[1]})
        evaluations = evaluate(evaluators, trained, outcome.errors)
        tracker.log_scores(evaluations, 0, final=True)
        outcome.scores = score_records(evaluations)
    if args.json:
        print(json.dumps(outcome.scores, indent=2))
    else:
        for name, record in outcome.scores.items():
            tables.print_benchmark(name, record)
        tables.print_table(tables.ui_rows(outcome, tracking))
    return tables.report_errors(outcome)
