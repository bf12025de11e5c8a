"""How a run ended, and the note of it that lets a repeated or resumed command skip the job."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from wordlab.errors import WordlabError
from wordlab.storage import MANIFEST

NOTE = ".finished.json"


@dataclass
class Outcome:
    """What the closing table shows. It holds JSON values alone, since it crosses between processes."""

    name: str
    folder: str | None = None  # set once the model is saved
    seconds: float | None = None
    words_per_second: float | None = None
    loss: float | None = None
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)  # as from `score_records`
    neighbours: dict[str, list[str]] = field(default_factory=dict)
    map: str | None = None
    errors: list[str] = field(default_factory=list)
    run_id: str | None = None
    reused: bool = False

    def metrics(self) -> dict[str, float | None]:
        """The final values, under the tracker's names."""
        scores = {f"{name}/{key}": value for name, each in self.scores.items() for key, value in each["scores"].items()}
        return scores | {f"train/{key}": getattr(self, key) for key in ("loss", "seconds", "words_per_second")}

    def remember(self, identity: Any) -> None:
        """Notes, beside the model, that the job described by `identity` has finished."""
        folder = Path(str(self.folder))
        (folder / NOTE).write_text(json.dumps({"key": _key(identity, folder), "outcome": asdict(self)}))

    @staticmethod
    def forget(folder: Path) -> None:
        """Call this when a run starts in `folder`: from then on it is that run which is resumed."""
        (folder / NOTE).unlink(missing_ok=True)

    @classmethod
    def recall(cls, identity: Any, folder: Path) -> Outcome | None:
        """The outcome of that job, if `folder` still holds the model that it saved."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            note = json.loads((folder / NOTE).read_bytes())
            if note["key"] == _key(identity, folder):
                return cls(**note["outcome"] | {"folder": str(folder), "reused": True})
        return None


@dataclass
class Report:
    """How a sweep ended."""

    parent: Outcome
    jobs: list[Outcome] = field(default_factory=list)
    best: list[tuple[str, str]] = field(default_factory=list)  # a search's rows of the closing table


def explain(error: BaseException) -> str:
    """An error as a message. One that wordlab did not foresee also gives its type and place."""
    if isinstance(error, WordlabError):
        return str(error)
    from traceback import extract_tb

    where = [f" ({frame.filename}, line {frame.lineno})" for frame in extract_tb(error.__traceback__)[-1:]]
    return f"{type(error).__name__}: {error}{''.join(where)}"


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def _key(identity: Any, folder: Path) -> str:
    return digest([identity, hashlib.sha256((folder / MANIFEST).read_bytes()).hexdigest()])
