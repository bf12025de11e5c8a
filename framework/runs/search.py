"""Lets Hydra's Optuna sweeper choose a sweep's jobs."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import optuna
import yaml
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus

from wordlab.errors import InputError, WordlabError, did_you_mean
from wordlab.runs import schema
from wordlab.runs.launching import hydra_context
from wordlab.runs.outcome import Outcome
from wordlab.runs.overrides import Override, expand
from wordlab.runs.sweep import Sweep
from wordlab.tracking.tracker import Tracker

RESULTS = "optimization_results.yaml"


def search(sweep: Sweep, run_new_jobs: Callable[[], list[Outcome]], parent: Tracker) -> list[tuple[str, str]]:
    """Runs the trials, and returns the closing table's rows on the best."""
    settings, first = sweep.master.hydra.sweeper, sweep.plans[0]
    settings.params = None  # they are among the request's axes
    if "seed" in settings.sampler and settings.sampler.seed is None:
        settings.sampler.seed = first.settings.seed % 2**32  # a resumed search then retraces its trials
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    logging.getLogger("hydra_plugins.hydra_optuna_sweeper").setLevel(logging.CRITICAL)  # the table reports failures
    sweeper = Plugins.instance().instantiate_sweeper(
        hydra_context=hydra_context(sweep.master), task_function=float, config=sweep.master
    )
    sweeper.sweeper.launcher = trials = _Trials(sweep, run_new_jobs, first.run.metric)  # type: ignore[attr-defined]
    sweep.forget_jobs()
    try:
        sweeper.sweep([f"{key}={_distribution(sweep, key)}" for key in sweep.varied])
    except RuntimeError as error:
        # Optuna's grid sampler ends a grid with a call that fails here. The sweeper expects that, but not after a
        # failed trial.
        if "Study.stop" not in str(error):
            raise
    except ValueError as error:
        if trials.scored or isinstance(error, WordlabError):
            raise
    if not trials.scored:
        raise WordlabError(
            f"No trial gave a value for {trials.metric or 'its metric'}. "
            "Check the jobs' errors, and that the benchmark covers the corpus's words."
        )
    pick = min if "minimize" in str(settings.direction) else max
    return _record(sweep, parent, str(trials.metric), pick(trials.scored, key=lambda trial: trial.value))


@dataclass
class _Scored:
    value: float
    chosen: list[Override]
    outcome: Outcome


class _Trials:
    """Stands in for the sweeper's launcher, so that trials are checked, named and run like a grid's jobs."""

    def __init__(self, sweep: Sweep, run_new_jobs: Callable[[], list[Outcome]], metric: str | None) -> None:
        self.sweep, self.run_new_jobs, self.metric = sweep, run_new_jobs, metric
        self.scored: list[_Scored] = []

    def launch(self, trials: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        batch = [self._choose(dict(line.split("=", 1) for line in trial)) for trial in trials]
        numbers = [self.sweep.add(chosen) for chosen in batch]
        self.sweep.share_cores()
        outcomes, returns = self.run_new_jobs(), []
        for chosen, number in zip(batch, numbers, strict=True):
            value = None  # which the sweeper counts as a failed trial
            if number is not None and (value := self._score(outcomes[number])) is not None:
                self.scored.append(_Scored(value, chosen, outcomes[number]))
            returns.append(JobReturn(status=JobStatus.COMPLETED, _return_value=value))
        return returns

    def _choose(self, drawn: dict[str, str]) -> list[Override]:
        request, chosen = self.sweep.request, []
        for key, values in request.axes.items():
            if key in request.spans:
                whole = drawn[key].lstrip("-").isdecimal()
                chosen += expand(key, drawn[key] if whole else f"{float(drawn[key]):.4g}", True)  # for short names
            else:
                chosen.append(values[int(drawn.get(key, 0))])
        return chosen

    def _score(self, outcome: Outcome) -> float | None:
        if outcome.errors:
            return None
        metrics = outcome.metrics()
        self.metric = self.metric or next(iter(outcome.scores))
        if self.metric in outcome.scores:
            self.metric += f"/{outcome.scores[self.metric]['headline']}"
        if self.metric not in metrics and not self.scored:
            raise InputError(
                f"run.metric={self.metric} is not among a job's metrics.{did_you_mean(self.metric, metrics)} "
                f"Give a benchmark ({', '.join(outcome.scores)}), or a name such as {next(iter(metrics))}."
            )
        return metrics.get(self.metric)


def _distribution(sweep: Sweep, key: str) -> str:
    """Listed values go by their positions, since the sweeper does not quote the text that it hands back."""
    if span := sweep.request.spans.get(key):
        types = schema.option_types(key)
        return f"int({span})" if int in types and float not in types else span
    return f"choice({','.join(map(str, range(len(sweep.request.axes[key]))))})"


def _record(sweep: Sweep, parent: Tracker, metric: str, best: _Scored) -> list[tuple[str, str]]:
    chosen = {each.key: each.value for each in best.chosen if each.key in sweep.varied}
    results = {"metric": metric, "best_value": best.value, "best_params": chosen, "model": best.outcome.folder}
    parent.log_metrics({f"best/{metric}": best.value}, 0)
    (sweep.folder / RESULTS).write_text(yaml.safe_dump(results, allow_unicode=True, sort_keys=False), "utf-8")
    parent.log_file(sweep.folder / RESULTS)
    return [("best", f"{metric} {best.value:.3f} with {best.outcome.name}"), ("best model", str(best.outcome.folder))]
