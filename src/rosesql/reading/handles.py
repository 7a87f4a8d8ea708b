"""The model's names for tables and columns, and the short SQL in which it reads and writes.

Handles are plain snake case: they cost few tokens, need no quotes, and can carry no instruction.
"""

from collections.abc import Container, Iterable

from msgspec.structs import replace

from rosesql.catalog.names import words
from rosesql.catalog.schema import Catalog, Table
from rosesql.state.identifiers import needs_quotes
from rosesql.state.query import (
    Aggregate,
    Block,
    Expression,
    Field,
    Node,
    Ordering,
    Query,
    Source,
    Star,
)
from rosesql.state.render import render, render_expression
from rosesql.state.tree import find, joined_fields, rewrite

DIALECT = "sqlite"
_LONGEST_HANDLE = 48


class Handles:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._tables = _assign(table.name for table in catalog.tables)
        self._columns: dict[str, dict[str, str]] = {}
        self._table_names = {handle: name for name, handle in self._tables.items()}

    def table(self, name: str) -> str:
        return self._tables.get(name, name)

    def column(self, table: str, name: str) -> str:
        return self._columns_of(table).get(name, name)

    def find_table(self, handle: str) -> Table | None:
        return self._catalog.table(self._table_names.get(handle.lower(), handle))

    def find_column(self, table: str, handle: str) -> str | None:
        own = self._columns_of(table).items()
        return next((name for name, h in own if handle.lower() in (h, name.lower())), None)

    def _columns_of(self, name: str) -> dict[str, str]:
        """Assigned on first use, since most tables of a wide schema are never shown."""
        if name not in self._columns and name in self._tables:
            self._columns[name] = _assign(column.name for column in self._catalog[name].columns)
        return self._columns.get(name, {})

    def sketch(self, query: Query) -> str:
        """A query as the model would write it: in handles, and with joins left to the code."""
        tables = {s.name: s.table or "" for s in find(Source, query, nested=True)}

        def shorten(node: Node) -> Node:
            match node:
                case Field(source, column):
                    return Field(self.table(source), self.column(tables.get(source, ""), column))
                case Star():
                    return Star()
                case Aggregate("count", Star()):
                    return Aggregate("count")
                case Source(name, table, _, join, on):
                    derivable = join == "inner" and name == table and all(map(joined_fields, on))
                    renamed = replace(
                        node, name=self.table(name), table=table and self.table(table)
                    )
                    return replace(renamed, on=()) if derivable else renamed
                case Block(shown=shown):
                    return replace(node, shown=tuple(dict.fromkeys(shown)))
            return node

        return render(rewrite(query, shorten), DIALECT).replace(" ON TRUE", "")

    def phrase(self, node: Expression | Ordering, bare: Container[str] = ()) -> str:
        """One part of a query. The handles in `bare` are written without their table."""
        if isinstance(node, Ordering):
            return f"{self.phrase(node.expression, bare)} {'DESC' if node.descending else 'ASC'}"

        def shorten(part: Node) -> Node:
            if isinstance(part, Field):
                handle = self.column(part.source, part.column)
                return Field("" if handle in bare else self.table(part.source), handle)
            if isinstance(part, Source):
                return Source("", self.table(part.name))
            return part

        return render_expression(rewrite(node, shorten), DIALECT)


def _assign(names: Iterable[str]) -> dict[str, str]:
    handles: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        handle = "_".join(words(name))[:_LONGEST_HANDLE] or "unnamed"
        if handle[0].isdigit():
            handle = f"_{handle}"
        while handle in taken or (handle.isascii() and needs_quotes(handle, DIALECT)):
            handle += "_"
        handles[name] = handle
        taken.add(handle)
    return handles
