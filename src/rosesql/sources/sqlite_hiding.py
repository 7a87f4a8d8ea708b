"""Keeps hidden columns from being read, directly or through a view."""

import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, replace

from sqlglot import exp

from rosesql.catalog.schema import Catalog, Column

Place = tuple[str, str]


@dataclass(frozen=True)
class Hidden:
    columns: frozenset[Place] = frozenset()
    """In lower case, with the columns of views that depend on the others."""
    open_views: frozenset[str] = frozenset()
    """Views with a column that depends on nothing hidden."""
    inner_tables: frozenset[str] = frozenset()
    """Those in which full-text tables keep their rows."""

    def verdict(self, table: str, column: str, view: str | None) -> int:
        if (table.lower(), column.lower()) not in self.columns:
            return sqlite3.SQLITE_OK
        # SQLite asks about all that a view names, used or not, so denying would close all of it.
        in_open_view = view is not None and view.lower() in self.open_views
        return sqlite3.SQLITE_IGNORE if in_open_view else sqlite3.SQLITE_DENY

    def remove_from(self, catalog: Catalog) -> Catalog:
        tables = (
            replace(table, columns=tuple(c for c in table.columns if _place(c) not in self.columns))
            for table in catalog.tables
        )
        return replace(catalog, tables=tuple(table for table in tables if table.columns))

    def may_escape(self, query: exp.Expr) -> bool:
        """The authorizer is not asked about USING and NATURAL, and lets inner tables be read."""
        tables = {table.name.lower() for table in query.find_all(exp.Table)}
        if tables & self.inner_tables:
            return True
        names = {column for table, column in self.columns if table in tables}
        return bool(names) and any(
            join.method == "NATURAL"
            or any(name.name.lower() in names for name in join.args.get("using") or ())
            for join in query.find_all(exp.Join)
        )


def trace_hidden(
    columns: Collection[Place], catalog: Catalog, connect: Callable[[], sqlite3.Connection]
) -> Hidden:
    """A view's column is safe if SQLite compiles it alike with and without the hidden columns.

    That follows expressions, filters and views of views exactly as the engine does, and runs none.
    """
    named = frozenset((table.lower(), column.lower()) for table, column in columns)
    met: list[Place] = []

    def blank(action: int, table: str | None, column: str | None, *_: str | None) -> int:
        place = ((table or "").lower(), (column or "").lower())
        if action != sqlite3.SQLITE_READ or place not in named:
            return sqlite3.SQLITE_OK
        met.append(place)
        return sqlite3.SQLITE_IGNORE

    derived, open_views = set(), set()
    with closing(connect()) as whole, closing(connect()) as blanked:
        blanked.set_authorizer(blank)
        for column in (c for table in catalog.tables if table.is_view for c in table.columns):
            met.clear()
            without = _program(column, blanked)
            if met and (without is None or without != _program(column, whole)):
                derived.add(_place(column))
            else:
                open_views.add(column.table.lower())
        listed = whole.execute("PRAGMA table_list").fetchall()
    inner = frozenset(row[1].lower() for row in listed if row[2] == "shadow")
    # MATCH and snippet() reach all of a full-text table through the column that has its name.
    searched = {(table, table) for table, _ in named if f"{table}_content" in inner}
    return Hidden(named | derived | searched, frozenset(open_views), inner)


def _program(column: Column, connection: sqlite3.Connection) -> list[object] | None:
    name, view = (exp.to_identifier(n, quoted=True).sql() for n in (column.name, column.table))
    try:
        return connection.execute(f"EXPLAIN SELECT {view}.{name} FROM {view}").fetchall()
    except sqlite3.OperationalError:
        return None  # A view that calls a function which this SQLite lacks.


def _place(column: Column) -> Place:
    return column.table.lower(), column.name.lower()
