"""A faulty package costs only its own plugin."""

import sys

import pytest
from command_line import BARE

from wordlab import registry

HEAD = "from dataclasses import dataclass\nfrom wordlab import Objective, Model, option\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(distribution, kind, name, source):
        info = tmp_path / "site" / f"{distribution}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[wordlab.{kind}s]\n{name} = {distribution}:Plugin\n")
        (info.parent / f"{distribution}.py").write_text(HEAD + source)
        monkeypatch.syspath_prepend(info.parent)
        sys.modules.pop(distribution, None)
        registry._entry_points.cache_clear()

    yield install
    registry._entry_points.cache_clear()


@pytest.mark.parametrize(
    ("kind", "source", "reason"),
    [
        ("objective", "raise RuntimeError('no licence')", "RuntimeError: no licence"),
        ("objective", "import sys; sys.exit(3)", "SystemExit: 3"),
        ("objective", "import asyncio; raise asyncio.CancelledError", "CancelledError"),
        ("objective", "def (", "SyntaxError"),
        ("objective", "", "has no attribute 'Plugin'"),
        ("objective", "Plugin = 1", "must subclass wordlab.Objective"),
        ("objective", "class Plugin(Objective):\n  k: int = option(1, 'k')", "@dataclass"),
        ("objective", "@dataclass\nclass Plugin(Objective):\n  negatives: 'Missing' = 1", "NameError"),
        ("model", "class Plugin(Model): pass", "must define fit"),
    ],
)
def test_a_broken_plugin_is_named_and_breaks_nothing_else(cli, install, kind, source, reason):
    install("faulty_package", kind, "shaky", source)
    chosen = cli("train", *BARE, f"{kind}=shaky")
    assert chosen.status == 1 and all(part in chosen.err for part in ("'shaky'", "faulty_package", reason))
    listing = cli("plugins", kind)
    assert listing.status == 0 and f"{kind}=shaky  BROKEN" in listing.out
    assert cli("train", *BARE, "objective.negatives=2").status == 0


def test_ctrl_c_during_an_import_still_stops_the_command(cli, install):
    install("faulty_package", "objective", "shaky", "raise KeyboardInterrupt")
    assert cli("train", *BARE).status == 130


def test_a_clash_names_both_packages(cli, install):
    for distribution in ("first_package", "second_package"):
        install(distribution, "objective", "twin", "class Plugin(Objective): pass")
    result = cli("train", *BARE, "objective=twin")
    assert result.status == 1 and "first_package" in result.err and "second_package" in result.err
    assert cli("train", *BARE).status == 0


def test_a_built_in_is_never_silently_replaced(cli, install):
    install("first_package", "objective", "negative_sampling", "class Plugin(Objective): pass")
    result = cli("train", *BARE)
    assert result.status == 1 and "first_package" in result.err and "wordlab.plugins.objectives" in result.err
