"""A deadline and cancelling for an engine in this process that can only be interrupted."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rosesql.sources.stopping import cancelled, past_deadline
from rosesql.turn_control import SECONDS_BETWEEN_LOOKS, on_stop


class Watchdog:
    def __init__(self, timeout: float, failure: type[Exception]) -> None:
        """`failure` is what the engine raises when it is interrupted."""
        self._timeout = min(timeout, threading.TIMEOUT_MAX)
        self._failure = failure
        self.running: set[threading.Event] = set()
        self.cancellations = 0

    def cancel(self) -> None:
        self.cancellations += 1
        for stop in list(self.running):
            stop.set()

    def check_not_cancelled_since(self, cancellations: int) -> None:
        if self.cancellations != cancellations:
            raise cancelled()

    @contextmanager
    def watching(self, interrupt: Callable[[], object]) -> Iterator[None]:
        stop, done = threading.Event(), threading.Event()
        late = False

        def watch() -> None:
            nonlocal late
            late = not stop.wait(self._timeout)
            # Engines forget an interrupt that comes just before the query starts.
            while not done.is_set():
                interrupt()
                done.wait(SECONDS_BETWEEN_LOOKS)

        watcher = threading.Thread(target=watch, daemon=True)
        self.running.add(stop)
        watcher.start()
        try:
            with on_stop(stop.set):
                yield
        except self._failure as error:
            if late:
                raise past_deadline(self._timeout) from error
            if stop.is_set():
                raise cancelled() from error
            raise
        finally:
            self.running.discard(stop)
            done.set()
            stop.set()
            watcher.join()
