"""SQLite files, opened so that nothing can be written."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from sqlglot import exp

from rosesql.catalog.schema import Catalog
from rosesql.errors import DeadlineError, QueryError, RefusedError, SourceError
from rosesql.sources.base import Result
from rosesql.sources.guard import check_read_only
from rosesql.sources.sqlite_schema import read_catalog
from rosesql.state.parsing import may_be_quoted_text

_LOCK_WAIT_SECONDS = 2.0
_MAX_CELL_BYTES = 64 * 1024 * 1024
_STEPS_BETWEEN_DEADLINE_CHECKS = 5_000
_READING_ACTIONS = frozenset(
    {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
)
# json_each and full-text tables ask for these while they read. mode=ro still stops real writes.
_VIRTUAL_TABLE_NEEDS = frozenset(
    {(sqlite3.SQLITE_UPDATE, "sqlite_master"), (sqlite3.SQLITE_PRAGMA, "data_version")}
)


class SQLiteSource:
    dialect = "sqlite"

    def __init__(self, path: Path, timeout: float) -> None:
        _check_file(path)
        self.name = path.name
        self._path = path
        self._timeout = timeout
        self._lock = threading.Lock()
        with self._plain_errors():
            self._connection = self._connect()
        self._connection.set_authorizer(_authorize)

    def catalog(self) -> Catalog:
        # On a connection of its own, because the authorizer forbids the pragmas that it needs.
        with self._plain_errors(), closing(self._connect()) as connection:
            catalog = read_catalog(connection)
        if not catalog.tables:
            raise SourceError(f"{self._path} has no tables. Pass a database that holds data.")
        return catalog

    def run(self, sql: str, max_rows: int) -> Result:
        query = check_read_only(sql, self.dialect)
        with self._lock, self._plain_errors(), self._deadline():
            self._check_quoted_names(sql, query)
            with closing(self._connection.execute(sql)) as cursor:
                rows = [list(row) for row in islice(cursor, max_rows + 1)]
                columns = [description[0] for description in cursor.description]
        return Result(columns, rows[:max_rows], truncated=len(rows) > max_rows)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self._path.resolve().as_uri()}?mode=ro",
            uri=True,
            timeout=_LOCK_WAIT_SECONDS,
            check_same_thread=False,
        )
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_CELL_BYTES)
        connection.execute("PRAGMA query_only = ON")
        return connection

    def _check_quoted_names(self, sql: str, query: exp.Expr) -> None:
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
            self._connection.execute(f"EXPLAIN {strict}").close()

    @contextmanager
    def _deadline(self) -> Iterator[None]:
        end = time.monotonic() + self._timeout
        self._connection.set_progress_handler(
            lambda: time.monotonic() > end, _STEPS_BETWEEN_DEADLINE_CHECKS
        )
        try:
            yield
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_INTERRUPT:
                raise
            if time.monotonic() <= end:
                # Ctrl-C landed inside the progress handler, where sqlite3 swallows it.
                raise KeyboardInterrupt from None
            raise DeadlineError(
                f"The query was stopped after {self._timeout:g} s. Narrow it, or raise --timeout."
            ) from error

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            raise QueryError("The query is not valid Unicode. Type it again.") from error
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def _explain(self, error: sqlite3.Error) -> SourceError | RefusedError:
        match _code(error):
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                advice = "is locked by another program. Let it finish writing, then try again"
            case sqlite3.SQLITE_NOTADB:
                advice = "is not a SQLite database, or is encrypted. Pass a plain SQLite file"
            case sqlite3.SQLITE_CORRUPT:
                advice = "is corrupt. Restore a backup, or try sqlite3's .recover on a copy"
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_READONLY:
                advice = "cannot be opened. Check its permissions, or copy it to your own folder"
            case sqlite3.SQLITE_AUTH:
                return RefusedError("rosesql only reads, and SQLite found more than that here.")
            case _:
                return QueryError(f"SQLite rejected the query: {str(error).rstrip('.')}.")
        return SourceError(f"{self._path} {advice}.")


def _check_file(path: Path) -> None:
    try:
        if path.is_dir():
            raise SourceError(f"{path} is a folder. Pass the SQLite file inside it.")
        if not path.is_file():
            raise SourceError(f"There is no database file at {path}. Check the path.")
        if path.stat().st_size == 0:
            raise SourceError(f"{path} is empty. Pass a database that holds data.")
    except OSError as error:
        raise SourceError(f"{path} cannot be read ({error.strerror}). Check the path.") from error


def _code(error: sqlite3.Error) -> int:
    """The primary result code, without the bits that extend it."""
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)) & 0xFF


def _authorize(action: int, subject: str | None, *_: str | None) -> int:
    allowed = action in _READING_ACTIONS or (action, subject) in _VIRTUAL_TABLE_NEEDS
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY
