"""A connection on a thread of its own, so that no driver can outlast a deadline or a Ctrl-C."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from rosesql.errors import QueryError, RefusedError, RoseSQLError, SourceError
from rosesql.sources.servers.adapter import Adapter, Failure, Link
from rosesql.sources.servers.address import Address
from rosesql.sources.stopping import cancelled, past_deadline

T = TypeVar("T")
_Outcome = tuple[Any, RoseSQLError | None]

_STOP_SECONDS = 2.0
_INTERRUPTS = 5


class Session:
    def __init__(self, address: Address, adapter: Adapter, timeout: float) -> None:
        self._address = address
        self._adapter = adapter
        self._timeout = timeout
        self._link: Link | None = None
        self._jobs: SimpleQueue[Callable[[Link], Any] | None] = SimpleQueue()
        self._outcomes: SimpleQueue[_Outcome] = SimpleQueue()
        self._busy = False
        self.is_sound = True
        """Whether it can take another query."""
        self._thread = threading.Thread(target=self._serve, name="rosesql-source", daemon=True)
        self._thread.start()

    def call(self, job: Callable[[Link], T], seconds: float) -> T:
        if not self.is_sound:
            raise cancelled()
        self._jobs.put(job)
        try:
            result: T
            result, error = self._outcomes.get(timeout=seconds)
        except BaseException as interruption:
            self.is_sound = False
            if not isinstance(interruption, Empty):
                raise
            if self._link is None:
                raise self._unreachable(f"no answer in {seconds:g} s") from None
            raise past_deadline(seconds) from None
        if error:
            raise error
        return result

    def cancel(self) -> None:
        self.is_sound = False
        self._outcomes.put((None, cancelled()))

    def close(self) -> None:
        """Also stops the query on the server, and waits a moment for that."""
        self.is_sound = False
        self._jobs.put(None)
        threading.Thread(target=self._interrupt, daemon=True).start()
        self._thread.join(_STOP_SECONDS)

    def _interrupt(self) -> None:
        # More than once, because the first may overtake the query on its way to the server.
        for _ in range(_INTERRUPTS):
            if self._link and (self._busy or self._link.cursor is not None):
                with suppress(Exception):
                    self._adapter.interrupt(self._link)
            self._thread.join(_STOP_SECONDS / _INTERRUPTS)

    def _serve(self) -> None:
        outcome: _Outcome
        while job := self._jobs.get():
            self._busy = True
            try:
                outcome = job(self._link or self._connect()), None
            except Exception as error:
                outcome = None, self._explain(error)
            self._busy = False
            self._outcomes.put(outcome)
        if self._link:
            with suppress(Exception):
                self._adapter.end(self._link)
            with suppress(Exception):
                self._link.connection.close()
            self._link = None

    def _connect(self) -> Link:
        link = Link(self._address)
        try:
            self._adapter.prepare(link)
        except Exception:
            link.connection.close()
            raise
        self._link = link
        return link

    def _explain(self, error: Exception) -> RoseSQLError:
        """The driver's own error is not chained, because it may quote the password."""
        if isinstance(error, RoseSQLError):
            return error
        if self._link is None:
            self.is_sound = False
            return self._unreachable(self._address.scrub(str(error)))
        failure, words = self._adapter.explain(self._link, error)
        reason = self._address.scrub(words)
        match failure:
            case Failure.REJECTED:
                return QueryError(f"The server rejected the query: {reason}.")
            case Failure.WROTE:
                return RefusedError(f"rosesql only reads, and the server found more: {reason}.")
            case Failure.TIMED_OUT:
                return past_deadline(self._timeout)
            case Failure.LOST:
                self.is_sound = False
                return SourceError(
                    f"The connection to {self._address.location} was lost ({reason}). "
                    "Try again, and rosesql will reconnect."
                )

    def _unreachable(self, reason: str) -> SourceError:
        return SourceError(
            f"Cannot connect to {self._address.location} ({reason}). "
            "Check the address and the account, and that the server is running."
        )
