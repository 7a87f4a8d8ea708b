"""Queries over a Ladybug file, which is opened so that nothing can be written."""

import os
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from rosesql.catalog.schema import Catalog
from rosesql.errors import QueryError, RoseSQLError, SourceError
from rosesql.extras import require
from rosesql.sources.base import BATCH_ROWS, Result
from rosesql.sources.batches import Batches
from rosesql.sources.file_stamp import file_stamp
from rosesql.sources.graph import MAGIC
from rosesql.sources.graph.guard import check_reading
from rosesql.sources.graph.paths import LONGEST_PATH
from rosesql.sources.graph.schema import Graph, read_graph
from rosesql.sources.graph.syntax import DECLINED, inexpressible
from rosesql.sources.graph.translation import to_cypher
from rosesql.sources.native import NativeSource
from rosesql.sources.watchdog import Watchdog
from rosesql.state.converting import on_stored_values
from rosesql.state.operations.medians import medians
from rosesql.state.query import Comparison, Converted, Query
from rosesql.state.tree import find, rewrite

_BUFFER_BYTES = 2**30
_MOST_THREADS = 4
_ADDRESS_SPACE = 2**38
"""The engine reserves this much for the file, and by default 8 TiB, which few may share."""


class GraphSource(NativeSource):
    language = "cypher"

    def __init__(self, path: Path, timeout: float) -> None:
        self._ladybug = require("ladybug", "graph", "Reading a graph")
        self.name = path.name
        self.path = path
        self.location = str(path.resolve())
        self._watchdog = Watchdog(timeout, RuntimeError)
        self._lock = threading.Lock()
        self._closed = False
        self._stamp = ""
        self._current()

    def declared_catalog(self) -> Catalog:
        return self._current()[1].catalog

    def compile(self, query: Query, catalog: Catalog) -> str:
        if medians(query, nested=True):
            raise inexpressible("a median")
        # The engine may never finish planning a formula that takes a date apart.
        rest = rewrite(query, lambda n: on_stored_values(n) if isinstance(n, Comparison) else n)
        if any(node.pattern for node in find(Converted, rest, nested=True)):
            raise inexpressible("a date or a number from the form in which it is stored")
        return super().compile(query, catalog)

    def translate(self, query: Query) -> str:
        try:
            return to_cypher(query, self._current()[1])
        except RecursionError as error:
            raise inexpressible("a query that nests so deeply") from error

    def execute(self, text: str, width: int, max_rows: int) -> tuple[list[list[Any]], bool]:
        check_reading(text)
        with self._rows(self._current()[0], text) as rows:
            batches = Batches(rows)
            return batches.take(max_rows), batches.has_more

    def stream(self, sql: str) -> Generator[Result, None, None]:
        translation, cancellations = self.translation(sql), self._watchdog.cancellations
        check_reading(translation.text)
        with self._rows(self._current()[0], translation.text) as rows:
            batches = Batches(rows)
            yield Result(translation.columns, batches.take(BATCH_ROWS))
            while batches.has_more:
                self._watchdog.check_not_cancelled_since(cancellations)
                yield Result(translation.columns, batches.take(BATCH_ROWS))

    def cancel(self) -> None:
        self._watchdog.cancel()

    def fingerprint(self) -> str:
        return file_stamp(Path(self.location))

    def close(self) -> None:
        self.cancel()
        with self._lock:
            # The engine ends with the last query that uses it.
            self._closed, self._database = True, None

    def _current(self) -> tuple[Any, Graph]:
        with self._lock:
            if self._closed:
                raise SourceError(f"{self.name} was closed. Connect to it again.")
            if (stamp := self.fingerprint()) != self._stamp:
                database = self._open()
                self._graph = read_graph(lambda text: self._all_rows(database, text))
                if not self._graph.layouts:
                    raise SourceError(f"{self.name} has no nodes. Pass a graph that holds data.")
                self._database, self._stamp = database, stamp
            return self._database, self._graph

    def _open(self) -> Any:
        try:
            with open(self.location, "rb", buffering=0) as file:
                if file.read(len(MAGIC)) != MAGIC:
                    raise SourceError(f"{self.name} is not a Ladybug database. Check the path.")
                # The engine would open it, and might read what is half written.
                if hasattr(os, "lockf"):
                    file.seek(0)
                    os.lockf(file.fileno(), os.F_TEST, 0)
            return self._ladybug.Database(
                self.location,
                read_only=True,
                buffer_pool_size=_BUFFER_BYTES,
                max_num_threads=min(_MOST_THREADS, os.cpu_count() or 1),
                max_db_size=_ADDRESS_SPACE,
            )
        except (OSError, RuntimeError, MemoryError, IndexError, ValueError) as error:
            raise self._unopened(error) from error

    def _unopened(self, error: Exception) -> SourceError:
        reason = str(error).partition("\n")[0].rstrip(".")
        if isinstance(error, OSError) and not os.access(self.location, os.R_OK):
            return SourceError(f"{self.path} cannot be read ({error.strerror}). Check the path.")
        if isinstance(error, BlockingIOError | PermissionError) or "set lock" in reason:
            return SourceError(f"{self.name} is locked by a program that writes to it. Close that.")
        if "version" in reason.lower():
            return SourceError(
                f"{self.name} was written by another version of Ladybug. "
                "Run EXPORT DATABASE there, and IMPORT DATABASE in this one."
            )
        return SourceError(f"{self.name} is damaged ({reason}). Restore it from a backup.")

    def _all_rows(self, database: Any, text: str) -> list[list[Any]]:
        with self._rows(database, text) as rows:
            return list(rows)

    @contextmanager
    def _rows(self, database: Any, text: str) -> Iterator[Iterator[list[Any]]]:
        """The engine works out the whole result, and hands the rows to Python one by one."""
        with closing(self._ladybug.Connection(database)) as connection:
            try:
                with self._watchdog.watching(connection.interrupt):
                    connection.execute(f"CALL var_length_extend_max_depth={LONGEST_PATH}")
                    result = connection.execute(text)
            except RuntimeError as error:
                raise _explained(error) from error
            with closing(result):
                yield result


def _explained(error: RuntimeError) -> RoseSQLError:
    reason = str(error).partition("\n")[0].rstrip(".")
    if reason.startswith(prefix := f"Runtime exception: {DECLINED}"):
        return inexpressible(reason.removeprefix(prefix))
    if "buffer pool is full" in reason:
        return QueryError("The query needs more than the 1 GiB that a graph may use. Narrow it.")
    return QueryError(f"The graph engine rejected the query: {reason}.")
