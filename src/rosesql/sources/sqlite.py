"""SQLite files, opened so that nothing can be written."""

import sqlite3
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlglot import exp

from rosesql.catalog.schema import Catalog
from rosesql.errors import DeadlineError, QueryError, RefusedError, SourceError
from rosesql.sources.base import Result, Source
from rosesql.sources.guard import check_read_only
from rosesql.sources.sqlite_file import MAX_CELL_BYTES, SQLiteFile, result_code
from rosesql.sources.sqlite_hiding import Hidden, trace_hidden
from rosesql.sources.sqlite_schema import read_catalog
from rosesql.state.parsing import may_be_quoted_text

_MAX_RESULT_BYTES = 128 * 1024 * 1024
_STEPS_BETWEEN_DEADLINE_CHECKS = 5_000
_READING_ACTIONS = frozenset(
    {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
)
# json_each and full-text tables ask for these while they read. mode=ro still stops real writes.
_VIRTUAL_TABLE_NEEDS = frozenset(
    {(sqlite3.SQLITE_UPDATE, "sqlite_master"), (sqlite3.SQLITE_PRAGMA, "data_version")}
)
_READS_HIDDEN = (
    "The query reads a column that the glossary hides. "
    "Leave it out, and name the columns in place of * or NATURAL."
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
        query = check_read_only(sql, self.dialect)
        if self._hidden.may_be_joined_on(query):
            raise QueryError(_READS_HIDDEN)
        with self._lock, self._plain_errors(), self._unchanged_file(), self._deadline():
            self._check_quoted_names(sql, query)
            with closing(self._connection.execute(sql)) as cursor:
                return _fetch(cursor, max_rows)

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
        stamp = self._file.stamp()
        self._connection = self._file.connect(stamp)
        self._connection.set_authorizer(partial(_authorize, self._hidden))
        self._stamp = stamp

    @contextmanager
    def _unchanged_file(self) -> Iterator[None]:
        if self._closed:
            raise SourceError(f"{self.path} was closed. Connect to it again.")
        if self._file.stamp() != self._stamp:
            stale = self._connection
            self._open()
            stale.close()
        yield
        if self._stamp and self._file.stamp() != self._stamp:
            raise SourceError(f"{self.path} changed while it was being read. Try again.")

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
        # The handler counts steps, and a few steps over huge values can take minutes.
        timer = threading.Timer(self._timeout, self._connection.interrupt)
        try:
            timer.start()
            yield
        except sqlite3.OperationalError as error:
            if result_code(error) != sqlite3.SQLITE_INTERRUPT:
                raise
            if time.monotonic() < end:
                # Ctrl-C landed inside the progress handler, where sqlite3 swallows it.
                raise KeyboardInterrupt from None
            raise DeadlineError(
                f"The query was stopped after {self._timeout:g} s. Narrow it, or raise --timeout."
            ) from error
        finally:
            timer.cancel()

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
                return QueryError(_READS_HIDDEN)
            case sqlite3.SQLITE_AUTH:
                return RefusedError("rosesql only reads, and SQLite found more than that here.")
            case sqlite3.SQLITE_TOOBIG:
                size = f"{MAX_CELL_BYTES // 2**20} MiB"
                return QueryError(f"A value is larger than {size}. Leave that column out.")
            case _:
                reason = " ".join(str(error).split()).rstrip(".")
                return QueryError(f"SQLite rejected the query: {reason}.")
        return SourceError(f"{self.path} {advice}.")


def _fetch(cursor: sqlite3.Cursor, max_rows: int) -> Result:
    columns = [description[0] for description in cursor.description]
    rows: list[list[Any]] = []
    size = 0
    for row in cursor:
        if len(rows) == max_rows or size > _MAX_RESULT_BYTES:
            return Result(columns, rows, truncated=True)
        rows.append(list(row))
        size += sum(len(cell) for cell in row if isinstance(cell, str | bytes))
    return Result(columns, rows)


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
