"""`wordlab ui` as a process, and in Chromium. The server is slow to start, so the tests share one."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
import toy

from wordlab.cli import main
from wordlab.comparison import compare
from wordlab.tracking.models import model_path
from wordlab.tracking.options import TrackingOptions
from wordlab.tracking.store import connect

SCORE = "similarity/pairs/spearman"


@pytest.fixture(scope="module")
def ui(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ui")
    (folder / "text.txt").write_text("\n".join(map(" ".join, toy.sentences())))
    (folder / "pairs.txt").write_text("".join(f"t0w0 t{n % 3}w{n} {10 - n % 3 - n / 20}\n" for n in range(1, 12)))
    options = TrackingOptions(uri=str(folder / "runs"))
    sweep = ["train", "-m", "model.dim=4,8", "train.epochs=2", "train.threads=1", f"corpus.path={folder}/text.txt"]
    sweep += ["evaluator=similarity", f"evaluator.path={folder}/pairs.txt", f"output={folder}/models"]
    assert main([*sweep, f"tracking.uri={options.uri}"]) == 0
    client, experiment = connect(options)
    command = [sys.executable, "-m", "wordlab", "ui", "--port=0", f"tracking.uri={options.uri}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder) as process:
        try:
            address = process.stdout.readline().strip()
            runs = {run.info.run_name: run for run in client.search_runs([experiment])}
            yield SimpleNamespace(address=address, root=address.split("/#")[0], runs=runs, client=client, folder=folder)
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(address).port))


@pytest.fixture
def page():
    """A page that can reach nothing but loopback."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH (apt-get install chromium)")
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=flags).new_page(
            viewport={"width": 2200, "height": 1200}
        )
        page.set_default_timeout(90_000)
        page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
        yield page


def test_the_ui_serves_the_store_on_loopback(ui):
    assert ui.root.startswith("http://127.0.0.1:")
    experiment = re.search(r"/#/experiments/(\d+)/runs", ui.address)[1]
    with urlopen(f"{ui.root}/api/2.0/mlflow/experiments/get?experiment_id={experiment}") as reply:
        assert json.load(reply)["experiment"]["name"] == "wordlab"


def test_a_browser_finds_a_sweeps_scores_and_compares_two_runs(ui, page):
    jobs = [ui.runs["model.dim=4"], ui.runs["model.dim=8"]]
    page.goto(ui.address)
    page.get_by_role("gridcell").filter(has_text="sweep model.dim").get_by_role("button").click()
    for job in jobs:
        row = page.get_by_role("row").filter(has=page.get_by_role("link", name=job.info.run_name, exact=True))
        score = page.locator(f'[row-index="{row.get_attribute("row-index")}"] [col-id*="{SCORE}"]')
        assert float(score.inner_text().rstrip(".…")) == pytest.approx(job.data.metrics[SCORE], abs=1e-3)
        row.get_by_role("checkbox", name="toggle row selection").check()
    page.get_by_role("button", name="Compare", exact=True).click()
    page.get_by_text("Comparing 2 Runs").first.wait_for()
    page.get_by_text(SCORE, exact=True).last.wait_for()
    text = page.locator("body").inner_text()
    assert re.search(r"^model\.dim\s+(4\s+8|8\s+4)$", text, re.M)
    # The page draws the metrics' names and their values as two separate grids.
    values = [float(each) for each in re.findall(r"^-?\d+(?:\.\d+)?$", text, re.M)]
    for job in jobs:
        assert pytest.approx(job.data.metrics[SCORE], abs=1e-3) in values


def test_a_server_takes_runs_and_gives_back_scores_and_models(ui):
    ui.client.create_experiment("served", "mlflow-artifacts:/served")
    sweep = ["train", "-m", "model.window=1,3", "train.epochs=1", f"corpus.path={ui.folder}/text.txt", "model.dim=4"]
    sweep += ["evaluator=similarity", f"evaluator.path={ui.folder}/pairs.txt", f"output={ui.folder}/served"]
    assert main([*sweep, f"tracking.uri={ui.root}", "tracking.experiment=served"]) == 0
    best, other = compare(uri=ui.root, experiment="served").rows
    assert {best.settings["model.window"], other.settings["model.window"]} == {"1", "3"} and other.shared_items == 11
    fetched, saved = model_path(best.run_ids[0], ui.root), f"served/model.window={best.settings['model.window']}"
    assert fetched.is_relative_to(os.environ["WORDLAB_CACHE"])
    assert (fetched / "wordlab.json").read_bytes() == (ui.folder / saved / "wordlab.json").read_bytes()
