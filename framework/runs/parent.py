"""Carries out a sweep under one parent run."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from wordlab.errors import WordlabError
from wordlab.runs.launching import launch
from wordlab.runs.outcome import Outcome, Report
from wordlab.runs.resuming import RUN_ID, continued
from wordlab.runs.single import Display, prepare, tracked
from wordlab.runs.sweep import Sweep
from wordlab.tracking.tracker import open_tracker


def run_sweep(sweep: Sweep, display: Display, say: Callable[[str], None]) -> Report:
    """Runs a grid or a search. Every failure but a signal is returned in the report."""
    if sweep.on_slurm:
        from wordlab.runs import slurm

        slurm.prepare(sweep.master.hydra.launcher)
    parent = _Parent(sweep, display, say)
    report, tracker = parent.report, parent.tracker
    with tracked(tracker, report.parent), parent.closing:
        if sweep.request.search:
            from wordlab.runs.search import search

            report.best = search(sweep, parent.run_new_jobs, tracker)
        else:
            parent.run_new_jobs()
        tracker.close_children("KILLED")
        tracker.log_comparison(job.run_id for job in report.jobs if job.reused and job.run_id)
        if failed := sum(bool(job.errors) for job in report.jobs):
            raise WordlabError(f"{failed} of {len(report.jobs)} jobs failed.")
    return report


class _Parent:
    """The run is opened with the first jobs, so a sweep that is refused leaves no trace."""

    def __init__(self, sweep: Sweep, display: Display, say: Callable[[str], None]) -> None:
        self.sweep, self.display, self.say = sweep, display, say
        self.report = Report(Outcome(" ".join(["search" if sweep.request.search else "sweep", *sweep.varied])))
        self.tracker, self.closing = open_tracker(sweep.plans[0].tracking), ExitStack()
        self.run_id: str | None = None

    def run_new_jobs(self) -> list[Outcome]:
        """Runs the plans that have no outcome yet, and returns the outcomes of all."""
        sweep, jobs = self.sweep, self.report.jobs
        while sweep.skipped:
            self.say(sweep.skipped.pop(0))
        if plans := sweep.plans[len(jobs) :]:
            for plan in plans:
                if plan.settings.resume and plan.output.exists():
                    prepare(plan)  # raises for a changed corpus or setting
            if not jobs:
                self._open()
            for plan in plans:
                plan.parent = self.run_id
                plan.tracking.enabled = self.run_id is not None  # a store that is down is reported once
            jobs += launch(sweep, range(len(jobs), len(sweep.plans)), self.display, self.tracker)
        return jobs

    def _open(self) -> None:
        sweep, first = self.sweep, self.sweep.plans[0]
        sweep.folder.mkdir(parents=True, exist_ok=True)
        start = partial(self.tracker.start, self.report.parent.name, {"sweep": sweep.varied})
        self.closing.enter_context(continued(self.tracker, sweep.folder / RUN_ID, first.resumes, start))
        self.closing.callback(self.tracker.close_children, "KILLED")
        self.run_id = self.tracker.identify()
        if sweep.on_slurm:
            self.say(f"Waiting for SLURM. The jobs' logs will be in {sweep.master.hydra.launcher.submitit_folder}")
            if first.tracking.enabled and first.tracking.database:
                self.say("SQLite is unsafe across nodes. On more than one, set tracking.uri to an MLflow server.")
