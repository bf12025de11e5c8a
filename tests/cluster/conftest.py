"""A one-node SLURM cluster and an MLflow server on PostgreSQL, with their own ports, keys and state, on loopback."""

import getpass
import glob
import ipaddress
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import pytest
from command_line import cli, outside, wait_for  # noqa: F401

from wordlab.tracking.store import QUIET

HOST = "127.0.0.1"
SLURM_CONF = """
ClusterName=wordlab
SlurmctldHost={node}({host})
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
# cred_expire is also how long a requeued job must wait.
AuthInfo=socket={home}/munge.socket,cred_expire=10
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
PlugStackConfig={home}/plugstack.conf
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={node} NodeAddr={host} CPUs=4
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


def program(name):
    places = [os.environ["PATH"], "/usr/sbin", *glob.glob("/usr/lib/postgresql/*/bin")]
    path = shutil.which(name, path=os.pathsep.join(places))
    return path or pytest.fail(f"There is no {name}. Install the packages slurm-wlm and postgresql.", pytrace=False)


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


@contextmanager
def daemon(command, ready, **options):
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            wait_for(lambda: process.poll() is not None or ready())
            assert process.poll() is None, f"{command[0]} did not start"
            yield process
        finally:
            process.terminate()
            process.wait()
            log.seek(0)
            print(f"--- {command[0]}\n{log.read()[-4000:]}")  # pytest shows this if something has failed


@pytest.fixture(scope="session")
def slurm():
    """Points this process's SLURM commands at the private cluster."""
    node = socket.gethostname()
    if not ipaddress.ip_address(socket.gethostbyname(node)).is_loopback:
        pytest.fail(f"SLURM listens on the address of {node}, which is not loopback.", pytrace=False)
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder, pytest.MonkeyPatch.context() as patch:
        home, ports = Path(folder), {"controller_port": free_port(), "node_port": free_port()}
        settings = SLURM_CONF.format(node=node.partition(".")[0], host=HOST, user=getpass.getuser(), home=home, **ports)
        (home / "slurm.conf").write_text(settings)
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(secrets.token_bytes(128))
        for name in ("state", "spool"):
            (home / name).mkdir()
        patch.setenv("SLURM_CONF", str(home / "slurm.conf"))
        files = [f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")]
        munge = [program("munged"), "--foreground", "--force", f"--socket={home}/munge.socket", *files]
        with (
            daemon(munge, (home / "munge.socket").exists),  # --force, since no other user can reach the socket
            daemon([program("slurmctld"), "-D"], lambda: "UP" in output_of("scontrol", "ping")),
            daemon([program("slurmd"), "-D"], lambda: output_of("sinfo", "--noheader", "--format=%t") == "idle"),
        ):
            yield
            subprocess.run(["scancel", f"--user={getpass.getuser()}"])
            wait_for(lambda: not output_of("squeue", "--noheader"))


@pytest.fixture(scope="session")
def postgres():
    """The URI of an empty database."""
    account = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}  # it will not run as root
    port, password = free_port(), secrets.token_hex(16)
    with tempfile.TemporaryDirectory(prefix="postgres-") as home:
        Path(home, "password").write_text(password)
        if account:
            shutil.chown(home, **account)
        create = [program("initdb"), "data", "--username=mlflow", "--pwfile=password", "--auth=scram-sha-256"]
        subprocess.run([*create, "--encoding=UTF8", "--no-sync"], cwd=home, check=True, **account)
        serve = [program("postgres"), "-D", "data", "-h", HOST, "-p", str(port), "-k", ""]
        probe = (program("pg_isready"), "-h", HOST, "-p", str(port))
        with daemon(serve, lambda: subprocess.run(probe, capture_output=True).returncode == 0, cwd=home, **account):
            yield f"postgresql+psycopg2://mlflow:{password}@{HOST}:{port}/postgres"


@pytest.fixture(scope="session")
def server(postgres, tmp_path_factory):
    """An MLflow server that keeps runs in PostgreSQL, and their files on its own disk."""
    home, port = tmp_path_factory.mktemp("mlflow"), free_port()

    def healthy():
        with suppress(OSError):
            connection = HTTPConnection(HOST, port, timeout=5)
            connection.request("GET", "/health")
            return connection.getresponse().status == 200

    command = [sys.executable, "-m", "mlflow", "server", f"--host={HOST}", f"--port={port}", "--workers=1"]
    settings = {"MLFLOW_BACKEND_STORE_URI": postgres, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with daemon([*command, f"--artifacts-destination={home}"], healthy, cwd=home, env=os.environ | QUIET | settings):
        yield SimpleNamespace(uri=f"http://{HOST}:{port}", database=postgres)
