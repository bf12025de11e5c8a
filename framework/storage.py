"""The model folder, as docs/format.md describes it.

Each save fills a new numbered subfolder and then replaces the manifest that points to it. That one rename
is the commit; the folder itself is never moved or removed, so whatever else it holds stays.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from wordlab.errors import InputError
from wordlab.trained import Trained
from wordlab.vectors import Ngrams, OneHotVectors, SubwordVectors, Vectors

FORMAT, VERSION = "wordlab-model", 1
MANIFEST = "wordlab.json"
FIELDS = dict(version=int, data=int, one_hot=bool, documents=bool, counts=bool, weights=list, config=dict, history=list)
DATA_FOLDER = re.compile(r"wordlab-data-([0-9]+)")
DATA_FILE = re.compile(
    r"(words|documents|counts|bucket-ids|bucket-vectors|weights-[0-9]+)\.npy|(words|documents|wordlab)\.json"
)


def check_target(path: str | os.PathLike[str]) -> None:
    """Raises InputError unless `path` is new, an empty folder or an earlier model, and can be written."""
    folder = Path(path).expanduser()
    with _explained(f"Cannot save a model in {folder}", "Choose another folder."):
        existing = next(place for place in (folder, *folder.parents) if place.is_symlink() or place.exists())
        if not existing.is_dir():
            raise ValueError(f"{existing} is not a folder")
        if not os.access(existing, os.W_OK | os.X_OK):
            raise ValueError(f"{existing} is not writable")
        if (folder / MANIFEST).exists():
            _manifest(folder)
        elif existing == folder:
            for name in sorted(os.listdir(folder)):
                if not (name.startswith(".") or name == MANIFEST or DATA_FOLDER.fullmatch(name)):
                    raise ValueError(f"it holds {name} and is not a model")


def save(trained: Trained, path: str | os.PathLike[str]) -> None:
    """Writes a model folder, atomically. It replaces an earlier model there, and nothing else."""
    from filelock import FileLock

    from wordlab.atomic import flush

    folder = Path(path).expanduser()
    check_target(folder)
    with _explained(f"Cannot save a model in {folder}", "Correct that and save again; nothing was replaced."):
        files = _contents(trained)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".wordlab.lock"):
            number = 1 + max(_data_folders(folder), default=0)
            data = folder / f"wordlab-data-{number}"
            _remove_unused(folder)  # what a killed save left may be what fills the disk
            try:
                data.mkdir()
                files[MANIFEST]["data"] = number
                for name, content in files.items():
                    _write(data / name, content)
                    flush(data / name)
                flush(data)
                (data / MANIFEST).replace(folder / MANIFEST)
                flush(folder)
            finally:
                _remove_unused(folder)


def load(path: str | os.PathLike[str], **options: Any) -> Trained:
    """Opens a model folder, memory-mapped, or reads a vector file with the `options` of `Vectors.read`."""
    folder = Path(path).expanduser()
    if not os.path.isdir(folder):
        return Trained(Vectors.read(folder, **options))
    if options:
        raise InputError(f"{folder} is a model folder, and {', '.join(options)} is for vector files. Leave it out.")
    with _explained(f"Cannot load {folder}", "Give a vector file, or a whole folder that wordlab saved."):
        while True:
            manifest = _manifest(folder)
            try:
                return _open(folder, manifest)
            except (OSError, ValueError):
                if _manifest(folder)["data"] == manifest["data"]:  # otherwise a save overtook this load
                    raise


@contextmanager
def _explained(what: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{what}: {str(error).rstrip('.')}. {remedy}") from error


def _contents(trained: Trained) -> dict[str, Any]:
    """Each file's name, and its array or JSON value."""
    words = trained.words
    files = _table("words", words) | ({} if trained.documents is None else _table("documents", trained.documents))
    if isinstance(words, SubwordVectors):
        files |= {"bucket-ids.npy": words.bucket_ids, "bucket-vectors.npy": words.bucket_vectors}
    if trained.counts is not None:
        files["counts.npy"] = _checked_counts(np.asarray(trained.counts), trained.words)
    for number, (name, weights) in enumerate(trained.weights.items()):
        files[f"weights-{number}.npy"] = array = np.asarray(weights)
        if array.dtype.hasobject or not isinstance(name, str):
            raise ValueError(f"the weights {name!r} must be an array of numbers under a name that is text")
    files[MANIFEST] = {
        "format": FORMAT,
        "version": VERSION,
        "one_hot": isinstance(words, OneHotVectors),
        "ngrams": asdict(words.ngrams) if isinstance(words, SubwordVectors) else None,
        "documents": trained.documents is not None,
        "counts": trained.counts is not None,
        "weights": list(trained.weights),
        "config": trained.config,
        "history": trained.history,
    }
    return files


def _table(name: str, vectors: Vectors) -> dict[str, Any]:
    vectors.check_finite()
    matrix = {} if isinstance(vectors, OneHotVectors) else {f"{name}.npy": vectors.vectors}
    return {f"{name}.json": vectors.index_to_key, **matrix}


def _write(path: Path, content: Any) -> None:
    with path.open("xb") as file:
        if path.suffix == ".json":
            indent = 2 if path.name == MANIFEST else None
            text = json.dumps(content, ensure_ascii=False, indent=indent, default=_json_value)
            file.write(text.encode("utf-8", "surrogatepass") + b"\n")
            return
        header = np.lib.format.header_data_from_array_1_0(content) | {"fortran_order": False}
        np.lib.format.write_array_header_1_0(file, header)
        for piece in np.nditer(content, ["external_loop", "buffered", "zerosize_ok"], buffersize=1 << 17, order="C"):
            file.write(piece.tobytes())  # type: ignore[attr-defined]


def _json_value(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise ValueError(f"its config or history holds {value!r}, which JSON cannot store")


def _data_folders(folder: Path) -> dict[int, Path]:
    return {int(match[1]): path for path in folder.iterdir() if (match := DATA_FOLDER.fullmatch(path.name))}


def _remove_unused(folder: Path) -> None:
    """Deletes the files of earlier and unfinished saves. Models mapped from them stay readable."""
    current = _manifest(folder)["data"] if (folder / MANIFEST).exists() else None
    for number, data in _data_folders(folder).items():
        if number != current and not data.is_symlink():
            with suppress(OSError):  # such as a user's file inside, which keeps the folder
                for file in data.iterdir():
                    if DATA_FILE.fullmatch(file.name):
                        file.unlink()
                data.rmdir()


def _read(folder: Path, name: str) -> Any:
    """A mapped array or a JSON value."""
    path = folder / name
    if not path.is_file():
        raise ValueError(f"{name} is missing")
    if not path.resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"{name} is a link that leaves the folder")
    try:
        if path.suffix == ".json":
            return json.loads(path.read_bytes())
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))  # refuses pickles and object arrays
    except (OSError, MemoryError):
        raise
    except Exception as error:  # NumPy's header parser lets several kinds through
        raise ValueError(f"{name} is damaged ({error})") from error


def _manifest(folder: Path) -> dict[str, Any]:
    manifest = _read(folder, MANIFEST)
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ValueError(f"its {MANIFEST} does not describe a model")
    if isinstance(version := manifest.get("version"), int) and version > VERSION:
        raise ValueError(f"it has format version {version}, and this wordlab knows {VERSION}. Upgrade wordlab")
    for field, kind in FIELDS.items():
        if not isinstance(manifest.get(field), kind):
            raise ValueError(f"{MANIFEST} is damaged ({field!r} is not a {kind.__name__})")
    if not isinstance(manifest["config"].get("train", {}), dict):
        raise ValueError(f"{MANIFEST} is damaged ('train' is not a dict)")
    return manifest


def _open(folder: Path, manifest: dict[str, Any]) -> Trained:
    def read(name: str) -> Any:
        return _read(folder, f"wordlab-data-{manifest['data']}/{name}")

    words = _words(manifest, read)
    return Trained(
        words=words,
        documents=Vectors(read("documents.json"), read("documents.npy")) if manifest["documents"] else None,
        counts=_checked_counts(read("counts.npy"), words) if manifest["counts"] else None,
        weights={name: read(f"weights-{number}.npy") for number, name in enumerate(manifest["weights"])},
        config=manifest["config"],
        history=manifest["history"],
    )


def _words(manifest: dict[str, Any], read: Callable[[str], Any]) -> Vectors:
    if manifest["one_hot"]:
        return OneHotVectors(read("words.json"))
    table = read("words.json"), read("words.npy")
    if manifest.get("ngrams") is None:
        return Vectors(*table)
    return SubwordVectors(*table, Ngrams(**manifest["ngrams"]), read("bucket-ids.npy"), read("bucket-vectors.npy"))


def _checked_counts(counts: np.ndarray, words: Vectors) -> np.ndarray:
    if counts.shape != (len(words),) or counts.dtype.kind not in "iu":
        raise ValueError(f"{len(words):,} words have counts of shape {counts.shape} and type {counts.dtype}")
    return counts
