import os
import subprocess
import sys

import numpy as np
import pytest

from wordlab import cache
from wordlab.cli import main
from wordlab.errors import InputError


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def fetch(text, key="key", **options):
    with cache.entry("kind", key, lambda folder: (folder / "data").write_text(text), **options) as folder:
        return (folder / "data").read_text()


def python(program):
    return subprocess.Popen(
        [sys.executable, "-c", f"import os, time\nfrom wordlab import cache\n{program}"],
        stdout=subprocess.PIPE,
        text=True,
    )


def test_an_entry_is_built_once_for_each_key_and_stamp(root):
    assert [fetch("a"), fetch("b"), fetch("c", ["other"]), fetch("d", stamp=2)] == ["a", "a", "c", "d"]
    assert [path.parent.stat().st_mode & 0o077 for path in root.rglob("data")] == [0, 0]


@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 0)])
@pytest.mark.parametrize("name", ["data", "receipt.json"])
def test_a_damaged_entry_is_rebuilt(damage, name, root):
    fetch("old")
    damage(next(root.rglob(name)))
    assert fetch("new") == "new"


def test_processes_wait_for_one_builder():
    program = """
def build(folder):
    time.sleep(0.3)
    (folder / "data").write_text(str(os.getpid()))
with cache.entry("kind", "key", build) as folder:
    print((folder / "data").read_text())"""
    processes = [python(program) for _ in range(3)]
    (builder,) = {int(process.communicate()[0]) for process in processes}
    assert builder in [process.pid for process in processes]


def test_a_killed_build_is_not_reused_and_is_swept_away(root):
    build = "lambda folder: ((folder / 'data').write_text('half'), os._exit(1))"
    python(f"with cache.entry('kind', 'key', {build}): pass").communicate()
    assert [path.read_text() for path in root.rglob("data")] == ["half"]
    assert fetch("whole") == "whole"
    assert [path.read_text() for path in root.rglob("data")] == ["whole"]


def test_a_folder_in_use_is_not_swept():
    with cache.scratch() as first, cache.scratch() as second:
        assert first.is_dir() and second.is_dir() and first != second
    assert not first.exists()


def test_a_full_disk_is_explained_and_leaves_nothing(root):
    def build(folder):
        (folder / "data").write_text("half")
        raise OSError(cache.FULL[0], "No space left on device")

    with pytest.raises(cache.CacheError, match=r"No space.*WORDLAB_CACHE"), cache.entry("kind", "key", build):
        pass
    assert not list(root.rglob("data"))


def test_an_unusable_root_is_explained(root):
    root.write_text("a file")
    with pytest.raises(cache.CacheError, match="Set WORDLAB_CACHE"):
        fetch("a")


def held(root):
    return sorted(path.read_text()[0] for path in root.rglob("data"))


def test_the_least_recently_used_entries_make_way(root, monkeypatch):
    monkeypatch.setenv("WORDLAB_CACHE_GB", "0.000035")
    for when, key in enumerate("abc"):
        fetch(key * 10_000, key)
        os.utime(cache.entries()[-1].folder, (when, when))
    fetch("used again", "a")
    fetch("d" * 10_000, "d")
    assert held(root) == ["a", "c", "d"]
    monkeypatch.setenv("WORDLAB_CACHE_GB", "lots")
    with pytest.raises(InputError, match="number of gigabytes"):
        fetch("e")


def test_an_entry_in_use_outlasts_the_limit_and_clearing(root, monkeypatch):
    monkeypatch.setenv("WORDLAB_CACHE_GB", "0")
    with cache.entry("kind", "a", lambda folder: (folder / "data").write_text("a")) as folder:
        assert (fetch("b", "b"), held(root)) == ("b", ["a", "b"])
        array = cache.mapped(folder / "data", np.uint8)
    assert [len(part) for part in cache.clear()] == [1, 1] and held(root) == ["a"]
    del array
    cache.clear()
    assert held(root) == []


def test_the_command_shows_and_clears_only_what_is_ours(root, capsys):
    fetch("a" * 300_000)
    for name in f"kind/{'0' * 32}", "scratch/tmp", "scratch/wordlab-draft-killed":
        (root / name).mkdir()
        (root / name / "data").write_text("killed" if "killed" in name else "user's")
    assert main(["cache"]) == 0 and "1 entry, 0.3 MB, of at most 20.0 GB" in capsys.readouterr().out
    assert main(["cache", "clear", "knid"]) == 1 and "Did you mean 'kind'" in capsys.readouterr().err
    assert main(["cache", "clear"]) == 0 and held(root) == ["u", "u"]
