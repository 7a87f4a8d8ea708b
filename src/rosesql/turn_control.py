"""Lets whoever started a turn follow it and stop it, without touching any other turn."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from rosesql.errors import CancelledError

SECONDS_BETWEEN_LOOKS = 0.05


@dataclass
class _Control:
    progress: Callable[[str], None] | None
    stop: threading.Event | None
    step: str = ""


_control: ContextVar[_Control | None] = ContextVar("control", default=None)


@contextmanager
def controlled(
    progress: Callable[[str], None] | None, stop: threading.Event | None
) -> Iterator[None]:
    """Holds for what this thread does inside the block."""
    token = _control.set(_Control(progress, stop))
    try:
        yield
    finally:
        _control.reset(token)


def announce(step: str) -> None:
    check_stopped()
    if (control := _control.get()) and control.progress and step != control.step:
        control.step = step
        control.progress(step)


def stop_signal() -> threading.Event | None:
    control = _control.get()
    return control.stop if control else None


def is_stopped() -> bool:
    return bool((stop := stop_signal()) and stop.is_set())


def check_stopped() -> None:
    if is_stopped():
        raise CancelledError("The turn was stopped.")


@contextmanager
def on_stop(interrupt: Callable[[], object]) -> Iterator[None]:
    """Once the turn is stopped, another thread calls `interrupt` until the block has ended."""
    check_stopped()
    if not (stop := stop_signal()):
        yield
        return
    done = threading.Event()

    def watch() -> None:
        while not done.wait(SECONDS_BETWEEN_LOOKS):
            if stop.is_set():
                interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


@contextmanager
def holding(lock: threading.Lock) -> Iterator[None]:
    """A turn that waits for another can still be stopped."""
    while not lock.acquire(timeout=SECONDS_BETWEEN_LOOKS):
        check_stopped()
    try:
        yield
    finally:
        lock.release()
