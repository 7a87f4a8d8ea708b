"""Builds Ladybug files: from a Cypher script, or as a copy of a SQLite database.

In a copy each table is a label, and a foreign key is a relationship named after its column. A key
that no relationship can hold, such as one with a value that its target lacks, stays a property.
"""

import sqlite3
from contextlib import closing, contextmanager
from datetime import date, datetime

import ladybug
import pyarrow

from rosesql.sources.graph.syntax import name
from rosesql.sources.sqlite import SQLiteSource

_TYPES = {int: "INT64", float: "DOUBLE", str: "STRING"}
_MOMENTS = {"DATE": date, "TIMESTAMP": datetime}


@contextmanager
def writing(path):
    database = ladybug.Database(path, buffer_pool_size=2**29, max_num_threads=1, max_db_size=2**32)
    with closing(database), closing(ladybug.Connection(database)) as connection:
        yield connection


def build(path, script):
    with writing(path) as connection:
        connection.execute(script)
    return path


def load(sqlite_path, folder, with_dates=False):
    """Dates stay text, as SQLite gives them, unless they are asked for in the engine's types."""
    with closing(SQLiteSource(sqlite_path, 60)) as source:
        catalog = source.catalog()
    with closing(sqlite3.connect(f"{sqlite_path.resolve().as_uri()}?mode=ro", uri=True)) as raw:
        raw.text_factory = lambda data: data.decode(errors="replace")
        tables = {table.name: _read(raw, table, with_dates) for table in catalog.stored}
    keys = {table.name: _key(table, tables[table.name]) for table in catalog.stored}
    links = {
        (key.table, key.columns[0]): key.target
        for key in catalog.foreign_keys
        if _is_relationship(key, tables, keys)
    }
    path = folder / f"{sqlite_path.stem}.lbug"
    with writing(path) as connection:
        for table, columns in tables.items():
            properties = {c: cells for c, cells in columns.items() if (table, c) not in links}
            _copy_nodes(connection, table, properties, keys[table], _height(columns))
        _copy_relationships(connection, links, tables, keys)
    return path


def _read(raw, table, with_dates):
    """Each column's type and cells."""
    rows = raw.execute(f"SELECT * FROM `{table.name}`")
    cells = list(zip(*rows, strict=True)) or [()] * len(table.columns)
    columns = zip(table.columns, cells, strict=True)
    return {c.name: _typed(c.type.upper(), values, with_dates) for c, values in columns}


def _typed(declared, cells, with_dates):
    kinds = {type(cell) for cell in cells if cell is not None}
    if declared == "BOOLEAN" and set(cells) <= {0, 1, None}:
        return "BOOL", _converted(bool, cells)
    if with_dates and (moment := _MOMENTS.get(declared)):
        try:
            moments = _converted(moment.fromisoformat, cells)
            if _converted(str, moments) == list(cells):
                return declared, moments
        except (TypeError, ValueError):
            pass
    if kinds == {int, float}:
        return "DOUBLE", _converted(float, cells)
    if len(kinds) > 1 or bytes in kinds:
        # A property has one type, and a UNION is how the engine holds several.
        return "UNION(number DOUBLE, text STRING)", _converted(str, cells)
    return _TYPES[next(iter(kinds), int if "INT" in declared else str)], list(cells)


def _converted(convert, cells):
    return [None if cell is None else convert(cell) for cell in cells]


def _height(columns):
    return len(next(iter(columns.values()))[1])


def _key(table, columns):
    if len(table.primary_key) != 1:
        return None
    kind, cells = columns[table.primary_key[0]]
    return table.primary_key[0] if kind in ("INT64", "STRING") and None not in cells else None


def _is_relationship(key, tables, keys):
    column = key.columns[0]
    if key.target_columns != (keys.get(key.target),) or column == keys[key.table]:
        return False
    if column.lower() in map(str.lower, tables) or column not in tables[key.table]:
        return False
    kind, cells = tables[key.table][column]
    wanted, targets = tables[key.target][keys[key.target]]
    return kind == wanted and set(cells) <= {None, *targets}


def _copy_nodes(connection, table, properties, key, height):
    if not key:
        properties = {"_row": ("SERIAL", ())} | properties
    declared = ", ".join(f"{name(column)} {kind}" for column, (kind, _) in properties.items())
    primary = f"PRIMARY KEY({name(key or '_row')})"
    connection.execute(f"CREATE NODE TABLE {name(table)}({declared}, {primary})")
    given = {column: typed for column, typed in properties.items() if typed[0] != "SERIAL"}
    if not given:
        connection.execute(f"UNWIND range(1, {height}) AS i CREATE (:{name(table)})")
    elif height:
        _copy(connection, name(table), list(given.values()))


def _copy_relationships(connection, links, tables, keys):
    pairs = {}
    for (table, column), target in links.items():
        pairs.setdefault(column.lower(), []).append((table, column, target))
    for uses in pairs.values():
        label = name(uses[0][1])
        ends = ", ".join(f"FROM {name(table)} TO {name(target)}" for table, _, target in uses)
        connection.execute(f"CREATE REL TABLE {label}({ends}, MANY_ONE)")
        for table, column, target in uses:
            kind, cells = tables[table][column]
            own_kind, own = tables[table].get(keys[table]) or ("INT64", range(len(cells)))
            edges = [(a, b) for a, b in zip(own, cells, strict=True) if b is not None]
            if edges:
                columns = list(zip((own_kind, kind), zip(*edges, strict=True), strict=True))
                _copy(connection, label, columns, f"(from='{table}', to='{target}')")


def _copy(connection, label, columns, options=""):
    cells = {f"c{at}": _converted(str, column) for at, (_, column) in enumerate(columns)}
    rows = pyarrow.table({key: pyarrow.array(texts, "string") for key, texts in cells.items()})
    casts = ", ".join(f"CAST(c{at} AS {kind})" for at, (kind, _) in enumerate(columns))
    connection.execute(
        f"COPY {label} FROM (LOAD FROM $rows RETURN {casts}) {options}", {"rows": rows}
    )
