"""One run: read the corpus, train, save, evaluate, and tell the tracker."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from wordlab.contracts import Evaluation, Evaluator
from wordlab.errors import UnknownWordError
from wordlab.runs.outcome import Outcome, explain
from wordlab.runs.plan import Plan
from wordlab.runs.resuming import continued, id_file, will_resume
from wordlab.storage import check_target
from wordlab.tracking.models import model_path
from wordlab.tracking.tracker import Tracker, open_tracker, score_records
from wordlab.trained import Trained
from wordlab.training import api
from wordlab.training.job import Job
from wordlab.training.monitor import Monitor, Monitors, Progress
from wordlab.vectors import OneHotVectors

MAP = "wordlab-map.html"  # a page needs no font for the corpus's script

#: Makes the monitor that shows a run to the user, from the label of its lines.
Display = Callable[[str], AbstractContextManager[Monitor]]


def execute(plan: Plan, monitor: Monitor) -> Outcome:
    """Carries out a plan. Every failure but Ctrl-C and SIGTERM is returned in the outcome."""
    outcome, tracker = Outcome(plan.name), open_tracker(plan.tracking)
    with tracked(tracker, outcome):
        try:
            job = prepare(plan)
        except Exception:
            if plan.reusable is not None:  # a sweep accounts for every job; a lone typo deserves no run
                tracker.start(plan.name, plan.config(), plan.parent)
            raise
        identity, resume = _identity(plan, job), job.settings.resume
        for folder in [plan.output] * resume + (plan.reusable or []):
            if earlier := Outcome.recall(identity, folder):
                monitor.on_note("finished earlier")
                return earlier
        start = partial(tracker.start, plan.name, plan.config() | {"corpus": job.corpus.describe()}, plan.parent)
        with continued(tracker, id_file(plan.output, job), resume, start):
            Outcome.forget(plan.output)
            trained = _train(plan, job, tracker, monitor, outcome)
            _report(plan, trained, tracker, monitor, outcome)
    if not outcome.errors:
        with suppress(OSError):  # without the note, a repeated sweep trains the job again
            outcome.remember(identity)
    return outcome


def prepare(plan: Plan) -> Job:
    """Reads the corpus, and raises for whatever can be known to be wrong before a run is recorded."""
    check_target(plan.output)
    for evaluator in plan.evaluators.values():
        evaluator.check()
    options = asdict(plan.settings)
    if plan.settings.start is not None:
        options["start"] = model_path(plan.settings.start, plan.tracking.uri)
    job = api.prepare(plan.corpus, plan.model, plan.objective, **options)
    plan.settings = plan.settings.with_defaults(plan.model.corpus_defaults(job.corpus))
    job.settings.resume = will_resume(plan, job)
    return job


@contextmanager
def tracked(tracker: Tracker, outcome: Outcome) -> Iterator[None]:
    """Ends the tracker's run with the status that the block has earned, and keeps errors in `outcome`."""
    try:
        yield
    except Exception as error:
        if os.environ.get("WORDLAB_DEBUG"):
            tracker.finish("FAILED", explain(error))
            raise
        outcome.errors.append(explain(error))
    except BaseException as stop:
        if outcome.folder:
            stop.add_note(f"The model is saved in {outcome.folder}.")
        tracker.finish("KILLED")
        raise
    if lost := tracker.finish("FAILED" if outcome.errors else "FINISHED", "\n".join(outcome.errors)):
        outcome.errors.append(lost)
    else:
        outcome.run_id = tracker.identify()


def evaluate(evaluators: dict[str, Evaluator], trained: Trained, errors: list[str]) -> list[Evaluation]:
    """Runs every evaluator. One that fails adds to `errors` and stops no other."""
    evaluations = []
    for name, evaluator in evaluators.items():
        try:
            evaluations += evaluator.evaluate(trained)
        except Exception as error:
            if (message := f"The evaluator {name} failed: {explain(error)}") not in errors:
                errors.append(message)
    return evaluations


class EpochScores(Monitor):
    """Evaluates between epochs, for curves of score against time. The last epoch has the final scores."""

    def __init__(self, plan: Plan, tracker: Tracker, monitor: Monitor) -> None:
        self.plan, self.tracker, self.monitor = plan, tracker, monitor

    def on_epoch(self, progress: Progress, snapshot: Callable[[], Trained]) -> None:
        every = self.plan.run.evaluate_every
        if every and self.plan.evaluators and progress.epoch % every == 0 and progress.epoch < progress.epochs:
            notes: list[str] = []
            evaluations = evaluate(self.plan.evaluators, snapshot(), notes)
            self.tracker.log_scores(evaluations, progress.epoch, final=False)
            for each in evaluations:
                score = each.scores[each.headline]
                notes.append(f"{each.name} {each.headline} {'undefined' if score is None else f'{score:.3f}'}")
            self.monitor.on_note(f"epoch {progress.epoch}: {', '.join(notes)}")


def _train(plan: Plan, job: Job, tracker: Tracker, monitor: Monitor, outcome: Outcome) -> Trained:
    corpus = job.corpus
    monitor.on_note(f"{corpus.ids.size:,} tokens, a vocabulary of {len(corpus.words):,} words")
    job.monitor = Monitors([monitor, tracker, EpochScores(plan, tracker, monitor)])
    trained = api.carry_out(job, plan.output)
    outcome.folder = str(plan.output)
    monitor.on_note(f"saved the model in {plan.output}")  # now, since a benchmark or a store may be slow to fail
    if trained.history:
        last = Progress(**trained.history[-1])
        outcome.seconds, outcome.words_per_second, outcome.loss = last.seconds, last.words_per_second, last.loss
    else:  # a model without epochs
        outcome.seconds = job.seconds
        outcome.words_per_second = corpus.ids.size / outcome.seconds
        tracker.log_metrics(outcome.metrics(), 0)
    return trained


def _report(plan: Plan, trained: Trained, tracker: Tracker, monitor: Monitor, outcome: Outcome) -> None:
    tracker.log_model(plan.output)
    evaluations = evaluate(plan.evaluators, trained, outcome.errors)
    tracker.log_scores(evaluations, len(trained.history), final=True)
    outcome.scores = score_records(evaluations)
    for word in plan.run.neighbours.split():
        try:
            outcome.neighbours[word] = [near for near, _ in trained.words.most_similar(word, topn=6)]
        except UnknownWordError as error:
            monitor.on_note(str(error))
    (plan.output / MAP).unlink(missing_ok=True)  # an earlier model's
    if plan.run.plot and isinstance(trained.words, OneHotVectors):
        monitor.on_note("one-hot vectors have no map")
    elif plan.run.plot:
        from wordlab.plotting import plot

        plot(trained.words, plan.output / MAP)
        tracker.log_file(plan.output / MAP)
        outcome.map = str(plan.output / MAP)


def _identity(plan: Plan, job: Job) -> list[Any]:
    """What must be the same for a finished job to stand in for this one."""
    config = plan.config()
    del config["train"]["threads"], config["train"]["resume"]
    values = [value for options in config["evaluator"].values() for value in options.values()]
    benchmarks = [os.path.getmtime(v) for v in values if isinstance(v, str) and os.path.isfile(v)]
    return [
        config,
        job.corpus.fingerprint,
        job.start_record,
        benchmarks,
        plan.run.evaluate_every,
        plan.run.plot,
        plan.run.neighbours,
        plan.tracking.enabled,
    ]
