"""Whole commands as a user waits for them, start-up included, beside the same work in a Python script."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from harness import arguments, plain_text

JOBS = 20


def main() -> None:
    args = arguments(__doc__).parse_args()
    with plain_text(args.corpus) as path, tempfile.TemporaryDirectory() as folder:
        small, threads = path.with_name("small.txt"), f"train.threads={args.threads}"
        small.write_bytes(b"".join(path.read_bytes()[:100_000].splitlines(keepends=True)[:-1]))
        word = small.read_text("utf-8").split()[0]
        wordlab, bare = ["-m", "wordlab"], ["train.epochs=1", "evaluator=none", threads]
        train = [*wordlab, "train", f"corpus.path={path}", *bare, "output=model"]
        api = "import wordlab; "
        commands = {
            "one epoch, API": [
                "-c",
                f"{api}wordlab.train({str(path)!r}, epochs=1, threads={args.threads}, output='model')",
            ],
            "one epoch, command": [*train, "tracking=none"],
            "one epoch, command with MLflow": train,
            "similar, API": ["-c", f"{api}wordlab.load('model').words.most_similar({word!r})"],
            "similar, command": [*wordlab, "similar", "model", word],
            "eval, command": [*wordlab, "eval", "model"],
            "export as text, command": [*wordlab, "export", "model", "vectors.txt"],
            f"sweep of {JOBS} tiny jobs with MLflow": [
                *(*wordlab, "train", "-m", f"corpus.path={small}", "train.epochs=1", threads),
                f"train.seed=range({JOBS})",
            ],
        }
        environment = os.environ | {"WORDLAB_CACHE": f"{folder}/cache", "MLFLOW_TRACKING_URI": ""}
        seconds: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(args.repeats):
            for name, command in commands.items():
                started = time.perf_counter()
                subprocess.run([sys.executable, *command], cwd=folder, env=environment, check=True, capture_output=True)
                seconds[name].append(time.perf_counter() - started)
            os.remove(f"{folder}/vectors.txt")
    for name, times in seconds.items():
        print(f"{name:36}{statistics.median(times):7.2f} s")


if __name__ == "__main__":
    main()
