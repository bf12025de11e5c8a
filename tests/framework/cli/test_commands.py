import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import wordlab
from wordlab.cli import COMMANDS

VECTORS = "6 2\nman 1 0\nking 1 1\nwoman -1 0.1\nqueen -1 1\n-ing 0 -1\n\x1b[2J 0.1 -1\n"


@pytest.fixture
def vectors(cli):
    Path("向量 a=b.txt").write_text(VECTORS)
    return "向量 a=b.txt"


def test_similar_lists_words_and_cosines(cli, vectors):
    assert cli("similar", vectors, "man", "-n", "1").out == "king\t0.7071\n"
    assert cli("similar", "-n", "1", vectors, "--", "-ing").out == "\\x1b[2J\t0.9950\n"


def test_analogy_reads_a_is_to_b_as_c(cli, vectors):
    assert cli("analogy", vectors, "man", "king", "woman").out.startswith("queen\t")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["similar", "向量 a=b.txt", "quen"], 1, "queen"),
        (["similar", "missing", "man"], 1, "missing"),
        (["similar", "向量 a=b.txt", "man", "-n", "0"], 2, "1 or more"),
        (["similar"], 2, "wordlab similar --help"),
        (["simlar"], 2, "Did you mean 'similar'"),
        (["export", "向量 a=b.txt", "text.txt/out.bin"], 1, "out.bin"),
        (["eval", "向量 a=b.txt", "model.dim=3"], 1, "not a setting of `wordlab eval`"),
        (["eval", "向量 a=b.txt", "evaluator.path=pairs.txt"], 1, "evaluator.analogy.path"),
        (["plugins", "cbo"], 1, "Did you mean 'cbow'"),
        (["ui"], 1, "There are no runs"),
    ],
)
def test_errors_are_one_line(cli, vectors, arguments, status, message):
    result = cli(*arguments)
    assert result.status == status and message in result.err and result.err.count("\n") == 1


def test_export_replaces_a_file_only_on_request(cli, vectors):
    text = Path("text.txt").read_bytes()
    assert cli("export", vectors, "text.txt").status == 1 and Path("text.txt").read_bytes() == text
    assert cli("export", vectors, "text.txt", "--force", "--format=glove", "--limit=2").status == 0
    assert [line.split()[0] for line in Path("text.txt").read_text().splitlines()] == ["man", "king"]
    assert cli("export", vectors, "out.bin").status == 0
    assert wordlab.Vectors.read("out.bin")["queen"].tolist() == [-1, 1]


def test_eval_gives_scores_with_coverage_and_protocol(cli, vectors):
    Path("q.txt").write_text(": royal\nman king woman queen\nman king boy prince\n")
    arguments = ("eval", vectors, "evaluator=analogy", "evaluator.path=q.txt")
    record = json.loads(cli(*arguments, "--json").out)["analogy/q"]
    assert (record["scores"]["accuracy"], record["scores"]["coverage"]) == (1, 0.5)
    out = cli(*arguments).out
    assert "method=3CosAdd" in out and "section/royal 1.000 0.500 0.500" in " ".join(out.split())
    assert not Path("outputs").exists()


def test_plugins_lists_options_and_reports_a_broken_plugin(cli, outside):
    result = cli("plugins")
    text = " ".join(result.out.split())
    assert result.status == 0 and "model=broken BROKEN" in text and "no_such_module" in text
    for expected in (
        "model.dim=4 width [bold]",
        "objective.negatives=10",
        "evaluator=analogy",
        "train.seed=1",
    ):
        assert expected in text
    assert "objective=" not in cli("plugins", "toy").out


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    result = cli(command, "--help")
    assert result.status == 0 and f"usage: wordlab {command}" in result.out and command in cli().out


def test_similar_imports_only_numpy_and_the_standard_library(cli, vectors):
    wordlab.load(vectors).save("model")
    script = (
        "import sys; before = set(sys.modules); import wordlab.cli; wordlab.cli.main()\n"
        "print(*sorted({m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names))"
    )
    out = subprocess.check_output([sys.executable, "-c", script, "similar", "model", "man"], text=True)
    assert out.startswith("king") and out.splitlines()[-1] == "numpy wordlab"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_standard_output_is_an_error(cli, vectors):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "wordlab", "similar", vectors, "man"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and "No space" in result.stderr and result.stderr.count("\n") == 1


def test_a_repeated_key_is_reported_in_one_line(cli):
    Path("twice.txt").write_text("a 1 0\nb 1 1\na 0 1\n")
    result = cli("similar", "twice.txt", "a")
    assert result.err.startswith("warning: twice.txt: left out 1 of 3 rows") and result.err.count("\n") == 1


def test_undecodable_words_are_kept_on_request(cli):
    Path("cut.txt").write_bytes(b"a 1 0\nb\xe4 1 0\n")
    assert "--unicode-errors" in cli("similar", "cut.txt", "a").err
    assert cli("similar", "cut.txt", "a", "--unicode-errors=backslashreplace").out == "b\\xe4\t1.0000\n"


def test_export_of_documents(cli, vectors):
    assert "no document vectors" in cli("export", vectors, "out.txt", "--documents").err
    wordlab.Trained(wordlab.Vectors("a", [[1]]), wordlab.Vectors(["text"], [[2]])).save("model")
    assert cli("export", "model", "out.txt", "--documents").status == 0
    assert Path("out.txt").read_text() == "1 1\ntext 2.0\n"
