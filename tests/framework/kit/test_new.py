import tomllib
from pathlib import Path

import pytest

from wordlab.kernels.plan import ABI_VERSION
from wordlab.kit.package import HEADER

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("my-loss", "as in my_loss"),
        ("MyLoss", "as in my_loss"),
        ("2nd", "Start with a letter"),
        ("损失", "ASCII"),
        ("../up", "as in up"),
        ("", "as in my_objective"),
        ("loss_", "as in loss"),
        ("x" * 300, "up to 60"),
        ("lambda", "keyword"),
        ("none", "a meaning of its own"),
        ("inf", "a meaning of its own"),
        ("negative_sampling", "an installed objective"),
        ("json", "module json exists"),
        ("wordlab", "module wordlab exists"),
    ],
)
def test_a_bad_name_writes_nothing(cli, name, reason):
    before = set(Path().iterdir())
    result = cli("new", "objective", name)
    assert result.status == 1 and reason in result.err
    assert set(Path().iterdir()) == before


def test_the_module_of_another_kind_of_plugin_is_not_replaced(cli, tmp_path, monkeypatch):
    (tmp_path / "wordlab_mine.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert "module wordlab_mine exists" in cli("new", "model", "mine").err


@pytest.mark.parametrize("make", [Path.mkdir, Path.touch, lambda path: path.symlink_to("nowhere")])
def test_nothing_is_written_over(cli, make):
    make(Path("mine"))
    result = cli("new", "model", "mine")
    assert result.status == 1 and "mine exists" in result.err and not Path("mine/README.md").exists()


def test_only_objectives_come_in_c(cli):
    assert "Only an objective" in cli("new", "model", "mine", "--c").err and not Path("mine").exists()


def test_a_failed_write_leaves_no_folder(cli, monkeypatch):
    def full(*arguments, **options):
        raise OSError("No space left")

    monkeypatch.setattr(Path, "write_text", full)
    assert cli("new", "model", "mine").status == 1 and not Path("mine").exists()


def test_no_package_asks_an_index_for_wordlab(cli):
    assert cli("new", "objective", "in_c", "--c").status == cli("new", "evaluator", "plain").status == 0
    for folder in (Path("in_c"), Path("plain"), EXAMPLES / "nce", EXAMPLES / "margin_ranking"):
        config = tomllib.loads((folder / "pyproject.toml").read_text())
        project = config["project"]
        wanted = [config["build-system"]["requires"], project["dependencies"], project["optional-dependencies"]]
        assert "wordlab" not in str(wanted)


def test_c_packages_carry_the_current_header(cli):
    cli("new", "objective", "in_c", "--c")
    assert f"#define WL_ABI_VERSION {ABI_VERSION}\n" in HEADER.read_text()
    for folder in (Path("in_c"), EXAMPLES / "margin_ranking"):
        assert (folder / HEADER.name).read_text() == HEADER.read_text()
