"""The `tracking` options: where runs are recorded."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from urllib.parse import unquote

from wordlab.errors import InputError
from wordlab.options import Options, option

OUTPUTS = Path("outputs")  # the default home of models and of the store
EXPERIMENT = "wordlab"

# A password may hold any character, so everything up to the last @ counts.
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]\S*(?=@)")
_SECRET_NAME = r"[?&;][\w.-]*(?:pass|pwd|token|secret|key|sig)[\w.-]*="
_SECRET_PARAMETER = re.compile(rf"({_SECRET_NAME})[^&\s]+", re.I)


def redact(text: str) -> str:
    """`text` without the credentials of any URI in it."""
    return _SECRET_PARAMETER.sub(r"\1***", _CREDENTIALS.sub("***", text))


@dataclass
class TrackingOptions(Options):
    """Where runs are recorded."""

    group: ClassVar[str] = "tracking"

    enabled: bool = option(True, "false is the same as tracking=none")
    uri: str | None = option(
        None, "server, database, .db file or folder; default: MLFLOW_TRACKING_URI, else outputs/mlflow.db"
    )
    experiment: str = option(EXPERIMENT, "the MLflow experiment that holds the runs")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.experiment.strip():
            raise InputError("tracking.experiment is empty. Give a name.")

    @property
    def location(self) -> str:
        return self.uri or os.environ.get("MLFLOW_TRACKING_URI") or str(OUTPUTS)

    @property
    def database(self) -> Path | None:
        """The SQLite file, if the store is one."""
        if self.location.startswith("sqlite:///"):
            return Path(unquote(self.location.removeprefix("sqlite:///").partition("?")[0])).absolute()
        if re.match(r"[\w+-]+:/|databricks$|[^/]*:.*@", self.location):
            return None
        path = Path(self.location).expanduser().absolute()
        return path if path.suffix in (".db", ".sqlite", ".sqlite3") else path / "mlflow.db"

    @property
    def is_server(self) -> bool:
        return self.location.startswith(("http://", "https://"))

    def redact(self, text: str) -> str:
        """`text` without this store's credentials, even where it quotes them apart from the URI."""
        secrets = re.findall(rf"{_SECRET_NAME}([^&]+)", self.location, re.I)  # here a space ends nothing
        if not self.database and "@" in self.location:
            login = self.location.rpartition("@")[0].split("://", 1)[-1]
            password = login.split(":", 1)[-1]
            # A parser that meets an unescaped delimiter quotes a piece of the password as host or port.
            secrets += [login, password, unquote(password), *re.split(r"[@/?#:]", password)]
        for secret in filter(None, secrets):
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
        return redact(text)

    def ui_command(self) -> str:
        """The command that shows these runs."""
        words = ["wordlab", "ui"]
        if self.uri:
            words.append(f"tracking.uri={self.redact(self.uri)}")
        if self.experiment != EXPERIMENT:
            words.append(f"tracking.experiment={self.experiment}")
        return shlex.join(words)
