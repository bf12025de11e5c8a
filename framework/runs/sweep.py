"""The jobs that a sweep's command line stands for: their settings, names, folders and cores."""

import hashlib
import itertools
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from wordlab.errors import InputError, PairingError
from wordlab.parallel import usable_cores
from wordlab.runs.composition import Request, compose, plain
from wordlab.runs.overrides import Override, escape, quote
from wordlab.runs.plan import Plan, Unused, make_plan, new_folder, refuse_unused
from wordlab.storage import MANIFEST
from wordlab.training.settings import Settings


@dataclass
class Sweep:
    """A grid's jobs are all here before any starts. A search adds its own as it goes."""

    request: Request
    folder: Path
    varied: dict[str, str]  # each swept key's values
    earlier: list[Path]  # the folders of sweeps whose finished jobs may be reused
    plans: list[Plan] = field(default_factory=list)
    overrides: list[list[str]] = field(default_factory=list)  # for each plan
    skipped: list[str] = field(default_factory=list)  # a line for each pairing that cannot work
    unused: list[Unused] = field(default_factory=list)
    workers: int = 1  # jobs that share a machine at a time
    _configs: list[dict[str, Any]] = field(default_factory=list)  # for each plan
    _unset_threads: list[Settings] = field(default_factory=list)

    @property
    def master(self) -> DictConfig:
        return self.request.first

    @property
    def launcher(self) -> str:
        return self.master.hydra.launcher._target_.rpartition(".")[2]

    @property
    def on_slurm(self) -> bool:
        return self.launcher == "SlurmLauncher"

    @property
    def in_process(self) -> bool:
        return self.launcher in ("BasicLauncher", "JoblibLauncher") and self.workers == 1

    def add(self, chosen: Sequence[Override]) -> int | None:
        """The number of the job with these settings, new or not. None for a pairing that cannot work."""
        config, left = plain("train", compose("train", chosen)), Unused()
        labels = {each.key: f"{each.key}={each.value}" for each in chosen if each.key in self.varied}
        try:
            plan = make_plan(config, left)
        except PairingError as error:
            self.skipped.append(f"Skipped {' '.join(labels.values())}: {error}")
            return None
        self.unused.append(left)
        if (settings := plan.config()) in self._configs:  # such as one that differs in options that its plugins lack
            return self._configs.index(settings)
        plan.name = " ".join(label for key, label in labels.items() if key not in left) or plan.name
        plan.output = self.folder / _folder_name(plan.name, [each.output.name for each in self.plans])
        plan.reusable = [place / plan.output.name for place in self.earlier if plan.run.skip_finished]
        lines = [each.line for each in chosen if not each.key.startswith(("hydra", "tracking."))]
        self.plans.append(plan)
        self.overrides.append([*lines, f"++output={quote(str(self.folder))}"])
        self._configs.append(settings)
        if config["train"]["threads"] is None:
            self._unset_threads.append(plan.settings)
        return len(self.plans) - 1

    def forget_jobs(self) -> None:
        for each in (self.plans, self.overrides, self.skipped, self._configs):
            each.clear()

    def share_cores(self) -> None:
        """Gives each job that names no thread count its part of the machine."""
        cores = (self.master.hydra.launcher.cpus_per_task or 1) if self.on_slurm else usable_cores()
        for settings in self._unset_threads:
            settings.threads = max(1, cores // self.workers)


def plan_sweep(request: Request) -> Sweep:
    """A checked grid. For a search, the jobs are only samples, which between them try every listed value."""
    master = request.first
    folder = Path(str(master.output)).expanduser().absolute() if master.output else new_folder("sweep")
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} holds a model. A sweep needs a folder for its jobs: give another output=.")
    varied = {key: ",".join(each.value for each in values) for key, values in request.axes.items() if values[1:]}
    earlier = [folder] if master.output else sorted(folder.parent.glob("*_sweep_*"), reverse=True)
    sweep = Sweep(request, folder, varied | request.spans, earlier)
    if request.search:
        _check_search(sweep)
    for chosen in _samples(request) if request.search else itertools.product(*request.axes.values()):
        sweep.add(chosen)
    if not sweep.plans:
        raise InputError("\n".join(["No job of this sweep can run.", *sweep.skipped]))
    refuse_unused(request.axes, sweep.unused)
    if request.search and not (sweep.plans[0].run.metric or sweep.plans[0].evaluators):
        raise InputError("A search with evaluator=none has no score to go by. Name an evaluator, or set run.metric.")
    for path in filter(None, (plan.corpus.path for plan in sweep.plans)):
        if path == "-" or (os.path.exists(path) and Path(path).is_fifo()):
            raise InputError(f"corpus.path={path} can be read only once. For a sweep, save it to a file.")
    master.output = escape(str(folder))
    sweep.workers = _set_workers(sweep, master.hydra.sweeper.n_jobs if request.search else len(sweep.plans))
    sweep.share_cores()
    return sweep


def _check_search(sweep: Sweep) -> None:
    settings = sweep.master.hydra.sweeper
    if not sweep.varied:
        raise InputError("The search has nothing to vary. Add values, such as 'train.lr=interval(0.01,0.1)'.")
    for key in ("n_trials", "n_jobs"):
        if settings[key] < 1:
            raise InputError(f"hydra.sweeper.{key}={settings[key]} runs nothing. Give 1 or more.")
    if str(settings.direction).removeprefix("Direction.") not in ("maximize", "minimize"):
        raise InputError(f"hydra.sweeper.direction={settings.direction} is not valid. Give maximize or minimize.")
    for key in ("storage", "search_space", "custom_search_space"):
        if settings[key]:
            raise InputError(
                f"hydra.sweeper.{key} is not supported. Give the space as overrides or in hydra.sweeper.params; "
                "a stopped search goes on with train.resume=true."
            )


def _samples(request: Request) -> Iterable[Sequence[Override]]:
    axes = [[values[0], values[-1]] if key in request.spans else values for key, values in request.axes.items()]
    return ([values[min(step, len(values) - 1)] for values in axes] for step in range(max(map(len, axes), default=1)))


def _set_workers(sweep: Sweep, most: int) -> int:
    launcher = sweep.master.hydra.launcher
    if sweep.launcher == "JoblibLauncher":
        from joblib import effective_n_jobs

        if launcher.n_jobs == 0:
            raise InputError("hydra.launcher.n_jobs=0 runs nothing. Give 1 or more, or -1 for one a core.")
        launcher.n_jobs = min(effective_n_jobs(launcher.n_jobs), most)
        return launcher.n_jobs
    return most if sweep.launcher == "LocalLauncher" else 1  # submitit's starts every job at once


def _folder_name(name: str, taken: list[str]) -> str:
    """The job's name where every file system allows it, else a part of the name and its hash."""
    exact = name.replace(" ", ",")
    safe = re.sub(r"[^\w=,.-]+", "_", exact).encode()[:150].decode(errors="ignore")
    if safe == exact and safe.casefold() not in map(str.casefold, taken):
        return safe
    return f"{safe}_{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}"
