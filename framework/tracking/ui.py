"""Serves MLflow's UI on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from typing import Any

from wordlab.errors import InputError
from wordlab.tracking.options import TrackingOptions
from wordlab.tracking.store import TrackingError, connect, store_uri

HOST, PORT = "127.0.0.1", 5000


@contextmanager
def serve(
    options: TrackingOptions, port: int | None, say: Callable[[str], None]
) -> Iterator[tuple[str, subprocess.Popen[Any] | None]]:
    """Yields the address of the experiment's runs and the server, or None for a store that is a server."""
    if options.database and not options.database.exists():
        raise InputError(
            f"There are no runs in {options.database}. Go to the folder where you ran `wordlab train`, "
            "or give tracking.uri=."
        )
    port = None if options.is_server else _free_port(port)
    try:
        page = f"/#/experiments/{connect(options, create=False)[1]}/runs?workflowType=machine_learning"
    except InputError:
        raise
    except Exception as error:
        raise TrackingError.explain(error, options) from None
    if port is None:
        scheme, _, address = options.location.partition("://")
        yield f"{scheme}://{address.rpartition('@')[2].partition('?')[0].rstrip('/')}{page}", None
        return
    say("Starting MLflow's UI. Ctrl-C stops it.")
    command = [
        sys.executable,
        "-P",
        "-m",
        "mlflow",
        "server",
        "--host",
        HOST,
        f"--port={port}",
        "--workers=1",
    ]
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
