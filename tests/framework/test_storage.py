import errno
import json
import mmap
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from wordlab import Trained, Vectors, atomic, load, storage
from wordlab.errors import InputError

KEYS = ["new york", "a\nb", "", "\x00", "甲\u3000乙", "\ud83d\ude00", "\U0001f600", '"\\']


def model(value=1.0):
    return Trained(
        words=Vectors(KEYS, np.full((8, 16), value, np.float32)[:, :3]),
        documents=Vectors(["doc"], [[value, 2]]),
        counts=np.arange(8) + 2**40,
        weights={"../odd name": np.arange(24.0).reshape(4, 6).T[::2] * value, "none": np.ones((0, 3), np.uint8),
                 "step": np.array(7)},
        config={"model": {"name": "词", "dim": np.int64(3)}},
        history=[{"loss": value}],
    )  # fmt: skip


def assert_is(loaded, value):
    expected = model(value)
    assert (loaded.words.index_to_key, loaded.documents.index_to_key) == (KEYS, ["doc"])
    assert (loaded.config, loaded.history) == (expected.config, expected.history)
    arrays = [[m.words.vectors, m.documents.vectors, m.counts, *m.weights.values()] for m in (loaded, expected)]
    assert list(loaded.weights) == list(expected.weights)
    for found, wanted in zip(*arrays, strict=True):
        np.testing.assert_array_equal(found, wanted, strict=True)


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def folder(tmp_path):
    model().save(tmp_path / "new" / "model")
    return tmp_path / "new" / "model"


def test_everything_comes_back_mapped(folder):
    loaded = load(folder)
    assert_is(loaded, 1)
    base = loaded.words.vectors
    while isinstance(base, np.ndarray):
        base = base.base
    assert isinstance(base, mmap.mmap)


def test_the_same_model_gives_the_same_bytes(folder, tmp_path):
    load(folder).save(tmp_path / "again")
    assert contents(folder) == contents(tmp_path / "again")


def test_saving_over_the_folder_that_a_model_is_mapped_from(folder, monkeypatch):
    monkeypatch.chdir(folder)
    mapped = load(".")
    mapped.save(".")
    assert_is(load("."), 1)
    model(2).save(".")
    assert_is(mapped, 1)
    assert_is(load("."), 2)
    assert len(list(folder.glob("wordlab-data-*"))) == 1


def test_users_files_in_a_model_folder_stay(folder, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (folder / "wordlab-data-7").symlink_to(tmp_path / "elsewhere")
    mine = [
        folder / "notes.txt",
        folder / "words.npy",
        folder / "wordlab-data-1/mine.npy",
        tmp_path / "elsewhere/words.npy",
    ]
    for file in mine:
        file.write_text("mine")
    model(2).save(folder)
    assert_is(load(folder), 2)
    assert [file.read_text() for file in mine] == ["mine"] * 4


@pytest.mark.parametrize(("name", "target"), [("thesis.tex", "."), ("wordlab.json", "."), ("a", "a"), ("a", "a/b")])
def test_a_place_that_is_no_model_is_refused(tmp_path, name, target):
    (tmp_path / name).write_text("{}")
    for call in (storage.check_target, model().save):
        with pytest.raises(InputError, match=f"Cannot save.*{name}"):
            call(tmp_path / target)
    assert contents(tmp_path) == {name: b"{}"}


def test_checking_a_target_creates_nothing(tmp_path):
    storage.check_target(tmp_path / "a" / "b")
    storage.check_target(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("earlier", [True, False])
def test_a_kill_at_any_line_leaves_one_whole_model(folder, tmp_path, earlier):
    """Copies the folder before each line that a save runs: what a kill there would leave."""
    target, states = folder if earlier else tmp_path / "first", []

    def trace(frame, event, _):
        if frame.f_code.co_filename != storage.__file__:
            return None
        if (state := contents(target)) not in states:
            states.append(state)
        return trace

    new, previous = model(2), sys.gettrace()
    sys.settrace(trace)
    try:
        new.save(target)
    finally:
        sys.settrace(previous)
    seen = []
    for number, state in enumerate(states):
        left = tmp_path / str(number)
        for name, content in state.items():
            (left / name).parent.mkdir(parents=True, exist_ok=True)
            (left / name).write_bytes(content)
        if earlier or storage.MANIFEST in state:
            seen.append(load(left).history[0]["loss"])
            assert_is(load(left), seen[-1])
        Trained(Vectors("a", [[1]])).save(left)
        assert len(list(left.glob("wordlab-data-*"))) == 1
    assert len(states) > 15 and seen == sorted(seen) and set(seen) == ({1, 2} if earlier else {2})


@pytest.mark.parametrize("file", ["words.json", "weights-0.npy", "wordlab.json"])
def test_a_full_disk_leaves_the_earlier_model_and_no_litter(folder, monkeypatch, file):
    def flush(path):
        if path.name == file:
            raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(folder)
    monkeypatch.setattr(atomic, "flush", flush)
    with pytest.raises(InputError, match="No space left"):
        model(2).save(folder)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [("words", Vectors(KEYS, np.full((8, 2), np.nan)), "NaN"), ("weights", {"w": np.array([None])}, "'w'"),
     ("config", {"f": print}, "JSON"), ("counts", np.arange(3), "counts")],
)  # fmt: skip
def test_what_cannot_be_stored_is_refused(folder, field, value, message):
    before, bad = contents(folder), model(2)
    setattr(bad, field, value)
    with pytest.raises(InputError, match=message):
        bad.save(folder)
    assert contents(folder) == before


def test_saves_and_loads_at_the_same_time(folder):
    def work(value):
        model(value).save(folder)
        return load(folder)

    with ThreadPoolExecutor(3) as pool:
        for loaded in pool.map(work, range(6)):
            assert_is(loaded, loaded.history[0]["loss"])


def test_a_load_that_a_save_overtakes_starts_again(folder, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.undo()
        model(2).save(folder)
        return storage._open(*arguments)

    monkeypatch.setattr(storage, "_open", overtaken)
    assert_is(load(folder), 2)


def test_saving_makes_no_copy_of_a_strided_array(folder):
    trained = Trained(Vectors("a", [[1]]), weights={"w": np.ones((20_000, 112), np.float32)[:, :100]})
    tracemalloc.start()
    trained.save(folder)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < trained.weights["w"].nbytes / 4


def test_a_newer_format_is_neither_loaded_nor_replaced(folder):
    (folder / "wordlab.json").write_text('{"format": "wordlab-model", "version": 99}')
    for call in (load, model().save):
        with pytest.raises(InputError, match=r"version 99.*Upgrade"):
            call(folder)


def edit_manifest(data, /, **fields):
    manifest = data.parent / "wordlab.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | fields))


def link_outside(path):
    path.symlink_to(shutil.move(path, path.parents[2]))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: np.save(data / "weights-0.npy", np.array([print])), "weights-0.npy is damaged"),
        (lambda data: (data / "words.npy").write_bytes((data / "words.npy").read_bytes()[:-1]), "damaged"),
        (lambda data: (data / "words.npy").write_bytes(b""), "words.npy is damaged"),
        (lambda data: (data / "words.json").write_text("[" * 100_000), "words.json is damaged"),
        (lambda data: (data / "words.json").write_text('["a"]'), "1 keys and a matrix"),
        (lambda data: (data / "words.json").write_text("3"), "Cannot load"),
        (lambda data: (data / "counts.npy").unlink(), "counts.npy is missing"),
        (lambda data: (data.parent / "wordlab.json").unlink(), "wordlab.json is missing"),
        (lambda data: edit_manifest(data, data="1/../.."), "'data' is not"),
        (lambda data: link_outside(data / "words.npy"), "leaves the folder"),
        (lambda data: link_outside(data), "leaves the folder"),
    ],
)
def test_a_damaged_folder_is_explained(folder, damage, message):
    damage(folder / "wordlab-data-1")
    with pytest.raises(InputError, match=message):
        load(folder)


def test_a_query_imports_only_numpy_and_the_standard_library(folder):
    script = f"""
import sys
before = set(sys.modules)
import wordlab
wordlab.load({str(folder)!r}).words.most_similar("new york")
print(*sorted({{name.split(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["numpy", "wordlab"]
