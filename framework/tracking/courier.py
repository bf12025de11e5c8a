"""Carries calls to a store in order, on a thread of its own, and holds them back while the store is away."""

import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable

Call = Callable[[], object]

PATIENCE = 30.0  # seconds that one call to another machine may keep a waiting caller
TICK = 60.0  # seconds between heartbeats, and between attempts to reach a store that went away


class Courier:
    """`probe` raises while the store is away. `heartbeat` is called every TICK seconds."""

    def __init__(self, probe: Call, heartbeat: Call, *, remote: bool) -> None:
        self.error: Exception | None = None  # why the first call that is lost for good was lost
        self._probe, self._heartbeat = probe, heartbeat
        self._patience = PATIENCE if remote else math.inf
        self._inbox: queue.SimpleQueue[tuple[Call, float] | threading.Event] = queue.SimpleQueue()
        self._held: deque[tuple[Call, float]] = deque()
        self._outage: Exception | None = None
        self._deadline = math.inf  # of the call under way
        self._closed = False
        threading.Thread(target=self._serve, name="wordlab-tracker", daemon=True).start()

    def send(self, call: Call, extra_seconds: float = 0) -> None:
        """Returns at once. A call that is known to be slow asks for `extra_seconds` of patience."""
        self._inbox.put((call, extra_seconds))

    def wait(self) -> Exception | None:
        """Waits for the calls sent so far. If the store is away or silent, returns why instead."""
        done = threading.Event()
        self._inbox.put(done)
        while not (self._closed or done.wait(0.1)):
            if time.monotonic() > self._deadline:
                return TimeoutError("it does not answer")
        return self._outage

    def close(self, fault: Exception | None) -> None:
        """Drops the calls that are left, on account of `fault`, and lets the thread end."""
        self.error, self._closed = self.error or fault, True
        self._inbox.put(threading.Event())

    def _serve(self) -> None:
        tick = time.monotonic() + TICK
        while not self._closed:
            try:
                item = self._inbox.get(timeout=max(0, tick - time.monotonic()))
            except queue.Empty:
                self._deliver()
                if not (self._outage or self._closed):
                    self._attempt(self._heartbeat)  # the next one makes up for one that fails
                tick = time.monotonic() + TICK
                continue
            if isinstance(item, threading.Event):
                self._deliver()
                item.set()
            else:
                self._held.append(item)
                if not self._outage:
                    self._deliver()

    def _deliver(self) -> None:
        if self._outage and not self._closed:
            self._outage = self._attempt(self._probe)
        while self._held and not (self._outage or self._closed):
            if fault := self._attempt(*self._held[0]):
                if self._attempt(self._probe):
                    self._outage = fault
                    return
                # The store answers: either it has just come back, or it refuses this one call.
                fault = self._attempt(*self._held[0])
                self.error = self.error or fault
            self._held.popleft()

    def _attempt(self, call: Call, extra_seconds: float = 0) -> Exception | None:
        self._deadline = time.monotonic() + self._patience + extra_seconds
        try:
            call()
        except Exception as error:
            return error
        finally:
            self._deadline = math.inf
        return None
