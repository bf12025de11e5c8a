"""A grid of runs, started by one of Hydra's launchers under one parent run."""

import hashlib
import itertools
import os
import re
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from wordlab.errors import InputError, PairingError, WordlabError
from wordlab.parallel import usable_cores
from wordlab.runs.composition import Request, compose, plain
from wordlab.runs.outcome import Outcome
from wordlab.runs.overrides import escape, quote
from wordlab.runs.plan import Plan, Unused, make_plan, new_folder, refuse_unused
from wordlab.runs.single import Display, execute, tracked
from wordlab.storage import MANIFEST
from wordlab.tracking.tracker import Tracker, open_tracker


@dataclass
class Sweep:
    """The jobs that a command line stands for, all checked before any starts."""

    master: DictConfig
    folder: Path
    varied: dict[str, str]  # each swept key's values
    plans: list[Plan] = field(default_factory=list)
    overrides: list[list[str]] = field(default_factory=list)  # for each plan
    skipped: list[str] = field(default_factory=list)  # a line for each pairing that cannot work
    workers: int = 1  # jobs that share this machine at a time


def plan_sweep(request: Request) -> Sweep:
    master = request.first
    if not master.hydra.sweeper._target_.endswith(".BasicSweeper"):
        raise InputError("Only Hydra's basic sweeper, a grid, is supported. Leave hydra/sweeper unset.")
    folder = Path(str(master.output)).expanduser().absolute() if master.output else new_folder("sweep")
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} holds a model. A sweep needs a folder for its jobs: give another output=.")
    varied = {key: ",".join(each.value for each in values) for key, values in request.axes.items() if values[1:]}
    sweep, unused, unset_threads, seen = Sweep(master, folder, varied), [], [], []
    for chosen in itertools.product(*request.axes.values()):
        config, left = plain("train", compose("train", chosen)), Unused()
        labels = {each.key: f"{each.key}={each.value}" for each in chosen if each.key in varied}
        try:
            plan = make_plan(config, left)
        except PairingError as error:
            sweep.skipped.append(f"Skipped {' '.join(labels.values())}: {error}")
            continue
        unused.append(left)
        if (settings := plan.config()) in seen:  # it differs only in options that its plugins lack
            continue
        seen.append(settings)
        plan.name = " ".join(label for key, label in labels.items() if key not in left) or plan.name
        plan.output = folder / _folder_name(plan.name, [each.output.name for each in sweep.plans])
        places = [folder] if master.output else sorted(folder.parent.glob("*_sweep_*"), reverse=True)
        plan.reusable = [place / plan.output.name for place in places if plan.run.skip_finished]
        sweep.plans.append(plan)
        lines = [each.line for each in chosen if not each.key.startswith("hydra")]
        sweep.overrides.append([*lines, f"++output={quote(str(folder))}"])
        if config["train"]["threads"] is None:
            unset_threads.append(plan.settings)
    if not sweep.plans:
        raise InputError("\n".join(["No job of this sweep can run.", *sweep.skipped]))
    refuse_unused(request.axes, unused)
    for path in filter(None, (plan.corpus.path for plan in sweep.plans)):
        if path == "-" or (os.path.exists(path) and Path(path).is_fifo()):
            raise InputError(f"corpus.path={path} can be read only once. For a sweep, save it to a file.")
    if "n_jobs" in master.hydra.launcher:
        from joblib import effective_n_jobs

        if master.hydra.launcher.n_jobs == 0:
            raise InputError("hydra.launcher.n_jobs=0 runs nothing. Give 1 or more, or -1 for one a core.")
        sweep.workers = min(effective_n_jobs(master.hydra.launcher.n_jobs), len(sweep.plans))
    for each in unset_threads:
        each.threads = max(1, usable_cores() // sweep.workers)
    return sweep


def run_sweep(sweep: Sweep, display: Display) -> tuple[Outcome, list[Outcome]]:
    """The outcome of the parent run, and of each job. A job that fails stops no other."""
    sweep.folder.mkdir(parents=True, exist_ok=True)
    parent = Outcome(f"sweep {' '.join(sweep.varied)}".strip())
    tracker, jobs = open_tracker(sweep.plans[0].tracking), []
    with tracked(tracker, parent):
        tracker.start(parent.name, {"sweep": sweep.varied})
        run_id = tracker.identify()
        for plan in sweep.plans:
            plan.parent = run_id
            plan.tracking.enabled = run_id is not None  # a store that is down is reported once
        try:
            jobs = _launch(sweep, display, tracker)
        finally:
            tracker.close_children("KILLED")
        if failed := sum(bool(job.errors) for job in jobs):
            raise WordlabError(f"{failed} of {len(jobs)} jobs failed.")
    return parent, jobs


def _launch(sweep: Sweep, display: Display, tracker: Tracker) -> list[Outcome]:
    sweep.master.output = escape(str(sweep.folder))

    def launch(first: int, end: int) -> list[Outcome]:
        context = HydraContext(GlobalHydra.instance().config_loader(), Callbacks(sweep.master))
        task = partial(_job, sweep.plans, display)
        launcher = Plugins.instance().instantiate_launcher(context, task, sweep.master)
        return [job.return_value for job in launcher.launch(sweep.overrides[first:end], first)]

    try:
        return launch(0, len(sweep.plans))
    except BrokenExecutor:
        tracker.close_children("KILLED")
    # A worker that dies takes the others with it. One job at a time finds which it was.
    outcomes = []
    for number, plan in enumerate(sweep.plans):
        plan.reusable = [plan.output, *(plan.reusable or [])]
        tracker.identify()  # waits, so that the job about to start is not closed as well
        try:
            outcomes += launch(number, number + 1)
        except BrokenExecutor:
            tracker.close_children("FAILED")
            reason = "Its process died, from a crash or for lack of memory. Run it alone to see which."
            outcomes.append(Outcome(plan.name, errors=[reason]))
    return outcomes


def _job(plans: list[Plan], display: Display, config: Any) -> Outcome:
    """Runs in the launcher's process, which may be another."""
    number = HydraConfig.get().job.num
    with display(f"[{number + 1}/{len(plans)}] {plans[number].name}") as monitor:
        return execute(plans[number], monitor)


def _folder_name(name: str, taken: list[str]) -> str:
    """The job's name where every file system allows it, else a part of the name and its hash."""
    exact = name.replace(" ", ",")
    safe = re.sub(r"[^\w=,.-]+", "_", exact).encode()[:150].decode(errors="ignore")
    if safe == exact and safe.casefold() not in map(str.casefold, taken):
        return safe
    return f"{safe}_{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}"
