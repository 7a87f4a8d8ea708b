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
from rosesql.sources.graph import MAGIC
from rosesql.sources.graph.guard import check_reading
from rosesql.sources.graph.paths import LONGEST_PATH
from rosesql.sources.graph.schema import Graph, read_graph
from rosesql.sources.graph.syntax import DECLINED, inexpressible
from rosesql.sources.graph.translation import to_cypher
from rosesql.sources.native import NativeSource
from rosesql.sources.stopping import cancelled, past_deadline
from rosesql.state.query import Query
from rosesql.turn_control import SECONDS_BETWEEN_LOOKS, on_stop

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
        self._timeout = min(timeout, threading.TIMEOUT_MAX)
        self._lock = threading.Lock()
        self._running: set[threading.Event] = set()
        self._cancellations = 0
        self._closed = False
        self._stamp = ""
        self._current()

    def declared_catalog(self) -> Catalog:
        return self._current()[1].catalog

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
        translation, cancellations = self.translation(sql), self._cancellations
        check_reading(translation.text)
        with self._rows(self._current()[0], translation.text) as rows:
            batches = Batches(rows)
            yield Result(translation.columns, batches.take(BATCH_ROWS))
            while batches.has_more:
                if self._cancellations != cancellations:
                    raise cancelled()
                yield Result(translation.columns, batches.take(BATCH_ROWS))

    def cancel(self) -> None:
        self._cancellations += 1
        for stop in list(self._running):
            stop.set()

    def fingerprint(self) -> str:
        log = Path(f"{self.location}.wal")
        try:
            stats = [os.stat(self.location), *([log.stat()] if log.exists() else [])]
        except OSError as error:
            reason = f"cannot be read ({error.strerror}). Check the path"
            raise SourceError(f"{self.path} {reason}.") from error
        return " ".join(f"{s.st_ino}:{s.st_size}:{s.st_mtime_ns}" for s in stats)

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
            with self._deadline(connection):
                connection.execute(f"CALL var_length_extend_max_depth={LONGEST_PATH}")
                result = connection.execute(text)
            with closing(result):
                yield result

    @contextmanager
    def _deadline(self, connection: Any) -> Iterator[None]:
        stop, done = threading.Event(), threading.Event()
        late = False

        def watch() -> None:
            nonlocal late
            late = not stop.wait(self._timeout)
            # The engine forgets an interrupt that comes just before the query starts.
            while not done.is_set():
                connection.interrupt()
                done.wait(SECONDS_BETWEEN_LOOKS)

        watcher = threading.Thread(target=watch, daemon=True)
        self._running.add(stop)
        watcher.start()
        try:
            with on_stop(stop.set):
                yield
        except RuntimeError as error:
            if stop.is_set() or late:
                raise (past_deadline(self._timeout) if late else cancelled()) from error
            raise _explained(error) from error
        finally:
            self._running.discard(stop)
            done.set()
            stop.set()
            watcher.join()


def _explained(error: RuntimeError) -> RoseSQLError:
    reason = str(error).partition("\n")[0].rstrip(".")
    if reason.startswith(prefix := f"Runtime exception: {DECLINED}"):
        return inexpressible(reason.removeprefix(prefix))
    if "buffer pool is full" in reason:
        return QueryError("The query needs more than the 1 GiB that a graph may use. Narrow it.")
    return QueryError(f"The graph engine rejected the query: {reason}.")
