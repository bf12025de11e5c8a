"""Fuzzes the parsers with atheris, all at once, and lists whatever was not a WordlabError.

    .ci/sanitize .venv/bin/python fuzz/run.py --seconds 600

Inputs, logs and findings are kept under --folder, and a later run goes on from those inputs.
"""

import argparse
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

HANG_SECONDS = 10  # of processor time, for one input
LARGEST_ALLOCATION_MB = 1024


class Hang(BaseException):
    """No handler in the parsers catches this."""


def refuse_network(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise PermissionError("The fuzzer may not use the network.")


def fuzz(name: str, folder: Path, seconds: int) -> None:
    """Runs one target in this process. Each place that raises keeps its first input, and the search goes on."""
    import atheris

    sys.addaudithook(refuse_network)
    with atheris.instrument_imports(include=["wordlab"]):
        from targets import TARGETS

        from wordlab.errors import WordlabError

        for number, seed in enumerate(TARGETS[name].seeds):
            (folder / "inputs" / f"seed-{number}").write_bytes(seed)
            with suppress(Exception):  # this only imports what the target needs; the seeds are judged below
                TARGETS[name].run(seed)

    def hang(*_: object) -> None:
        raise Hang

    def try_input(data: bytes) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        try:
            TARGETS[name].run(data)
        except WordlabError as error:
            str(error)  # some messages are made only when shown
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if re.search("/(wordlab|framework|plugins)/", frame.filename)]
            place = (ours or frames)[-1]
            finding = folder / f"finding-{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if not finding.exists():
                finding.write_bytes(data)
                print(f"{finding.name}: {data!r}\n{traceback.format_exc()}", file=sys.stderr)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    if "LD_PRELOAD" not in os.environ:  # ASan reserves terabytes, and has a limit of its own
        resource.setrlimit(resource.RLIMIT_DATA, (2 * LARGEST_ALLOCATION_MB << 20,) * 2)
    signal.signal(signal.SIGVTALRM, hang)
    warnings.simplefilter("ignore")
    flags = [f"-max_total_time={seconds}", "-max_len=4096", "-timeout=300", "-print_final_stats=1"]
    flags += [f"-artifact_prefix={folder}/finding-"]
    atheris.Setup([sys.argv[0], *flags, str(folder / "inputs")], try_input)
    atheris.Fuzz()


@cache
def shared_libfuzzer(folder: str) -> str:
    """The libFuzzer that comes with atheris, as a library that can be preloaded."""
    archive, library = (
        Path(find_spec("atheris").origin).parents[1] / "libclang_rt.fuzzer_no_main.a",
        f"{folder}/fuzzer.so",
    )
    command = ["g++", "-shared", "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive", "-o", library]
    subprocess.run(command, env={"PATH": os.environ["PATH"]}, check=True)
    return library


def start(name: str, folder: Path, seconds: int, scratch: str, sanitized: bool) -> subprocess.Popen[bytes]:
    (folder / "inputs").mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob("finding-*"):  # tried again, as inputs
        earlier.replace(folder / "inputs" / earlier.name)
    home = tempfile.mkdtemp(dir=scratch)
    environment = os.environ | {"WORDLAB_CACHE": f"{home}/cache", "OPENBLAS_NUM_THREADS": "1"}
    if sanitized and "LD_PRELOAD" in environment:
        # GCC's ASan has empty coverage hooks, which would hide libFuzzer's if it came first.
        environment["LD_PRELOAD"] = f"{shared_libfuzzer(scratch)} {environment['LD_PRELOAD']}"
        environment["ASAN_OPTIONS"] += f":verify_asan_link_order=0:max_allocation_size_mb={LARGEST_ALLOCATION_MB}"
    else:  # pure Python runs several times faster without the sanitizers
        environment = {k: v for k, v in environment.items() if k not in ("LD_PRELOAD", "PYTHONMALLOC", "PYTHONPATH")}
    command = [
        sys.executable,
        os.path.abspath(__file__),
        name,
        "--worker",
        f"--folder={folder}",
        f"--seconds={seconds}",
    ]
    with (folder / "log").open("wb") as log:
        return subprocess.Popen(command, cwd=home, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", help="default: all")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--folder", type=Path, default=Path("build/fuzz"))
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.worker:
        fuzz(args.targets[0], args.folder, args.seconds)
    from targets import TARGETS

    if unknown := set(args.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}; choose from {', '.join(TARGETS)}")
    folders, clean = {name: args.folder.absolute() / name for name in args.targets or TARGETS}, True
    with tempfile.TemporaryDirectory() as scratch:
        workers = [start(name, folders[name], args.seconds, scratch, TARGETS[name].reaches_c) for name in folders]
        for (name, folder), worker in zip(folders.items(), workers, strict=True):
            status, findings = worker.wait(), sorted(path.name for path in folder.glob("finding-*"))
            counts = re.findall(rb"number_of_executed_units: (\d+)", (folder / "log").read_bytes()) or [0]
            print(f"{name:<16} {int(counts[-1]):>10,} executions, status {status}", *findings, sep="\n    ")
            clean &= not (status or findings)
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main())
