"""Runs a sweep's jobs through one of Hydra's launchers."""

import os
import secrets
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from wordlab.errors import Terminated
from wordlab.runs.outcome import Outcome, explain
from wordlab.runs.plan import Plan
from wordlab.runs.single import Display, execute
from wordlab.runs.stopping import asking_workers_first, worker_job
from wordlab.runs.sweep import Sweep
from wordlab.tracking.tracker import Tracker


def hydra_context(master: DictConfig) -> HydraContext:
    return HydraContext(GlobalHydra.instance().config_loader(), Callbacks(master))


def launch(sweep: Sweep, numbers: range, display: Display, parent: Tracker) -> list[Outcome]:
    """The outcomes of those jobs. A job that fails stops no other."""
    if "submitit_folder" in sweep.master.hydra.launcher:
        (sweep.folder / ".submitit").mkdir(0o700, exist_ok=True)  # the jobs' pickles hold the tracking URI
    if sweep.on_slurm:
        from wordlab.runs import slurm

        start = partial(_through_hydra, sweep, numbers, partial(_worker_job, sweep.plans, display, None))
        names = [sweep.plans[number].name for number in numbers]
        return slurm.collect(start, sweep.master.hydra.launcher.submitit_folder, names)
    try:
        return _on_this_machine(sweep, numbers, display)
    except BrokenExecutor:
        parent.close_children("KILLED")
    # A worker that dies takes the others with it. One job at a time finds which it was.
    outcomes = []
    for number in numbers:
        plan = sweep.plans[number]
        plan.requeued = True
        parent.identify()  # waits, so that the job about to start is not closed as well
        try:
            outcomes += _on_this_machine(sweep, range(number, number + 1), display)
        except BrokenExecutor:
            parent.close_children("FAILED")
            reason = "Its process died, from a crash or for lack of memory. Run it alone to see which."
            outcomes.append(Outcome(plan.name, errors=[reason]))
    return outcomes


def _on_this_machine(sweep: Sweep, numbers: range, display: Display) -> list[Outcome]:
    if sweep.in_process:
        return _through_hydra(sweep, numbers, partial(_job, sweep.plans, display))
    stop_file = sweep.folder / f".stop-{secrets.token_hex(6)}"
    with asking_workers_first(stop_file):
        return _through_hydra(sweep, numbers, partial(_worker_job, sweep.plans, display, stop_file))


def _through_hydra(sweep: Sweep, numbers: range, task: partial[Outcome]) -> list[Outcome]:
    launcher = Plugins.instance().instantiate_launcher(hydra_context(sweep.master), task, sweep.master)
    return [job.return_value for job in launcher.launch([sweep.overrides[each] for each in numbers], numbers.start)]


def _job(plans: list[Plan], display: Display, config: Any) -> Outcome:
    number = HydraConfig.get().job.num
    with display(f"[{number + 1}/{len(plans)}] {plans[number].name}") as monitor:
        return execute(plans[number], monitor)


def _worker_job(plans: list[Plan], display: Display, stop_file: Path | None, config: Any) -> Outcome:
    """A job in a process of its own. SLURM's jobs have no `stop_file`."""
    plan = plans[HydraConfig.get().job.num]
    try:
        with worker_job(stop_file, partial(setattr, plan, "requeued", True)):  # submitit stores the plans again
            return _job(plans, display, config)
    except Terminated:
        if stop_file is None:  # SLURM may start the job again, and a result would end the wait for that
            raise
        return Outcome(plan.name, errors=["It was stopped. Repeat the sweep with train.resume=true to go on."])
    except Exception as error:  # submitit's, for a job that has met its time limit too often
        if os.environ.get("WORDLAB_DEBUG"):
            raise
        return Outcome(plan.name, errors=[explain(error)])
