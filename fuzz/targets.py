"""A fuzz target for each parser. A target takes bytes, may write in the current folder, and may raise WordlabError.

Each imports only what it needs, because instrumenting a module is slow.
"""

import json
import shutil
import struct
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import wordlab
from wordlab.errors import WordlabError

MODELS = sorted((Path(__file__).resolve().parents[1] / "tests/fixtures/format-1").glob("*/"))
SENTENCES = [["a", "b", "c", "a"], ["b", "c", "d", "a"]] * 5
ODD_VALUES = [None, True, -1, 0, 1, 3, 999, 2**31, 10**30, 0.5, 1e300, float("nan"), "", "x", "../x", "sum", "glove"]
ODD_VALUES += ["concatenate", "pv_dm", "lsa", "softmax", [], [[]], ["x"], [1], {}, {"x": 1}]
ENCODINGS = ["utf-8", "utf-8", "utf-16", "gb18030", "cp1252", "utf-8-sig"]


class Target(NamedTuple):
    run: Callable[[bytes], None]
    seeds: list[bytes]
    reaches_c: bool


TARGETS: dict[str, Target] = {}


def target(*seeds: bytes | str, reaches_c: bool = False) -> Callable[[Callable[[bytes], None]], None]:
    def register(run: Callable[[bytes], None]) -> None:
        TARGETS[run.__name__] = Target(run, [s.encode() if isinstance(s, str) else s for s in seeds], reaches_c)

    return register


def choose(data: bytes, *menus: list[Any]) -> list[Any]:
    """A choice from each menu by one leading byte, and then the remaining bytes."""
    picks = data.ljust(len(menus), b"\0")
    return [*(menu[pick % len(menu)] for menu, pick in zip(menus, picks, strict=False)), data[len(menus) :]]


def written(name: str, content: bytes) -> str:
    Path(name).write_bytes(content)
    return name


def places(node: Any) -> Iterator[tuple[Any, Any]]:
    """Every (container, key) within a JSON value."""
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def edited(text: str, data: bytes) -> str:
    """JSON with values replaced or removed. Changing its bytes would seldom get past the syntax."""
    value = json.loads(text)
    for place, pick in zip(data[:8:2], data[1::2], strict=False):
        if found := list(places(value)):
            node, key = found[place % len(found)]
            node[key] = json.loads(json.dumps(ODD_VALUES[pick % len(ODD_VALUES)]))
            if pick > 240:
                del node[key]
    return json.dumps(value)


def patch(path: Path, data: bytes) -> None:
    """Overwrites part of a file or, with nothing to write, cuts it short."""
    content = path.read_bytes()
    at, new = int.from_bytes(data[:2], "little") % len(content), data[2:]
    path.write_bytes(content[:at] + (new and new + content[at + len(new) :]))


def read_vectors(name: str, data: bytes) -> None:
    encoding, limit, format, data = choose(data, ENCODINGS, [None, 1], [None, "binary", "text", "glove"])
    vectors = wordlab.Vectors.read(written(name, data), encoding=encoding, limit=limit, format=format)
    for key in [*vectors.index_to_key[:1], "unseen"]:
        vectors.most_similar(key)


@target("\0\0\0003 2\na 1 2\nb -.5 1e-3\n中 0 0\n", "\0\0\0. . . 1.5 2\r\nb\t3 4\r\n", reaches_c=True)
def vector_text(data: bytes) -> None:
    read_vectors("vectors.txt", data)


_FLOATS = np.arange(8, dtype="<f4").tobytes()
_FASTTEXT = (
    struct.pack("<14id3i2q", 793712314, 12, 2, 5, 5, 1, 5, 1, 2, 2, 2, 3, 6, 100, 1e-4, 2, 2, 0, 9, -1)
    + b"".join(word + bytes(10) for word in (b"cat", b"dog"))
    + struct.pack("<?2q", False, 4, 2)
    + _FLOATS
)


@target(b"\0\0\0002 4\na %b\nb %b" % (_FLOATS[:16], _FLOATS[16:]), bytes(3) + _FASTTEXT, reaches_c=True)
def vector_binary(data: bytes) -> None:
    read_vectors("vectors.bin", data)


@target(
    '\0\0word1,word2,score\nking,queen,8.5\n"a b",cat,1\ndog,cat,7\n',
    "\0\0# note\n1;king;queen;8,5\n2;cat;dog;3\n",
    "\1\0: royal\nking queen prince crown\n: gram1\ncat dog mouse horse\n",
    "\1\0section\ta\tb\tc\td\nx\tking\tqueen\tcat\tdog\n",
)
def benchmark_sheet(data: bytes) -> None:
    from wordlab.plugins.evaluators import Analogy, Similarity

    evaluator, encoding, data = choose(data, [Similarity, Analogy], ENCODINGS)
    evaluator(path=written("sheet.txt", data), encoding=encoding).evaluate(wordlab.load(MODELS[0]))


@target("\0\0\1new york is new york\r\nl’été don't 中国　北京 a_b\n\nan_extraordinarily_long_token é\n", reaches_c=True)
def corpus_text(data: bytes) -> None:
    encoding, tokenizer, phrases, data = choose(data, ENCODINGS, ["whitespace", "words", "characters"], [0, 1, 2])
    corpus = wordlab.Corpus.build(
        written("corpus.txt", data), encoding=encoding, tokenizer=tokenizer, threads=1, min_count=1,
        phrases=phrases, phrase_min_count=1, phrase_threshold=0.1,
    )  # fmt: skip
    assert np.array_equal(np.bincount(corpus.ids), corpus.all_counts)
    corpus.preprocessing.number([data.decode(errors="replace"), data.decode(errors="surrogateescape").split(" ")])


@target(
    '\0\0\0\1id,text,label\n1,"a, ""b""\nc",pos\n2,d,neg\n',
    '\1\0\2\0"a\tx\nb\ty\n',
    '\2\0\0\1{"id": 1, "text": "a \\u4e2d", "label": true}\n{"id": "b", "text": null, "label": 1.5}\n',
)
def document_table(data: bytes) -> None:
    from wordlab.corpus import read_documents

    name, encoding, text, key, data = choose(
        data, ["t.csv", "t.tsv", "t.jsonl"], ENCODINGS, [None, "text", 1], [None, "id"]
    )
    read_documents(written(name, data), encoding=encoding, text_column=text, id_column=key)


@target(*(bytes([model, 0, 40, 4]) for model in range(len(MODELS))), b"\0\1\x20\0<f8", reaches_c=True)
def model_folder(data: bytes) -> None:
    model, part, data = choose(data, MODELS, [*range(16)])
    shutil.rmtree("model", ignore_errors=True)
    folder = Path(shutil.copytree(model, "model"))
    files = sorted(folder.rglob("*.*"))
    file = files[part // 2 % len(files)] if part % 4 else folder / "wordlab.json"
    if file.suffix == ".json" and part % 2 == 0:
        file.write_text(edited(file.read_text(), data))
    else:
        patch(file, data)
    trained = wordlab.load(folder)
    for use in (
        lambda: trained.words.most_similar("kingdom" if "kingdom" in trained.words else "king"),
        lambda: trained.infer(["the king of new york"], threads=1),
        lambda: trained.infer(["the king of new york"], pooling="weighted"),
        lambda: trained.predict_output_word(["the", "king", "cat", "dog"]),
    ):
        with suppress(WordlabError):
            use()


class _Interrupter(wordlab.Monitor):
    def on_epoch(self, *_: object) -> None:
        raise KeyboardInterrupt


@cache
def _stopped_run() -> tuple[Callable[..., object], Path, bytes]:
    """What resumes a stopped run, its checkpoint's path, and that file's content."""
    corpus = wordlab.Corpus.build(SENTENCES)

    def resume(monitor: Any) -> object:
        return wordlab.train(corpus, epochs=2, threads=1, subsample=0, output="run", resume=True, monitors=[monitor])

    with suppress(KeyboardInterrupt):
        resume(_Interrupter())
    [file] = Path("run/.checkpoints").glob("*.npz")
    return resume, file, file.read_bytes()


@target(b"\0\x30\4", b"\1\x50\0\xff", b"\2\x20\0<f8")
def checkpoint(data: bytes) -> None:
    part, data = choose(data, ["record", "file", "array"])
    resume, file, content = _stopped_run()
    shutil.rmtree("run")
    file.parent.mkdir(parents=True)
    file.write_bytes(content)
    if part == "file":
        patch(file, data)
    else:  # a new archive, whose checksums are right
        with zipfile.ZipFile(file) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        member = Path("record.npy" if part == "record" else "inputs.npy")
        name = next(name for name in members if name.endswith(member.name))
        member.write_bytes(members[name])
        if part == "record":
            np.save(member, edited(str(np.load(member)), data))
        else:
            patch(member, data)
        with zipfile.ZipFile(file, "w") as archive:
            for each, payload in (members | {name: member.read_bytes()}).items():
                archive.writestr(each, payload)
    resume(wordlab.Monitor())


@cache
def _hydra() -> object:
    """One session for the whole process."""
    from wordlab.runs.composition import hydra_session

    (session := hydra_session()).__enter__()
    return session


_KEYS = ["", "model=", "model.dim=", "train.lr=", "corpus.path=", "evaluator=", "corpus.phrases=", "hydra.verbose="]


@target(
    "\0\0+model.window=3", "\1\1glob(*,exclude=c*)", "\1\2range(1,9,2)", "\1\3tag(log,interval(0.1,1))",
    "\1\2sort(int(choice(1,'2')))", "\1\4'a,b',语料\\,${x}", "\0\5[analogy,similarity]", "\0\7[{a:1},null]",
)  # fmt: skip
def override(data: bytes) -> None:
    from wordlab.runs import overrides

    _hydra()
    sweep, key, data = choose(data, [False, True], _KEYS)
    if not (argument := key + data.decode(errors="surrogateescape")).count("\0"):  # no argument can hold one
        overrides.expand(*overrides.split(argument), sweep)


@target(
    "model=cbow\nmodel.dim=8\ntrain.lr=1e-2\ncorpus.path=a b.txt\nevaluator=analogy\nevaluator.candidates=5\0",
    "\0defaults:\n- override /model: cbow\nmodel:\n  dim: 8\ntrain: {epochs: '${model.dim}'}\n",
    "\0hydra:\n  sweeper:\n    params:\n      model.dim: 5,6\n",
)
def command_line(data: bytes) -> None:
    """Overrides, one on each line, and after a zero byte an experiment file: as far as the plan of a run."""
    from wordlab.runs import composition
    from wordlab.runs.plan import make_plan

    typed, _, experiment = data.partition(b"\0")
    arguments = typed.decode(errors="surrogateescape").splitlines()
    arguments += [f"experiment={written('mine.yaml', experiment)}"] if experiment else []
    with composition.hydra_session():
        make_plan(composition.plain("train", composition.read("train", arguments).first), {})
