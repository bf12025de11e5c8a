"""A run that goes on from `train.start` takes that model's settings as its defaults."""

from collections.abc import Collection
from typing import Any

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from wordlab.runs.outcome import digest
from wordlab.runs.overrides import escape
from wordlab.runs.schema import PLUGIN
from wordlab.storage import load
from wordlab.tracking.models import model_path
from wordlab.training.api import DEFAULT_MODEL

_UNCHOSEN = {"model": DEFAULT_MODEL, "objective": "default"}  # as in conf/train.yaml


def inherited(config: DictConfig, typed: Collection[str]) -> list[str]:
    """Overrides that choose the start's model and objective, where `config` and the `typed` keys choose none."""
    start, choices = OmegaConf.select(config, "train.start"), config.hydra.runtime.choices
    kinds = [kind for kind, name in _UNCHOSEN.items() if kind not in typed and choices.get(kind) == name]
    if not start or "model" not in kinds:
        return []
    path = model_path(str(start), config.tracking.get("uri")).expanduser()
    earlier = load(path) if path.is_dir() else load(path, limit=1)
    if not (earlier.model and earlier.model.continues):
        return [_choose("model", _UNCHOSEN["model"], {"dim": earlier.words.vector_size})]
    return [_choose(kind, **earlier.config[kind]) for kind in kinds if earlier.config.get(kind)]


def _choose(kind: str, name: str, options: dict[str, Any]) -> str:
    """As a choice of its group, the plugin yields to an experiment and to the command line."""
    node = {key: escape(value) if isinstance(value, str) else value for key, value in options.items()}
    choice = f"_start{digest([name, options])[:16]}"
    ConfigStore.instance().store(choice, node | {PLUGIN: escape(name)}, kind)
    return f"{kind}={choice}"
