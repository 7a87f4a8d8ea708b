"""The catalog of the tables that a survey found."""

from rosesql.catalog.schema import Catalog, Column, ForeignKey, Holds, Table
from rosesql.sources.mongodb.connection import Connection
from rosesql.sources.mongodb.kinds import Kind, read_kinds
from rosesql.sources.mongodb.layout import Layout, Place
from rosesql.sources.mongodb.references import find_references
from rosesql.sources.mongodb.survey import Survey

_TYPES = {
    Kind.INTEGER: ("INTEGER", Holds.NUMBER),
    Kind.REAL: ("REAL", Holds.NUMBER),
    Kind.DECIMAL: ("DECIMAL", Holds.NUMBER),
    Kind.BOOLEAN: ("BOOLEAN", Holds.NUMBER),
    Kind.TEXT: ("TEXT", Holds.TEXT),
    Kind.DAY: ("DATE", Holds.DATE),
    Kind.MOMENT: ("TIMESTAMP", Holds.DATE),
    Kind.ID: ("OBJECTID", Holds.OTHER),
    Kind.UUID: ("UUID", Holds.OTHER),
    Kind.BINARY: ("BLOB", Holds.OTHER),
}


def list_tables(found: Survey, connection: Connection) -> Catalog:
    keys = [
        ForeignKey(table.name, table.parent_key, table.parent.name, table.parent.key)
        for table in found.tables
        if table.parent
    ]
    keys += find_references(found.tables, connection)
    large = {table.name: table for table in found.tables if table.collection in found.partial}
    slow = [k for k in keys if k.table in large and not large[k.table].is_indexed(k.columns[0])]
    found.note(
        "Some joins will be slow without an index on {}.",
        [f"{key.table}.{key.columns[0]}" for key in slow if not key.declared],
    )
    targets = {key.target for key in keys}
    for table in found.tables:
        if not table.parent and table.name not in targets:
            _drop_incidental_id(table, found)
    return Catalog(tuple(map(_table, found.tables)), tuple(keys))


def _drop_incidental_id(table: Layout, found: Survey) -> None:
    """Where a validator lists every field but an automatic `_id`, that is no part of the data."""
    declared = found.validators[table.collection].get("properties", {})
    if not (table.key and declared) or table.document.fields.keys() - declared.keys() != {"_id"}:
        return
    if table.key[1:] or not table.columns[table.key[0]].kinds <= {Kind.ID}:
        return
    del table.columns[table.key[0]]
    names = {".".join(place.path or ()): name for name, place in table.columns.items()}
    unique = (
        tuple(names[path] for path in index["key"])
        for index in table.indexes
        if index.get("unique") and not (index.get("sparse") or "partialFilterExpression" in index)
        if all(path in names for path in index["key"])
    )
    table.key = next(unique, ())


def _table(table: Layout) -> Table:
    columns = tuple(_column(table, name, place) for name, place in table.columns.items())
    return Table(table.name, columns, table.key, table.is_view)


def _column(table: Layout, name: str, place: Place) -> Column:
    kinds = read_kinds(place.kinds)
    declared, holds = ("NUMERIC", Holds.NUMBER) if kinds else ("", Holds.OTHER)
    if len(kinds) == 1:
        declared, holds = _TYPES[next(iter(kinds))]
    return Column(table.name, name, declared, holds, nullable=place.is_nullable)
