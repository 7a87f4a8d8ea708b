"""What a database must offer. Only `catalog`, `run`, `hide` and `close` have no default."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rosesql.catalog.schema import Catalog
from rosesql.cells import without_noise
from rosesql.state.compiling import compile_query
from rosesql.state.outputs import computed_columns
from rosesql.state.query import Query

BATCH_ROWS = 10_000


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[list[Any]]
    """Cells keep their types: Decimal, date, datetime, time, bytes, bool, None."""
    truncated: bool = False

    def without_noise(self, query: Query) -> "Result":
        """In what `query` has worked out. A stored value stays exactly as it is."""
        computed = computed_columns(query, len(self.columns))
        rows = (
            [without_noise(cell) if at in computed else cell for at, cell in enumerate(row)]
            for row in self.rows
        )
        return replace(self, rows=list(rows)) if computed else self


class Source(ABC):
    name: str
    """What the user calls it. It never holds a password."""
    dialect: str
    location: str
    """The same from one run to the next: a resolved path, or an address with no password."""
    path: Path | None = None
    """The file or folder, if it is one."""
    notes: tuple[str, ...] = ()
    """What the user should know about how it was read, a sentence each."""

    @abstractmethod
    def catalog(self) -> Catalog:
        """The tables and keys that the database declares."""

    @abstractmethod
    def run(self, sql: str, max_rows: int) -> Result:
        """Run one reading query within the deadline, and refuse anything else."""

    @abstractmethod
    def hide(self, columns: Collection[tuple[str, str]]) -> None:
        """From now on, neither list nor read these columns, nor what views derive from them."""

    @abstractmethod
    def close(self) -> None: ...

    def compile(self, query: Query, catalog: Catalog) -> str:
        """The text for `run`. `catalog` is this source's, with what was learnt about it."""
        return compile_query(query, catalog)

    def native_query(self, sql: str) -> tuple[str, str]:
        """The language that the engine speaks, and what `run` would send it for this SQL."""
        return "sql", sql

    def stream(self, sql: str) -> Generator[Result, None, None]:
        """The whole result, guarded like `run`: one batch or more, of up to `BATCH_ROWS` rows.

        The deadline is for each batch. Closing the generator ends the query.
        """
        yield self.run(sql, 2**62)

    def view_definitions(self) -> Mapping[str, str]:
        """The SELECT or the CREATE VIEW of each view, by its name in the catalog."""
        return {}

    def cancel(self) -> None:  # noqa: B027
        """From any thread: make the query that is running raise `CancelledError`."""

    def fingerprint(self) -> str | None:
        """Cheap, and different once the tables or their rows have changed. None if unknown."""
        return None
