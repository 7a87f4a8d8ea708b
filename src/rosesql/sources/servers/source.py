"""A database on a server. Each query has a connection to itself, in a read-only transaction."""

import threading
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rosesql.catalog.schema import Catalog
from rosesql.errors import QueryError, RefusedError, RoseSQLError, SourceError
from rosesql.sources.base import BATCH_ROWS, Result, Source
from rosesql.sources.batches import Batches
from rosesql.sources.guard import as_checked, called_names, check_read_only
from rosesql.sources.hiding import HiddenColumns
from rosesql.sources.servers.adapter import Adapter, Link
from rosesql.sources.servers.address import Address
from rosesql.sources.servers.session import Session
from rosesql.turn_control import on_stop

T = TypeVar("T")

_MAX_SECONDS = 2_000_000  # PostgreSQL counts milliseconds in 31 bits.
_CONNECT_SECONDS = 15.0
_CATALOG_SECONDS = 120.0


class ServerSource(Source):
    def __init__(self, address: Address, adapter: Adapter, timeout: float) -> None:
        self.name = address.name
        self.location = address.location
        self.dialect = adapter.dialect
        self._address = address
        self._adapter = adapter
        self._timeout = min(timeout, _MAX_SECONDS)
        self._hidden = HiddenColumns()
        self._lock = threading.Lock()
        self._idle: Session | None = None
        self._busy: set[Session] = set()
        self._closed = False
        try:
            self.notes = self._inspect(adapter.notes)
        except BaseException:
            self.close()
            raise

    def catalog(self) -> Catalog:
        catalog = self._inspect(self._adapter.listing).catalog(self.dialect)
        if not catalog.tables:
            raise SourceError(
                f"{self.location} has no tables that this account can read. "
                "Check the database's name, and the account's grants."
            )
        return self._hidden.remove_from(catalog)

    def run(self, sql: str, max_rows: int) -> Result:
        start = self._starter(sql, max_rows + 1)

        def read(link: Link) -> Result:
            columns, batches = start(link)
            return Result(columns, batches.take(max_rows), batches.has_more)

        with self._session() as session, on_stop(session.cancel):
            return session.call(read, self._timeout)

    def stream(self, sql: str) -> Generator[Result, None, None]:
        start = self._starter(sql, None)
        with self._session() as session:
            columns, batches = session.call(start, self._timeout)
            while True:
                rows = session.call(lambda _: batches.take(BATCH_ROWS), self._timeout)
                yield Result(columns, rows)
                if not batches.has_more:
                    return

    def view_definitions(self) -> dict[str, str]:
        names = self._inspect(self._adapter.listing).names()
        views = self._inspect(self._adapter.view_definitions)
        return {
            names[schema, view]: sql or "" for schema, view, sql in views if (schema, view) in names
        }

    def hide(self, columns: Collection[tuple[str, str]]) -> None:
        catalog = self._inspect(self._adapter.listing).catalog(self.dialect)
        functions = self._inspect(self._adapter.functions)
        self._hidden.add(columns, catalog, self.view_definitions(), functions)

    def fingerprint(self) -> str | None:
        try:
            return self._inspect(self._adapter.fingerprint)
        except QueryError:  # A hosted server may withhold its counters, and still answer questions.
            return None

    def cancel(self) -> None:
        with self._lock:
            for session in self._busy:
                session.cancel()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            sessions, self._idle = [*self._busy, self._idle], None
        for session in filter(None, sessions):
            session.cancel()
            session.close()

    def _starter(self, sql: str, wanted: int | None) -> Callable[[Link], tuple[list[str], Batches]]:
        query = check_read_only(sql, self.dialect)
        self._hidden.check(query, sql)
        called, text = called_names(sql, query, self.dialect), as_checked(sql, self.dialect)

        def start(link: Link) -> tuple[list[str], Batches]:
            self._adapter.begin(link, self._timeout, streaming=wanted is None)
            if unsafe := self._adapter.unsafe_functions(link, called, query):
                raise RefusedError(f"{unsafe[0]}() is not declared to only read. Leave it out.")
            batches = Batches(self._adapter.start(link, text, wanted))
            return [column[0] for column in link.cursor.description or ()], batches

        return start

    def _inspect(self, read: Callable[[Link], T]) -> T:
        """A short deadline for queries should not keep a wide catalog from being read."""
        seconds = max(self._timeout, _CATALOG_SECONDS)

        def job(link: Link) -> T:
            self._adapter.begin(link, seconds, streaming=False)
            return read(link)

        with self._session() as session:
            return session.call(job, seconds)

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with self._lock:
            if self._closed:
                raise SourceError(f"{self.location} was closed. Connect to it again.")
            session = self._idle or Session(self._address, self._adapter, self._timeout)
            self._idle = None
            self._busy.add(session)
        try:
            session.call(lambda _: None, _CONNECT_SECONDS)
            yield session
        finally:
            self._release(session)

    def _release(self, session: Session) -> None:
        def end(link: Link) -> None:
            self._adapter.end(link)
            link.cursor = None

        try:
            session.call(end, _CONNECT_SECONDS)
        except RoseSQLError:
            session.is_sound = False
        finally:
            with self._lock:
                self._busy.discard(session)
                if is_kept := session.is_sound and self._idle is None and not self._closed:
                    self._idle = session
            if not is_kept:
                session.close()
