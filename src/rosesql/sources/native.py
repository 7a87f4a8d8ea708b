"""A database that speaks no SQL. The SQL is lifted into a state, which is then translated."""

import sqlite3
from abc import abstractmethod
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlglot import exp

from rosesql.catalog.schema import Catalog
from rosesql.errors import InexpressibleError, QueryError, StateError
from rosesql.sources.base import Result, Source
from rosesql.sources.guard import check_read_only
from rosesql.sources.hiding import HiddenColumns
from rosesql.state.lift import lift
from rosesql.state.operations import analyses_in
from rosesql.state.query import Query
from rosesql.state.stars import without_stars

_MOST_STEPS = 1_000_000


@dataclass(frozen=True)
class Translation:
    text: str
    columns: list[str]


class NativeSource(Source):
    dialect = "sqlite"
    language: str

    @abstractmethod
    def declared_catalog(self) -> Catalog:
        """Every table and key, hidden or not. It is asked for often, so keep it."""

    @abstractmethod
    def translate(self, query: Query) -> str:
        """The native text of a state with no typed operation and no `*`.

        Raises `InexpressibleError`, naming the construct, unless the rows will be SQLite's.
        """

    @abstractmethod
    def execute(self, text: str, width: int, max_rows: int) -> tuple[list[list[Any]], bool]:
        """Under the guard and the deadline: rows of `width` cells, and whether they were cut."""

    def catalog(self) -> Catalog:
        return self._hidden_columns.remove_from(self.declared_catalog())

    def hide(self, columns: Collection[tuple[str, str]]) -> None:
        self._hidden_columns.add(columns, self.declared_catalog(), {})

    def compile(self, query: Query, catalog: Catalog) -> str:
        if analyses := analyses_in(query):
            raise InexpressibleError(
                f"I cannot work out {analyses[0]} on a database that speaks no SQL. "
                "Export the rows to a file, and ask about that."
            )
        return super().compile(query, catalog)

    def run(self, sql: str, max_rows: int) -> Result:
        translation = self.translation(sql)
        rows, truncated = self.execute(translation.text, len(translation.columns), max_rows)
        return Result(translation.columns, rows, truncated)

    def native_query(self, sql: str) -> tuple[str, str]:
        return self.language, self.translation(sql).text

    def translation(self, sql: str) -> Translation:
        tree, catalog = check_read_only(sql, self.dialect), self.catalog()
        self._hidden_columns.check(tree)
        try:
            query = lift(sql, catalog)
        except StateError as error:
            # What SQLite rejects too is a mistake in the query, and no limit of the engine.
            _headings(sql, tree, catalog)
            raise InexpressibleError(str(error)) from error
        columns = _headings(sql, tree, catalog)
        return Translation(self.translate(without_stars(query, catalog)), columns)

    @cached_property
    def _hidden_columns(self) -> HiddenColumns:
        return HiddenColumns()


def _headings(sql: str, tree: exp.Expr, catalog: Catalog) -> list[str]:
    """From SQLite itself, over empty tables, which also rejects what it would never run."""
    tables = {catalog.table(node.name) for node in tree.find_all(exp.Table)}
    with closing(sqlite3.connect(":memory:")) as connection:
        # A recursive query can go on for ever with no rows to read.
        connection.set_progress_handler(lambda: True, _MOST_STEPS)
        try:
            for table in filter(None, tables):
                columns = ", ".join(_quoted(column.name) for column in table.columns)
                connection.execute(f"CREATE TABLE {_quoted(table.name)} ({columns})")
            return [column[0] for column in connection.execute(sql).description]
        except sqlite3.Error as error:
            if str(error) == "interrupted":
                raise InexpressibleError("The recursion does not end. Give it a bound.") from error
            raise QueryError(f"The query is not valid: {error}.") from error


def _quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("sqlite")
