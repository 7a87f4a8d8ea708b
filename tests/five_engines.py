"""The same tables in every engine, and a way to compare what the engines answer."""

import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

from scratch import scratch_database
from sqlglot import exp

from rosesql.catalog.schema import Catalog
from rosesql.indexing import study
from rosesql.sources import open_source
from rosesql.sources.base import Source

SHOP = Path(__file__).with_name("dialects") / "shop.sql"
_TYPES = {"REAL": "DOUBLE", "DATETIME": "TIMESTAMP", "NVARCHAR": "VARCHAR", "NUMERIC": "DECIMAL"}
_ROWS_PER_INSERT = 500
# As in SQLite, text is compared byte by byte.
_BYTEWISE = {"mariadb": " COLLATE utf8mb4_nopad_bin", "mysql": " COLLATE utf8mb4_0900_bin"}


@dataclass(frozen=True)
class Loaded:
    engine: str
    url: str
    source: Source
    catalog: Catalog

    def rows(self, query):
        return self.source.run(self.source.compile(query, self.catalog), 100_000).rows


@contextmanager
def copy_of(original, engine):
    """A scratch database that holds the tables of a SQLite connection, opened by rosesql."""
    with scratch_database(engine) as database:
        if engine == "sqlite":
            with closing(database.connect()) as copy:
                original.backup(copy)
        else:
            database.execute(*_statements(original, engine, database.dialect))
        with closing(open_source(database.url, 120)) as source:
            yield Loaded(engine, database.url, source, study(source).catalog)


@contextmanager
def loaded_script(path, engine):
    with closing(sqlite3.connect(":memory:")) as original:
        original.executescript(path.read_text(encoding="utf-8"))
        with copy_of(original, engine) as loaded:
            yield loaded


def loaded_shop(engine):
    return loaded_script(SHOP, engine)


def plain(rows, in_order):
    """Rows as SQLite would give them: dates as text, and numbers to nine digits."""
    return (list if in_order else Counter)(tuple(map(_plain_cell, row)) for row in rows)


def _plain_cell(cell):
    if isinstance(cell, int | float | Decimal):
        return float(f"{float(cell):.9g}")
    return str(cell) if isinstance(cell, date | datetime | time) else cell


def _statements(original, engine, dialect):
    def quoted(name):
        return exp.to_identifier(name, quoted=True).sql(dialect)

    for (table,) in original.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
        columns = original.execute("SELECT name, type, pk FROM pragma_table_info(?)", (table,))
        names, declared, keys = zip(*columns, strict=True)
        types = [_type(name, dialect) for name in declared]
        parts = [f"{quoted(name)} {type_}" for name, type_ in zip(names, types, strict=True)]
        if any(keys) and dialect != "trino":
            key = (quoted(name) for name, place in zip(names, keys, strict=True) if place)
            parts.append(f"PRIMARY KEY ({', '.join(key)})")
        yield f"CREATE TABLE {quoted(table)} ({', '.join(parts)}){_BYTEWISE.get(engine, '')}"
        rows = original.execute(f"SELECT * FROM `{table}`")
        while batch := rows.fetchmany(_ROWS_PER_INSERT):
            cells = (map(_literal, row, types, [dialect] * len(row)) for row in batch)
            values = ", ".join(f"({', '.join(row)})" for row in cells)
            yield f"INSERT INTO {quoted(table)} VALUES {values}"


def _type(declared, dialect):
    name, bracket, size = declared.partition("(")
    return exp.DataType.build(_TYPES.get(name, name) + bracket + size).sql(dialect)


def _literal(cell, type_, dialect):
    if cell is not None and type_ == "BOOLEAN":
        cell = bool(cell)
    literal = exp.convert(cell).sql(dialect)
    is_dated = type_ in ("DATE", "TIME", "TIMESTAMP") and cell is not None
    return f"{type_} {literal}" if is_dated else literal
