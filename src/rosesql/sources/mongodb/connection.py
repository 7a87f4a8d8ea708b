"""Runs pipelines on a server, each in a session of its own that can be ended from outside."""

import threading
import warnings
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from bson.errors import BSONError
from pymongo import MongoClient
from pymongo.client_session import ClientSession
from pymongo.errors import (
    ConnectionFailure,
    DocumentTooLarge,
    ExecutionTimeout,
    NetworkTimeout,
    OperationFailure,
    PyMongoError,
)

from rosesql.errors import QueryError, RoseSQLError, SourceError
from rosesql.sources.mongodb.address import Address
from rosesql.sources.mongodb.pipeline.terms import declined_in
from rosesql.sources.mongodb.shell import Pipeline
from rosesql.sources.stopping import cancelled, past_deadline
from rosesql.turn_control import on_stop

Document = dict[str, Any]

_CONNECT_MILLISECONDS = 10_000
_GRACE_SECONDS = 60
_NOT_ALLOWED = (13, 18)
_SHUTTING_DOWN = (91, 11600)


class Run:
    """One query. The first reason to stop it is the one that is reported."""

    def __init__(self, client: MongoClient[Document], session: ClientSession) -> None:
        self.session = session
        self.reason: RoseSQLError | None = None
        self._client = client
        self._id = session.session_id

    def stop(self, reason: RoseSQLError) -> None:
        self.reason = self.reason or reason
        with suppress(PyMongoError):
            self._client.admin.command("killSessions", [self._id])


class Connection:
    def __init__(self, address: Address, timeout: float) -> None:
        self.address = address
        self._lock = threading.Lock()
        self._runs: set[Run] = set()
        self._is_closed = False
        defaults: Document = {
            "appname": "rosesql",
            "serverSelectionTimeoutMS": _CONNECT_MILLISECONDS,
            "socketTimeoutMS": min((timeout + _GRACE_SECONDS) * 1000, 10**9 - 1),
        }
        options = {k: v for k, v in defaults.items() if k.lower() not in address.options}
        try:
            # A warning about an option repeats its value, and a mistyped one may hold a password.
            with warnings.catch_warnings(action="error", category=UserWarning):
                self._client: MongoClient[Document] = MongoClient(
                    address.url,
                    uuidRepresentation="standard",
                    datetime_conversion="DATETIME_AUTO",
                    unicode_decode_error_handler="replace",
                    connect=False,
                    **options,
                )
            self.database = self._client[address.database]
        except (PyMongoError, ValueError, OSError, UserWarning) as error:
            problem = address.scrub(str(error))
        else:
            return
        raise SourceError(f"Cannot use {address.location} ({problem}). Check the address.")

    def documents(
        self, pipeline: Pipeline, run: Run, seconds: float | None
    ) -> Generator[Document, None, None]:
        """Text is compared by its bytes, whatever the collection's own collation."""
        target = self.database[pipeline.collection] if pipeline.collection else self.database
        options: Document = {"collation": {"locale": "simple"}, "allowDiskUse": True}
        if seconds is not None:
            options["maxTimeMS"] = max(1, round(seconds * 1000))
        with target.aggregate(pipeline.stages, session=run.session, **options) as cursor:
            for document in cursor:
                if run.reason:
                    raise run.reason
                yield document

    def read(self, collection: str, stages: list[Document], seconds: float) -> list[Document]:
        with self.running() as run, self.watching(run, seconds):
            return list(self.documents(Pipeline(collection, stages), run, seconds))

    @contextmanager
    def running(self) -> Iterator[Run]:
        if self._is_closed:
            raise SourceError(f"{self.address.location} was closed. Connect to it again.")
        with self.reporting(), self._client.start_session() as session:
            run = Run(self._client, session)
            with self._lock:
                self._runs.add(run)
            try:
                yield run
            finally:
                with self._lock:
                    self._runs.discard(run)

    @contextmanager
    def watching(self, run: Run, seconds: float) -> Iterator[None]:
        """Holds one stretch of reading to the deadline, and to the turn's stop."""
        timer = threading.Timer(seconds, run.stop, [past_deadline(seconds)])
        timer.daemon = True
        timer.start()
        try:
            with on_stop(lambda: run.stop(cancelled())):
                yield
        except (ExecutionTimeout, NetworkTimeout):
            raise run.reason or past_deadline(seconds) from None
        except PyMongoError:
            if not run.reason:
                raise
        finally:
            timer.cancel()
            timer.join()
        if run.reason:
            raise run.reason

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """The driver's error is not chained, because it may repeat the address."""
        try:
            yield
        except (PyMongoError, BSONError, OverflowError, UnicodeError) as error:
            raise self._explained(error) from None

    def cancel(self) -> None:
        with self._lock:
            for run in self._runs:
                run.stop(cancelled())

    def close(self) -> None:
        self._is_closed = True
        self.cancel()
        self._client.close()

    def _explained(self, error: Exception) -> RoseSQLError:
        location, code = self.address.location, getattr(error, "code", None)
        if isinstance(error, ConnectionFailure) or code in _SHUTTING_DOWN:
            problem = self.address.scrub(str(error).partition(" (configured")[0])
            return SourceError(f"Cannot reach {location} ({problem}). Check it, and ask again.")
        details = error.details if isinstance(error, OperationFailure) else None
        message = str((details or {}).get("errmsg", error))
        problem = self.address.scrub(message.rpartition(":: caused by ::")[2])[:300]
        if code in _NOT_ALLOWED:
            advice = "Check the user, the password and authSource, and grant the role read."
            return SourceError(f"{location} refused this account ({problem}). {advice}")
        if isinstance(error, PyMongoError) and not (details or isinstance(error, DocumentTooLarge)):
            return SourceError(f"Cannot use {location} ({problem}). Check the address.")
        return declined_in(message) or QueryError(f"MongoDB rejected the query: {problem}.")
