"""Holds a saved query against the tables as they are now."""

from collections.abc import Mapping

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog, Column, Holds
from rosesql.errors import InputError
from rosesql.state.paths import without_paths
from rosesql.state.plain_words import with_meanings
from rosesql.state.query import Definition, Expression, Field, Node, Query, Reachable, Source, Star
from rosesql.state.tree import find, rewrite

Columns = Mapping[str, Mapping[str, Holds]]
"""What each column that a query uses held, by table."""

_MAY_BECOME = {
    Holds.NUMBER: {Holds.NUMBER},
    Holds.NUMERIC_TEXT: {Holds.NUMBER, Holds.NUMERIC_TEXT},
    Holds.DATE: {Holds.DATE},
}
_CONTENTS = {Holds.NUMBER: "numbers", Holds.DATE: "dates"}


def columns_used(query: Query, catalog: Catalog) -> Columns:
    query = without_paths(query)
    used: dict[str, dict[str, Holds]] = {table: {} for table in _tables(query).values()}
    for field in find(Field, query, nested=True):
        if column := column_of(field, query, catalog):
            used.setdefault(column.table, {})[column.name] = column.holds
    return used


def column_of(subject: Expression, query: Query, catalog: Catalog) -> Column | None:
    if not isinstance(subject, Field):
        return None
    table = catalog.table(_tables(query).get(subject.source, ""))
    return table.column(subject.column) if table else None


def fitted(query: Query, columns: Columns, catalog: Catalog, is_file: bool) -> Query:
    """With this database's names. Next month's file names its only table after itself."""
    tables = dict.fromkeys([*_tables(query).values(), *columns])
    is_alone = is_file and len(tables) == len(catalog.tables) == 1
    now = {name: catalog.tables[0] if is_alone else catalog.table(name) for name in tables}
    misfits = [f"there is no table {name}" for name, table in now.items() if not table]
    for name, held in columns.items():
        if table := now[name]:
            found = (_misfit(f"{table.name}.{c}", held[c], table.column(c)) for c in held)
            misfits += filter(None, found)
    if misfits:
        raise InputError(
            f"The report does not fit this data: {'; '.join(misfits)}. "
            "Check the data, or ask the question again and save that."
        )
    sources = _tables(query)
    names = {old: table.name for old, table in now.items() if table}

    def rename(node: Node) -> Node:
        match node:
            case Source(name, str(old)) if old in names:
                return replace(node, name=names.get(name, name), table=names[old])
            case Reachable(edges=old) if old in names:
                return replace(node, edges=names[old])
            case Star(str(source)) if source in sources:
                return Star(names.get(source, source))
            case Field(source, name) if source in sources:
                column = catalog[names[sources[source]]].column(name)
                return Field(names.get(source, source), column.name if column else name)
        return with_meanings(node, lambda meaning: rewrite(meaning, rename))

    return rewrite(query, rename)


def _misfit(name: str, held: Holds, column: Column | None) -> str | None:
    if not column:
        return f"there is no column {name}"
    # An empty column tells nothing of what it would hold.
    if column.holds is Holds.OTHER or column.holds in _MAY_BECOME.get(held, set(Holds)):
        return None
    before, after = (_CONTENTS.get(holds, holds.value) for holds in (held, column.holds))
    return f"{name} held {before} and now holds {after}"


def _tables(query: Query) -> dict[str, str]:
    """The stored table behind each source's name."""
    defined = {definition.name for definition in find(Definition, query, nested=True)}
    sources = find(Source, query, nested=True)
    return {s.name: s.table for s in sources if s.table and s.table not in defined}
