"""Has the built-in runtime read the start of the next prompt while a person is still typing."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, runtime_checkable

from rosesql.errors import RoseSQLError
from rosesql.models.base import Model, Request
from rosesql.turn_control import controlled

Opening = Callable[[Model], Request]
"""How this model's next prompt will begin."""


@runtime_checkable
class ReadsAhead(Protocol):
    def read_ahead(self, opening: Opening) -> None:
        """Returns at once, and replaces whatever is still being read."""


@runtime_checkable
class _Reader(Model, Protocol):
    def read(self, opening: Request) -> None: ...


def reading_ahead(model: Model) -> Model:
    """A server is left as it is: it may be shared, or charge for what it reads."""
    return _ReadingAhead(model) if isinstance(model, _Reader) else model


class _ReadingAhead:
    """A real request ends the reading, and keeps what has been read so far."""

    def __init__(self, model: _Reader) -> None:
        self.name = model.name
        self.takes_grammar = model.takes_grammar
        self._model = model
        self._lock = threading.Lock()
        self._reasons_to_rest = 0
        self._stop = threading.Event()
        self._readers: list[threading.Thread] = []

    def read_ahead(self, opening: Opening) -> None:
        with self._lock:
            if self._reasons_to_rest:
                return
            self._stop.set()
            self._stop = threading.Event()
            reader = threading.Thread(target=self._read, args=[opening, self._stop], daemon=True)
            reader.start()
            self._readers = [*(each for each in self._readers if each.is_alive()), reader]

    def complete(self, request: Request) -> str:
        self._rest()
        try:
            return self._model.complete(request)
        finally:
            with self._lock:
                self._reasons_to_rest -= 1

    def close(self) -> None:
        self._rest()
        for reader in self._readers:
            reader.join()
        self._model.close()

    def _rest(self) -> None:
        with self._lock:
            self._reasons_to_rest += 1
            self._stop.set()

    def _read(self, opening: Opening, stop: threading.Event) -> None:
        # A fault of the model's is reported by the turn that needs the model.
        with controlled(None, stop), suppress(RoseSQLError):
            self._model.read(opening(self._model))
