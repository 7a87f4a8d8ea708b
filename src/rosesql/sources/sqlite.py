"""SQLite files, opened so that nothing can be written."""

import sqlite3
import threading
import time
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from sqlglot import exp

from rosesql.catalog.schema import Catalog
from rosesql.errors import QueryError, RefusedError, SourceError
from rosesql.sources.base import BATCH_ROWS, Result, Source
from rosesql.sources.batches import Batches
from rosesql.sources.guard import check_read_only
from rosesql.sources.hiding import READS_HIDDEN
from rosesql.sources.sqlite_file import MAX_CELL_BYTES, SQLiteFile, Stamp, result_code
from rosesql.sources.sqlite_hiding import Hidden, trace_hidden
from rosesql.sources.sqlite_schema import read_catalog
from rosesql.sources.stopping import cancelled, past_deadline
from rosesql.state.parsing import may_be_quoted_text
from rosesql.turn_control import is_stopped, on_stop

_STEPS_BETWEEN_DEADLINE_CHECKS = 5_000
_READING_ACTIONS = frozenset(
    {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
)
# json_each and full-text tables ask for these while they read. mode=ro still stops real writes.
_VIRTUAL_TABLE_NEEDS = frozenset(
    {(sqlite3.SQLITE_UPDATE, "sqlite_master"), (sqlite3.SQLITE_PRAGMA, "data_version")}
)


class SQLiteSource(Source):
    dialect = "sqlite"

    def __init__(self, path: Path, timeout: float) -> None:
        self._file = SQLiteFile(path)
        self.name = path.name
        self.path = path
        self.location = str(path.resolve())
        self._timeout = min(timeout, threading.TIMEOUT_MAX)
        self._lock = threading.Lock()
        self._closed = False
        self._hidden = Hidden()
        self._running: set[sqlite3.Connection] = set()
        self._cancellations = 0
        with self._plain_errors():
            self._open()

    def catalog(self) -> Catalog:
        # On a connection of its own, because the authorizer forbids the pragmas that it needs.
        with self._plain_errors(), closing(self._connect()) as connection:
            catalog = read_catalog(connection)
        if not catalog.tables:
            raise SourceError(f"{self.path} has no tables. Pass a database that holds data.")
        return self._hidden.remove_from(catalog)

    def run(self, sql: str, max_rows: int) -> Result:
        cancellations = self._cancellations
        query = self._check(sql)
        with self._plain_errors(), self._free_connection() as (connection, stamp):
            with self._deadline(connection, cancellations):
                _check_quoted_names(connection, sql, query)
                with closing(connection.execute(sql)) as cursor:
                    batches = Batches(cursor)
                    result = Result(_columns(cursor), batches.take(max_rows), batches.has_more)
            self._check_unchanged(stamp)
            return result

    def stream(self, sql: str) -> Generator[Result, None, None]:
        cancellations = self._cancellations
        query = self._check(sql)
        # On a connection of its own, so that other queries can run between batches.
        with self._plain_errors(), self._own_connection() as (connection, stamp):
            with self._deadline(connection, cancellations):
                _check_quoted_names(connection, sql, query)
                cursor = connection.execute(sql)
                batches = Batches(cursor)
            while True:
                with self._deadline(connection, cancellations):
                    rows = batches.take(BATCH_ROWS)
                self._check_unchanged(stamp)
                yield Result(_columns(cursor), rows)
                if not batches.has_more:
                    return

    def cancel(self) -> None:
        self._cancellations += 1
        for connection in self._running.copy():
            with suppress(sqlite3.ProgrammingError):  # It has ended and closed meanwhile.
                connection.interrupt()

    def fingerprint(self) -> str:
        with self._plain_errors():
            return self._file.fingerprint()

    def view_definitions(self) -> dict[str, str]:
        with self._plain_errors(), closing(self._connect()) as connection:
            return dict(
                connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'view'")
            )

    def hide(self, columns: Collection[tuple[str, str]]) -> None:
        catalog = self.catalog()
        with self._lock, self._plain_errors():
            self._hidden = trace_hidden({*columns, *self._hidden.columns}, catalog, self._connect)
            # This also expires the statements that were prepared under the old rules.
            self._connection.set_authorizer(partial(_authorize, self._hidden))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()

    def _connect(self) -> sqlite3.Connection:
        return self._file.connect(self._file.stamp())

    def _open(self) -> None:
        stamp, fingerprint = self._file.stamp(), self._file.fingerprint()
        self._connection = self._file.connect(stamp)
        self._connection.set_authorizer(partial(_authorize, self._hidden))
        self._stamp, self._fingerprint = stamp, fingerprint

    def _check(self, sql: str) -> exp.Expr:
        query = check_read_only(sql, self.dialect)
        if self._hidden.may_escape(query):
            raise QueryError(READS_HIDDEN)
        return query

    @contextmanager
    def _free_connection(self) -> Iterator[tuple[sqlite3.Connection, Stamp]]:
        """One thread's slow query holds up no other's."""
        if not self._lock.acquire(blocking=False):
            with self._own_connection() as own:
                yield own
            return
        try:
            self._refresh()
            yield self._connection, self._stamp
        finally:
            self._lock.release()

    @contextmanager
    def _own_connection(self) -> Iterator[tuple[sqlite3.Connection, Stamp]]:
        self._check_open()
        stamp = self._file.stamp()
        with closing(self._file.connect(stamp)) as connection:
            connection.set_authorizer(partial(_authorize, self._hidden))
            yield connection, stamp

    def _check_open(self) -> None:
        if self._closed:
            raise SourceError(f"{self.path} was closed. Connect to it again.")

    def _refresh(self) -> None:
        self._check_open()
        # SQLite does not notice a file that is moved or copied over its own.
        if (self._file.stamp(), self._file.fingerprint()) != (self._stamp, self._fingerprint):
            stale = self._connection
            self._open()
            stale.close()

    def _check_unchanged(self, stamp: Stamp) -> None:
        if stamp and self._file.stamp() != stamp:
            raise SourceError(f"{self.path} changed while it was being read. Try again.")

    @contextmanager
    def _deadline(self, connection: sqlite3.Connection, cancellations: int) -> Iterator[None]:
        """`cancellations` is how many there had been when the query was asked for."""
        if self._cancellations != cancellations:
            raise cancelled()
        end = time.monotonic() + self._timeout
        connection.set_progress_handler(
            lambda: time.monotonic() > end or self._cancellations != cancellations,
            _STEPS_BETWEEN_DEADLINE_CHECKS,
        )
        # The handler counts steps, and a few steps over huge values can take minutes.
        timer = threading.Timer(self._timeout, connection.interrupt)
        try:
            self._running.add(connection)
            timer.start()
            with on_stop(connection.interrupt):
                yield
        except sqlite3.OperationalError as error:
            if result_code(error) != sqlite3.SQLITE_INTERRUPT:
                raise
            if self._cancellations != cancellations or is_stopped():
                raise cancelled() from None
            if time.monotonic() < end:
                # Ctrl-C landed inside the progress handler, where sqlite3 swallows it.
                raise KeyboardInterrupt from None
            raise past_deadline(self._timeout) from error
        finally:
            timer.cancel()
            self._running.discard(connection)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:
            raise QueryError("A column's name is not UTF-8. Leave it out, or rename it.") from error
        except OSError as error:
            reason = f"cannot be read ({error.strerror}). Check the path"
            raise SourceError(f"{self.path} {reason}.") from error
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def _explain(self, error: sqlite3.Error) -> SourceError | RefusedError:
        match result_code(error):
            case sqlite3.SQLITE_READONLY if error.sqlite_errorname == "SQLITE_READONLY_ROLLBACK":
                advice = "holds an unfinished write. Open it once with sqlite3, which undoes that"
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                advice = "is locked by another program. Let it finish writing, then try again"
            case sqlite3.SQLITE_NOTADB:
                advice = "is not a SQLite database, or is encrypted. Pass a plain SQLite file"
            case sqlite3.SQLITE_CORRUPT:
                advice = "is corrupt. Restore a backup, or try sqlite3's .recover on a copy"
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_READONLY:
                advice = "cannot be opened. Check its permissions, or copy it to your own folder"
            case sqlite3.SQLITE_AUTH if str(error).endswith("is prohibited"):
                return QueryError(READS_HIDDEN)
            case sqlite3.SQLITE_AUTH:
                return RefusedError("rosesql only reads, and SQLite found more than that here.")
            case sqlite3.SQLITE_TOOBIG:
                size = f"{MAX_CELL_BYTES // 2**20} MiB"
                return QueryError(f"A value is larger than {size}. Leave that column out.")
            case _:
                reason = " ".join(str(error).split()).rstrip(".")
                return QueryError(f"SQLite rejected the query: {reason}.")
        return SourceError(f"{self.path} {advice}.")


def _columns(cursor: sqlite3.Cursor) -> list[str]:
    return [description[0] for description in cursor.description]


def _check_quoted_names(connection: sqlite3.Connection, sql: str, query: exp.Expr) -> None:
    """SQLite reads a mistyped "column" as text. In backticks it reports the mistake."""
    spans = {
        (column.this.meta["start"], column.this.meta["end"], column.name)
        for column in query.find_all(exp.Column)
        if "start" in column.this.meta and not may_be_quoted_text(column)
    }
    strict = sql
    for start, end, name in sorted(spans, reverse=True):
        if sql[start] == '"':
            strict = f"{strict[:start]}`{name.replace('`', '``')}`{strict[end + 1 :]}"
    if strict != sql:
        connection.execute(f"EXPLAIN {strict}").close()


def _authorize(
    hidden: Hidden,
    action: int,
    subject: str | None,
    column: str | None,
    _database: str | None,
    view: str | None,
) -> int:
    if action == sqlite3.SQLITE_READ:
        return hidden.verdict(subject or "", column or "", view)
    allowed = action in _READING_ACTIONS or (action, subject) in _VIRTUAL_TABLE_NEEDS
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY
