import socket
import threading
from functools import partial
from pathlib import Path

from command_line import SMALL

from wordlab.tracking import courier
from wordlab.tracking.courier import Courier


class Store:
    def __init__(self):
        self.up, self.calls, self.values = True, 0, []

    def probe(self):
        self.calls += 1
        if not self.up:
            raise ConnectionError("away")

    def add(self, value):
        self.probe()
        self.values.append(int(value))


def test_calls_wait_for_a_store_that_is_away_and_arrive_in_order():
    store = Store()
    carrier, store.up = Courier(store.probe, store.probe, remote=True), False
    for value in range(100):
        carrier.send(partial(store.add, value))
    assert isinstance(carrier.wait(), ConnectionError) and store.calls == 3  # not a timeout for each call
    store.up = True
    carrier.close(carrier.wait())
    assert carrier.error is None and store.values == list(range(100))


def test_a_refused_call_is_reported_and_stops_no_other():
    store = Store()
    carrier = Courier(store.probe, store.probe, remote=True)
    for value in (1, "x", 3):
        carrier.send(partial(store.add, value))
    carrier.close(carrier.wait())
    assert isinstance(carrier.error, ValueError) and store.values == [1, 3]


def test_a_call_that_hangs_is_given_up(monkeypatch):
    monkeypatch.setattr(courier, "PATIENCE", 0.01)
    carrier, answer = Courier(list, list, remote=True), threading.Event()
    carrier.send(answer.wait)
    fault = carrier.wait()
    carrier.close(fault)
    answer.set()
    assert isinstance(fault, TimeoutError)


def test_a_server_that_never_answers_costs_no_model(cli, monkeypatch):
    monkeypatch.setattr(courier, "PATIENCE", 0.2)
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        uri = f"tracking.uri=http://127.0.0.1:{silent.getsockname()[1]}"
        result = cli("train", *SMALL, "evaluator=none", "output=model", uri)
    assert result.status == 1 and "does not answer" in result.err and "saved in" in result.err
    assert Path("model/wordlab.json").exists()
