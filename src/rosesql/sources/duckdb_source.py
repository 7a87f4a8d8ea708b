"""Queries over a DuckDB file, which is opened so that nothing can be written."""

import threading
from abc import abstractmethod
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from rosesql.catalog.schema import Catalog
from rosesql.errors import RefusedError, SourceError
from rosesql.sources.base import BATCH_ROWS, Result, Source
from rosesql.sources.batches import Batches
from rosesql.sources.duckdb_engine import explain, quote_name, start_reading
from rosesql.sources.duckdb_schema import read_catalog, read_macros, read_views
from rosesql.sources.file_stamp import file_stamp
from rosesql.sources.guard import check_read_only
from rosesql.sources.hiding import HiddenColumns
from rosesql.sources.watchdog import Watchdog

_ROWS_PER_FETCH = 100


class DuckDBSource(Source):
    """Subclasses say which file to read, and when it has changed."""

    dialect = "duckdb"

    def __init__(self, timeout: float) -> None:
        self._watchdog = Watchdog(timeout, duckdb.Error)
        self._lock = threading.Lock()
        self._closed = False
        self._to_hide: set[tuple[str, str]] = set()
        self._hidden = HiddenColumns()
        self._scratch = TemporaryDirectory(prefix="rosesql-")
        try:
            self._open()
        except BaseException:
            self._scratch.cleanup()
            raise

    @abstractmethod
    def _file(self) -> Path:
        """A DuckDB file that holds the data as it is now."""

    def catalog(self) -> Catalog:
        with self._cursor() as cursor:
            catalog = read_catalog(cursor)
        if not catalog.tables:
            raise SourceError(f"{self.name} has no tables. Pass a database that holds data.")
        return self._hidden.remove_from(catalog)

    def run(self, sql: str, max_rows: int) -> Result:
        with self._cursor() as cursor, self._deadline(cursor, self._watchdog.cancellations):
            columns, batches = self._execute(cursor, sql)
            return Result(columns, batches.take(max_rows), batches.has_more)

    def stream(self, sql: str) -> Generator[Result, None, None]:
        cancellations = self._watchdog.cancellations
        with self._cursor() as cursor:
            with self._deadline(cursor, cancellations):
                columns, batches = self._execute(cursor, sql)
            while True:
                with self._deadline(cursor, cancellations):
                    rows = batches.take(BATCH_ROWS)
                yield Result(columns, rows)
                if not batches.has_more:
                    return

    def cancel(self) -> None:
        self._watchdog.cancel()

    def view_definitions(self) -> dict[str, str]:
        with self._cursor() as cursor:
            return read_views(cursor, read_catalog(cursor))

    def hide(self, columns: Collection[tuple[str, str]]) -> None:
        self._to_hide.update(columns)
        with self._cursor() as cursor:
            self._trace_hidden(cursor, self._to_hide)

    def _trace_hidden(self, connection: DuckDBPyConnection, places: set[tuple[str, str]]) -> None:
        if places:
            catalog, hidden = read_catalog(connection), HiddenColumns()
            macros = read_macros(connection)
            hidden.add(places, catalog, read_views(connection, catalog), macros)
            self._hidden = hidden

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._engine.close()
            self._scratch.cleanup()

    def _open(self) -> None:
        stamp = self.fingerprint()
        try:
            # An engine that is replaced ends with the last query that uses it.
            self._engine, self._database = start_reading(self._file(), Path(self._scratch.name))
            self._trace_hidden(self._engine, self._to_hide)
        except duckdb.Error as error:
            raise SourceError(str(explain(error, self.name))) from error
        self._stamp = stamp

    @contextmanager
    def _cursor(self) -> Iterator[DuckDBPyConnection]:
        try:
            with self._lock:
                if self._closed:
                    raise SourceError(f"{self.name} was closed. Connect to it again.")
                if self.fingerprint() != self._stamp:
                    self._open()
                engine = self._engine
            with closing(engine.cursor()) as cursor:
                cursor.execute(f"USE {quote_name(self._database)}")
                yield cursor
        except duckdb.Error as error:
            raise explain(error, self.name) from error

    def _execute(self, cursor: DuckDBPyConnection, sql: str) -> tuple[list[str], Batches]:
        self._hidden.check(check_read_only(sql, self.dialect))
        # DuckDB's own parser must agree with the guard's.
        statements = cursor.extract_statements(sql)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise RefusedError("rosesql only reads, and DuckDB found more here. Use a SELECT.")
        columns = [description[0] for description in cursor.execute(sql).description]
        fetches = iter(lambda: cursor.fetchmany(_ROWS_PER_FETCH), [])
        return columns, Batches(chain.from_iterable(fetches))

    @contextmanager
    def _deadline(self, cursor: DuckDBPyConnection, cancellations: int) -> Iterator[None]:
        try:
            with self._watchdog.watching(cursor.interrupt):
                self._watchdog.check_not_cancelled_since(cancellations)
                yield
        except RuntimeError as error:
            if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
                cursor.interrupt()
                raise KeyboardInterrupt from None
            raise


class DuckDBFile(DuckDBSource):
    def __init__(self, path: Path, timeout: float) -> None:
        self.name = path.name
        self.path = path
        self.location = str(path.resolve())
        super().__init__(timeout)

    def fingerprint(self) -> str:
        return file_stamp(self._file())

    def _file(self) -> Path:
        return Path(self.location)
