import multiprocessing
import threading

import pytest

from wordlab.tracking import courier, liveness
from wordlab.tracking.liveness import HEARTBEAT, OWNER, close_dead_runs
from wordlab.tracking.store import now
from wordlab.tracking.tracker import open_tracker

LONG_AGO = now() - 2000 * liveness.SILENCE


def statuses(store):
    return {name: run.info.status for name, run in store.runs().items()}


def run_for_ever(options, started):
    tracker = open_tracker(options)
    tracker.start("victim", {})
    tracker.identify()
    started.set()
    threading.Event().wait()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_next_run_closes_one_that_was_killed_and_never_a_live_one(store):
    context = multiprocessing.get_context("fork")
    victim = context.Process(target=run_for_ever, args=(store.options, started := context.Event()), daemon=True)
    victim.start()
    assert started.wait(60)
    store.client.set_tag(store.runs()["victim"].info.run_id, HEARTBEAT, LONG_AGO)  # as if it were suspended
    close_dead_runs(store.client)
    assert statuses(store) == {"victim": "RUNNING"}
    store.client.set_tag(store.runs()["victim"].info.run_id, HEARTBEAT, now())
    victim.kill()
    victim.join()
    tracker = open_tracker(store.options)
    tracker.start("next", {})
    assert tracker.finish("FINISHED") is None and statuses(store) == {"victim": "KILLED", "next": "FINISHED"}


def test_a_run_on_another_host_is_closed_only_after_a_long_silence(store):
    runs = {"beating": {OWNER: "a", HEARTBEAT: now()}, "silent": {OWNER: "b", HEARTBEAT: LONG_AGO}, "not ours": {}}
    for name, tags in runs.items():
        store.client.create_run(store.experiment, LONG_AGO - 1, {key: str(tags[key]) for key in tags}, name)
    close_dead_runs(store.client)
    assert statuses(store) == {"beating": "RUNNING", "silent": "KILLED", "not ours": "RUNNING"}
    assert store.runs()["silent"].info.end_time == LONG_AGO


def test_a_heartbeat_reopens_a_run_that_was_taken_for_dead(store, monkeypatch):
    monkeypatch.setattr(courier, "TICK", 0.05)
    tracker, beats, renew = open_tracker(store.options), threading.Semaphore(0), liveness.Claim.renew
    tracker.start("cut off", {})
    store.client.set_terminated(tracker.identify(), "KILLED")
    monkeypatch.setattr(liveness.Claim, "renew", lambda *arguments: (renew(*arguments), beats.release()))
    assert beats.acquire(timeout=60) and statuses(store) == {"cut off": "RUNNING"}
    assert tracker.finish("FINISHED") is None and statuses(store) == {"cut off": "FINISHED"}
