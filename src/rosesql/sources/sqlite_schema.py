"""Reads the tables and keys that a SQLite file declares."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from sqlglot import exp

from rosesql.catalog.declarations import with_declarations
from rosesql.catalog.schema import Catalog, Column, ForeignKey, Holds, Table
from rosesql.errors import StateError
from rosesql.sources.sqlite_file import result_code
from rosesql.state.parsing import parse_statements

_HOLDS_BY_TYPE = (
    (("DATE", "TIME"), Holds.DATE),
    (("CHAR", "CLOB", "TEXT"), Holds.TEXT),
    (("INT", "REAL", "FLOA", "DOUB", "NUM", "DEC", "BOOL", "BIT"), Holds.NUMBER),
)
# SQLite keeps a table's statement, and so any remark at the end of a column's line.
_COMMENTED = re.compile(
    r"""^[ \t,]*["`\[]?(\w+)(?:[^'\n-]|'[^'\n]*'|-(?!-))*--(.*)""", re.MULTILINE
)
_CHECK = re.compile(r"\bCHECK\s*(\((?:[^()]|\([^()]*\))*\))", re.IGNORECASE)


def read_catalog(connection: sqlite3.Connection) -> Catalog:
    listed = connection.execute(
        "SELECT name, type, sql FROM sqlite_master "
        "WHERE type IN ('table', 'view') AND substr(name, 1, 7) <> 'sqlite_' ORDER BY rowid"
    ).fetchall()
    # Full-text and R-tree tables keep their innards in these. Before 3.37, the pragma is empty.
    inner = {row[1] for row in connection.execute("PRAGMA table_list") if row[2] == "shadow"}
    tables = (
        _read_table(connection, name, kind == "view", sql or "")
        for name, kind, sql in listed
        if name not in inner
    )
    catalog = Catalog(tuple(table for table in tables if table))
    keys = (key for table in catalog.tables for key in _read_keys(connection, table, catalog))
    return Catalog(catalog.tables, tuple(dict.fromkeys(keys)))


def _read_table(connection: sqlite3.Connection, name: str, is_view: bool, sql: str) -> Table | None:
    try:
        rows = connection.execute(
            'SELECT name, type, "notnull", pk, hidden FROM pragma_table_xinfo(?) WHERE hidden <> 1',
            (name,),
        ).fetchall()
    except sqlite3.OperationalError as error:
        if result_code(error) != sqlite3.SQLITE_ERROR:
            raise
        return None  # A view over a dropped table, or a virtual table whose module is absent.
    key = tuple(row[0] for row in sorted(rows, key=lambda row: row[3]) if row[3])
    # Any other primary key may hold NULL, unless it is declared not to.
    row_id = [row[0] for row in rows if (row[0],) == key and row[1].upper() == "INTEGER"]
    comments = {found[1]: found[2].strip() for found in _COMMENTED.finditer(sql) if not is_view}
    columns = tuple(
        Column(
            name,
            column,
            type_,
            _holds(type_),
            nullable=not (required or column in row_id),
            comment=comments.get(column, ""),
        )
        for column, type_, required, *_ in rows
    )
    formulas = {row[0]: _formula(row[0], sql) for row in rows if row[4]}
    return with_declarations(Table(name, columns, key, is_view), _CHECK.findall(sql), formulas)


def _formula(column: str, statement: str) -> str:
    """The whole statement, which names every column, if it cannot be parsed."""
    with suppress(StateError):
        for definition in parse_statements(statement, "sqlite")[0].find_all(exp.ColumnDef):
            if definition.name == column:
                return " ".join(constraint.sql() for constraint in definition.constraints)
    return statement


def _holds(declared: str) -> Holds:
    for fragments, holds in _HOLDS_BY_TYPE:
        if any(fragment in declared.upper() for fragment in fragments):
            return holds
    return Holds.OTHER


def _read_keys(
    connection: sqlite3.Connection, table: Table, catalog: Catalog
) -> Iterator[ForeignKey]:
    rows = connection.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq',
        (table.name,),
    )
    for _, group in groupby(rows, key=lambda row: row[0]):
        _, targets, own, referenced = zip(*group, strict=True)
        if target := catalog.table(targets[0]):
            columns = table.spell(own)
            target_columns = target.spell(referenced if all(referenced) else target.primary_key)
            # SQLite lets a key name columns that do not exist.
            if len(own) == len(columns) == len(target_columns):
                yield ForeignKey(table.name, columns, target.name, target_columns)
