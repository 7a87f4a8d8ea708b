"""Runs the index's own queries, each bounded in rows and all together in time."""

import re
import time
from collections.abc import Sequence

from rosesql.catalog.profile import Form
from rosesql.catalog.schema import Catalog, Column
from rosesql.errors import DeadlineError, InexpressibleError, QueryError
from rosesql.sources.base import Result, Source
from rosesql.state import query as state
from rosesql.state.query import Block, Converted, Expression, Field, Formula, Shown

SCANNED_ROWS = 20_000_000
LONGEST_VALUE = 100

_PLAIN_TEXT = re.compile(r"(n?(var)?char\w*|character varying|\w*text|string|clob)( ?\(.*)?", re.I)


class Reader:
    """Once its seconds are spent, it starts no further query."""

    def __init__(self, source: Source, catalog: Catalog, seconds: float) -> None:
        self._source = source
        self._catalog = catalog
        self._end = time.monotonic() + seconds

    @property
    def is_spent(self) -> bool:
        return time.monotonic() >= self._end

    def read(self, query: Block, max_rows: int) -> Result | None:
        """None if it fails. The table can still be asked about; only less is known of it."""
        if self.is_spent:
            return None
        try:
            return self._source.run(self._source.compile(query, self._catalog), max_rows)
        except (QueryError, DeadlineError, InexpressibleError):
            return None


def cell(column: Column) -> Field:
    return Field(column.table, column.name)


def clipped(column: Column) -> Expression:
    """Long text stays in the engine. One character too many shows that it was cut."""
    if inside := column.profile.inside:
        return Converted(Field(column.table, inside[0]), Form.JSON, ".".join(inside[1:]))
    if column.choices or column.type.endswith("]") or not _PLAIN_TEXT.fullmatch(column.type):
        return cell(column)
    return Formula(f"SUBSTRING(_1, 1, {LONGEST_VALUE + 1})", (cell(column),), "sqlite")


def whole_table(name: str) -> tuple[state.Source]:
    return (state.Source(name, name),)


def first_rows(columns: Sequence[Column]) -> tuple[state.Source]:
    """Stands for the columns' table, cut to as many rows as one query may scan."""
    table = columns[0].table
    shown = tuple(Shown(cell(column)) for column in columns)
    return (state.Source(table, query=Block(shown, whole_table(table), limit=SCANNED_ROWS)),)
