"""Serves MLflow's UI on loopback."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from typing import TYPE_CHECKING, Any

from wordlab.errors import InputError, WordlabError
from wordlab.tracking.liveness import close_dead_runs
from wordlab.tracking.options import EXPERIMENT, TrackingOptions
from wordlab.tracking.store import TrackingError, get_experiment, live_name, reading, store_uri
from wordlab.tracking.view import runs_page

if TYPE_CHECKING:
    from mlflow import MlflowClient

HOST, PORT = "127.0.0.1", 5000
CHECK_EVERY = 15  # seconds


@contextmanager
def serve(
    options: TrackingOptions, port: int | None, say: Callable[[str], None]
) -> Iterator[tuple[str, subprocess.Popen[Any] | None]]:
    """Yields the address of the experiment's runs and the server, or None for a store that is a server."""
    port = None if options.is_server else _free_port(port)
    with reading(options) as client:
        close_dead_runs(client)
        page = runs_page(client, _experiment(client, options))
    if port is None:
        scheme, _, address = options.location.partition("://")
        yield f"{scheme}://{address.rpartition('@')[2].partition('?')[0].rstrip('/')}{page}", None
        return
    say("Starting MLflow's UI. Ctrl-C stops it.")
    command = [sys.executable, "-P", "-m", "mlflow", "server", f"--host={HOST}", f"--port={port}", "--workers=1"]
    settings = {
        "MLFLOW_BACKEND_STORE_URI": store_uri(options),  # other users can read a command line
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # unused here, and most of the server's memory
    }
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        server = subprocess.Popen(command, env=os.environ | settings, stdout=log, stderr=log)
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.2)
            if server.poll() is None:
                yield f"http://{HOST}:{port}{page}", server
            if server.poll():
                log.seek(0)
                cause = options.redact("".join(log.readlines()[-5:]))
                raise TrackingError(f"MLflow's server stopped with status {server.returncode}:\n{cause}")
        finally:
            server.terminate()
            server.wait()


def attend(server: subprocess.Popen[Any], options: TrackingOptions) -> None:
    """Waits until the server stops, and meanwhile closes the runs that die."""
    while server.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            server.wait(CHECK_EVERY)
        with suppress(WordlabError), reading(options) as client:  # the UI itself shows a store's faults
            close_dead_runs(client)


def _experiment(client: MlflowClient, options: TrackingOptions) -> str:
    """The one asked for. If that is the default and nobody has used it, the newest."""
    if options.experiment == EXPERIMENT and not live_name(client, EXPERIMENT)[1]:
        for newest in client.search_experiments(max_results=1):
            return newest.experiment_id
    return get_experiment(client, options.experiment)


def _free_port(wanted: int | None) -> int:
    for port in (PORT, 0) if wanted is None else (wanted,):
        with suppress(OSError, OverflowError), socket.create_server((HOST, port)) as listener:
            return listener.getsockname()[1]
    raise InputError(f"Port {wanted} is taken or not allowed. Give another --port, or leave it out.")


def _answers(port: int) -> bool:
    with suppress(OSError), closing(HTTPConnection(HOST, port, timeout=5)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False
